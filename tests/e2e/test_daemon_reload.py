"""The daemon follows its directory. A neighbouring job must never notice."""

import json
import os
import shutil

import pytest
from daemon_rig import NEIGHBOUR, TICKS, UNRULY, Daemon, is_running, printer, saying, unruly
from harness import PROBE, visible_files, wait_for


@pytest.fixture
def start(weir):
    """Starts a daemon with these files and a neighbour, which is checked at the end."""
    started = []

    def start_with(files, *flags):
        for name, content in {"neighbour.sql": NEIGHBOUR, **files}.items():
            weir.write(f"conf/{name}", content)
        started.append(Daemon(weir, *flags))
        return started[-1]

    yield start_with
    started[-1].assert_neighbour_carried_on()
    started[-1].stop()


def test_a_file_starts_restarts_and_stops_its_job(weir, start):
    daemon = start({})
    job = weir.write("conf/job.sql", saying("one"))
    daemon.wait_for_row("one")
    job.write_text(saying("two"))
    daemon.wait_for_row("two")
    assert daemon.log.count('job "job" stopped') == 1
    worker = daemon.jobs()["job"]["process"]
    job.unlink()
    daemon.wait_for_log('job "job" stopped', times=2)
    assert not is_running(worker)
    wait_for(lambda: "job" not in daemon.jobs(), "the job to leave the status")
    assert daemon.starts() == 2


def test_a_changed_job_goes_on_from_its_checkpoint(weir, start):
    def copying(word):
        return f"""
        SET 'execution.checkpointing.interval' = '1 h';
        CREATE TABLE source (n INT) WITH ('connector' = 'filesystem', 'path' = '../in',
          'format' = 'csv', 'source.monitor-interval' = '50 ms');
        CREATE TABLE sink (n INT, s STRING) WITH ('connector' = 'filesystem', 'path' = '../out',
          'format' = 'csv');
        INSERT INTO sink SELECT n, '{word}' FROM source;"""

    weir.write("in/1.csv", "1\n")
    daemon = start({"job.sql": copying("old")}, "--state-dir", "state")
    daemon.wait_for_status(records_in=1)
    weir.write("conf/job.sql", copying("new"))
    daemon.wait_for_log('job "job" started', times=2)
    weir.write("2.csv", "2\n").replace(weir.folder / "in/2.csv")
    daemon.wait_for_status(records_in=2)
    (weir.folder / "conf/job.sql").unlink()
    daemon.wait_for_log('job "job" stopped', times=2)
    assert sorted(file.read_text() for file in visible_files(weir.folder / "out")) == [
        "1,old\n",
        "2,new\n",
    ]


def test_only_the_jobs_that_use_a_changed_declaration_restart(weir, start):
    def catalog(word, unused):
        return (
            f"{TICKS}-- {unused}\nCREATE TABLE unused (n INT) WITH ('connector' = '{unused}');\n"
            f"CREATE VIEW words AS SELECT '{word}' AS s FROM ticks;\n"
        )

    job = printer("job") + "INSERT INTO shown SELECT s FROM words;"
    daemon = start({"job.sql": job, "catalog/tables.sql": catalog("one", "print")})
    daemon.wait_for_row("one")
    weir.write("conf/catalog/tables.sql", catalog("one", "blackhole"))
    weir.write("conf/catalog/more.sql", "CREATE VIEW other AS SELECT 1;")
    os.utime(weir.folder / "conf/job.sql")
    daemon.settle()
    assert daemon.starts() == 1
    weir.write("conf/catalog/tables.sql", catalog("two", "blackhole"))
    daemon.wait_for_row("two")


def test_a_change_to_the_table_that_a_used_one_is_like_restarts(weir, start):
    def catalog(name):
        return f"{printer(name)}CREATE TABLE copy LIKE shown;"

    job = TICKS + "INSERT INTO copy SELECT 'x' FROM ticks;"
    daemon = start({"job.sql": job, "catalog/tables.sql": catalog("old")})
    daemon.wait_for_row("x", "old")
    weir.write("conf/catalog/tables.sql", catalog("new"))
    daemon.wait_for_row("x", "new")


def test_a_changed_secret_file_restarts(weir, start):
    job = saying("x", "${file:../secret}")
    secret = weir.write("secret", "first\n")
    daemon = start({"job.sql": job})
    daemon.wait_for_row("x", "first")
    secret.write_text("second\n")
    daemon.wait_for_row("x", "second")


def watching(format_options):
    return (
        "CREATE TABLE source WITH ('connector' = 'filesystem', 'path' = '../in',"
        f" 'source.monitor-interval' = '1 s', {format_options});\n"
        "CREATE TABLE shown WITH ('connector' = 'print', 'print-identifier' = 'job');\n"
        "INSERT INTO shown SELECT * FROM source;"
    )


def test_a_changed_avro_schema_restarts(weir, start):
    def schema(kind):
        return json.dumps({"type": "record", "name": "R", "fields": [{"name": "a", "type": kind}]})

    weir.write("in/data", b"\x02\x02x")
    options = "'format' = 'avro', 'avro.schema-file' = 'r.avsc', 'framing' = 'varint'"
    daemon = start({"job.sql": watching(options), "r.avsc": schema("string")})
    wait_for(lambda: daemon.rows() == ["x"], "a string")
    weir.write("conf/r.avsc", schema("bytes"))
    wait_for(lambda: daemon.rows() == ["x", "[120]"], "bytes")


def test_an_imported_proto_restarts_and_an_unrelated_one_does_not(weir, start):
    def inner(kind):
        return f'syntax = "proto3"; message Inner {{ {kind} a = 1; }}'

    weir.write("in/data", b"\x04\x0a\x02\x08\x01")
    files = {
        "job.sql": watching("'format' = 'protobuf', 'protobuf.message-class-name' = 'Outer'"),
        "outer.proto": 'syntax = "proto3"; import "lib/inner.proto"; message Outer {Inner i = 1;}',
        "lib/inner.proto": inner("int32"),
    }
    daemon = start(files)
    wait_for(lambda: daemon.rows() == ["+I[1]"], "a number")
    weir.write("conf/other.proto", 'syntax = "proto3"; message Other {}')
    daemon.settle()
    assert daemon.starts() == 1
    weir.write("conf/lib/inner.proto", inner("bool"))
    wait_for(lambda: daemon.rows() == ["+I[1]", "+I[true]"], "a boolean")


def test_a_plugin_is_upgraded_by_copying_over_it(weir, start):
    weir.install("unruly", UNRULY, "conf/plugins")
    library = weir.folder / "conf/plugins/unruly.so"
    code = library.read_bytes().replace(b"version-A", b"version-B")
    daemon = start({"job.sql": unruly()})
    daemon.wait_for_row("version-A")
    with library.open("wb", buffering=0) as copy:
        copy.write(code[:5000])
        daemon.settle()
        daemon.wait_for_row("version-A")
        copy.write(code[5000:])
    daemon.wait_for_row("version-B")
    assert daemon.starts() == 2
    assert "rejected" not in daemon.log
    assert daemon.jobs()["job"]["restarts"] == 0


def test_a_job_starts_once_its_plugin_is_there(weir, start):
    daemon = start({"job.sql": unruly()})
    assert "unknown connector" in daemon.wait_for_status(state="invalid")["rejected"]
    weir.install("unruly", UNRULY, "conf/plugins")
    daemon.wait_for_row("version-A")


@pytest.mark.parametrize(
    ("name", "content", "why"),
    [
        ("job.sql", "SELEC 1", "conf/job.sql:1:1: "),
        ("plugins/unruly.so", "junk", "cannot load library conf/plugins/unruly.so"),
        ("job.sql", unruly(options=", 'planning' = 'segv'"), 'fault) in plugin "unruly"'),
        (
            "job.sql",
            unruly("SET 'weir.hang-timeout' = '2 s';", ", 'planning' = 'hang'"),
            'hung in plugin "unruly"',
        ),
    ],
    ids=["mistake", "damaged plugin", "crash in planning", "hang in planning"],
)
def test_a_bad_change_leaves_the_old_version_running(weir, start, name, content, why):
    weir.install("unruly", UNRULY, "conf/plugins")
    daemon = start({"job.sql": unruly()})
    daemon.wait_for_row("version-A")
    good = (weir.folder / "conf" / name).read_bytes()
    weir.write(f"conf/{name}", content)
    daemon.wait_for_log('the change to job "job" is rejected')
    job = daemon.jobs()["job"]
    assert why in job["rejected"]
    assert why.removesuffix(": ") in daemon.log
    assert (job["state"], daemon.starts()) == ("running", 1)

    os.kill(job["process"], 9)
    daemon.wait_for_log('job "job" started', times=2)
    daemon.wait_for_row("version-A")
    weir.write(f"conf/{name}", good)
    daemon.wait_for_status(rejected=None)
    assert daemon.starts() == 2


def test_editors_files_are_no_jobs_and_saving_restarts_once(weir, start):
    daemon = start({"job.sql": saying("one")})
    daemon.wait_for_row("one")
    for name in [".job.sql.swp", "job.sql~", "#job.sql#", "job.sql.tmp", "4913", "job.sql.orig"]:
        weir.write(f"conf/{name}", "not SQL")
    (weir.folder / "conf/.#job.sql").symlink_to("someone@somewhere.1")
    (weir.folder / "conf/job.sql").replace(weir.folder / "conf/job.sql~")
    weir.write("conf/job.sql", saying("two"))
    daemon.wait_for_row("two")
    assert set(daemon.jobs()) == {"job", "neighbour"}
    assert daemon.starts() == 2
    assert "error" not in daemon.log


def test_a_half_written_file_is_not_run_though_it_is_valid(weir, start):
    daemon = start({})
    with (weir.folder / "conf/job.sql").open("wb", buffering=0) as job:
        job.write(saying("half").encode()[:-2])
        daemon.wait_for_log("conf/job.sql is open for writing")
        daemon.hang_up()
        daemon.settle()
        assert daemon.starts() == 0
        job.write(b" WHERE FALSE; INSERT INTO shown SELECT 'whole' FROM ticks;")
    daemon.wait_for_row("whole")
    assert set(daemon.rows()) == {"whole"}


def mount_config_map(folder, generation, files):
    """As the kubelet does: each name is a link through ..data, which is swapped."""
    before = (folder / "..data").resolve()
    for name, content in files.items():
        (folder / generation / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / generation / name).write_text(content)
    (folder / "..data_tmp").symlink_to(generation)
    (folder / "..data_tmp").replace(folder / "..data")
    names = {name.split("/")[0] for name in files}
    for link in [each for each in folder.iterdir() if not each.name.startswith("..")]:
        if link.name not in names:
            link.unlink()
    for name in names - {each.name for each in folder.iterdir()}:
        (folder / name).symlink_to(f"..data/{name}")
    if before.name != "..data":
        shutil.rmtree(before)


def test_a_config_map_is_swapped(weir):
    folder = weir.folder / "conf"
    folder.mkdir()
    job = "INSERT INTO shown SELECT 'x' FROM ticks;"
    first = {"job.sql": job, "catalog/c.sql": TICKS + printer("old"), "gone.sql": job}
    second = {"job.sql": job, "catalog/c.sql": TICKS + printer("new"), "come.sql": job}
    mount_config_map(folder, "..1", first | {"neighbour.sql": NEIGHBOUR})
    daemon = Daemon(weir)
    for name in ["job", "gone"]:
        daemon.wait_for_status(name, state="running")
    mount_config_map(folder, "..2", second | {"neighbour.sql": NEIGHBOUR})
    daemon.wait_for_log('job "gone" stopped')
    daemon.wait_for_log('job "come" started')
    daemon.wait_for_log('job "job" started', times=2)
    daemon.wait_for_row("x", "new")
    daemon.assert_neighbour_carried_on()
    assert "error" not in daemon.log
    daemon.stop()


def test_the_directory_itself_may_go_and_be_swapped(weir):
    for release, word in [("1", "one"), ("2", "two")]:
        weir.write(f"{release}/job.sql", saying(word))
        weir.write(f"{release}/neighbour.sql", NEIGHBOUR)
    (weir.folder / "conf").symlink_to("1")
    daemon = Daemon(weir)
    daemon.wait_for_row("one")
    daemon.wait_for_status("neighbour", state="running")
    (weir.folder / "conf").unlink()
    daemon.wait_for_log("its jobs run on as they are")
    (weir.folder / "conf").symlink_to("2")
    daemon.wait_for_row("two")
    assert daemon.jobs()["job"]["state"] == "running"
    daemon.assert_neighbour_carried_on()
    daemon.stop()


def test_sighup_checks_at_once_what_no_watched_file_shows(weir, start):
    job = watching("'format' = 'csv', 'csv.header' = 'true'")
    daemon = start({"job.sql": job})
    daemon.wait_for_status(state="invalid")
    daemon.hang_up()
    daemon.wait_for_log('job "job" is not started', times=2)
    weir.write("in/data.csv", "a\nx\n")
    daemon.hang_up()
    wait_for(lambda: daemon.rows() == ["x"], "the row", timeout=20)  # before the daemon's own retry


def test_a_renamed_job_takes_over_its_claim(weir, start):
    weir.install("probe", PROBE, "conf/plugins")
    job = (
        "CREATE TABLE t (s STRING) WITH ('connector' = 'numbers', 'format' = 'upper',"
        f" 'path' = 'position');{printer('job')}INSERT INTO shown SELECT s FROM t;"
    )
    daemon = start({"b.sql": job, "c.sql": job})
    assert 'as job "b" does' in daemon.wait_for_status("c", state="invalid")["rejected"]
    (weir.folder / "conf/c.sql").unlink()
    daemon.wait_for_log('job "c" is removed')
    (weir.folder / "conf/b.sql").replace(weir.folder / "conf/a.sql")
    daemon.wait_for_log('job "a" started')
    assert 'job "a" is not started' not in daemon.log


def claiming(path):
    return (
        "CREATE TABLE t (s STRING) WITH ('connector' = 'numbers', 'format' = 'upper',"
        f" 'path' = '{path}');{printer('job')}INSERT INTO shown SELECT s FROM t;"
    )


def test_two_jobs_swap_their_claims(weir, start):
    weir.install("probe", PROBE, "conf/plugins")
    daemon = start({"a.sql": claiming("one"), "b.sql": claiming("two")})
    for name in "ab":
        daemon.wait_for_log(f'job "{name}" started')
    weir.write("conf/a.sql", claiming("two"))
    weir.write("conf/b.sql", claiming("one"))
    for name in "ab":
        daemon.wait_for_log(f'job "{name}" started', times=2)


def test_a_change_that_is_rejected_gives_up_no_claim(weir, start):
    weir.install("probe", PROBE, "conf/plugins")
    daemon = start({"b.sql": claiming("two"), "c.sql": claiming("three")})
    for name in "bc":
        daemon.wait_for_log(f'job "{name}" started')
    weir.write("conf/b.sql", claiming("three"))
    daemon.wait_for_log('the change to job "b" is rejected')
    weir.write("conf/a.sql", claiming("two"))
    daemon.wait_for_log('job "a" is not started')
    (weir.folder / "conf/c.sql").unlink()
    daemon.wait_for_log('job "b" started', times=2)
    daemon.wait_for_log('job "a" started')


def test_a_finished_job_runs_again_only_when_it_changes(weir):
    def once(word):
        return (
            printer("job")
            + f"SET 'pipeline.name' = '${{file:secret}}'; INSERT INTO shown VALUES ('{word}');"
        )

    weir.write("conf/secret", "first")
    weir.write("conf/job.sql", once("one"))
    daemon = Daemon(weir, "--state-dir", "state")
    daemon.wait_for_status(state="finished")
    weir.write("conf/job.sql", once("one"))
    weir.write("conf/secret", "second")
    daemon.hang_up()
    daemon.settle()
    weir.write("conf/job.sql", once("two"))
    daemon.wait_for_log('job "job" finished', times=2)
    daemon.stop()
    assert daemon.rows() == ["one", "two"]

    daemon = Daemon(weir, "--state-dir", "state")
    daemon.wait_for_log('job "job" finished in an earlier run')
    assert daemon.rows() == []
    weir.succeeds("reset", "conf/job.sql", "--state-dir", "state")
    daemon.wait_for_log("its input has ended")
    daemon.stop()
    assert daemon.rows() == ["two"]


def test_a_damaged_finish_mark_is_not_taken_for_none(weir):
    weir.write("conf/job.sql", printer("job") + "INSERT INTO shown VALUES ('x');")
    weir.write("state/job.finished", "junk")
    daemon = Daemon(weir, "--state-dir", "state")
    assert "state/job.finished" in daemon.wait_for_status(state="restarting")["last_error"]
    daemon.stop()
    assert daemon.starts() == 0


def test_a_file_whose_name_looks_like_a_pattern_is_followed(weir, start):
    daemon = start({"*.sql": saying("one")})
    daemon.wait_for_row("one")
    weir.write("conf/*.sql", saying("two"))
    daemon.wait_for_row("two")
