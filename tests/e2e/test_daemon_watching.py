"""Status, metrics, alerts, logs and the progress line."""

import json
import os
import pty
import re
import socket
import subprocess
from pathlib import Path

import harness
import pytest
from daemon_rig import NEIGHBOUR, UNRULY, Daemon, is_running, printer, saying, unruly
from harness import wait_for
from tools import promtool

METRICS = ("--metrics-listen", "127.0.0.1:0")
MIXED = """
CREATE TABLE source (n INT) WITH ('connector' = 'filesystem', 'path' = '../in', 'format' = 'csv',
  'source.monitor-interval' = '100 ms');
CREATE TABLE sink (n INT) WITH ('connector' = 'blackhole');
CREATE TABLE dead (error STRING) WITH ('connector' = 'blackhole');
INSERT INTO sink SELECT n FROM source WHERE n > 1;
INSERT INTO dead SELECT error FROM sys.errors;
"""


def start_mixed(weir, *flags, name="job", settings=""):
    weir.write("in/a.csv", "1\n2\n3\n4\nx\ny\n")
    weir.write(f"conf/{name}.sql", settings + MIXED)
    daemon = Daemon(weir, *flags)

    def counts():
        return [job["records_in"] for key, job in daemon.jobs().items() if key != "neighbour"]

    wait_for(lambda: 6 in counts(), "the records")
    return daemon


def test_status_counts_records_and_shows_errors(weir):
    weir.write("conf/wrong.sql", "INSERT INTO nowhere SELECT 1")
    weir.write("conf/neighbour.sql", NEIGHBOUR)
    daemon = start_mixed(weir)
    job = daemon.wait_for_status(lag_bytes=0)
    assert (job["records_in"], job["records_out"], job["records_bad"]) == (6, 3, 2)
    assert job["checkpoint_age_seconds"] <= job["uptime_seconds"]
    wait_for(lambda: daemon.jobs()["neighbour"]["records_per_second"] > 0, "a rate")
    daemon.wait_for_status("wrong", state="invalid")
    heading, first, _, last = weir.succeeds("status", weir.folder / "conf/.").stdout.splitlines()
    assert " ".join(heading.split()) == (
        "JOB STATE UPTIME RESTARTS IN OUT BAD RATE/S LAG CHECKPOINT LAST ERROR"
    )
    assert re.fullmatch(r"job +running +[\d.]+s +0 +6 +3 +2 +\d+ +0B +[\d.]+s", first)
    assert re.match(r'wrong +invalid +- .* conf/wrong.sql:1:13: unknown table "nowhere"', last)
    daemon.stop()
    assert "no daemon is running conf" in weir.fails("status", "conf")


def test_status_watches_and_shows_every_daemon_of_the_directory(weir):
    weir.write("conf/job.sql", saying("x"))
    daemons = [Daemon(weir), Daemon(weir)]
    watching = weir.start("status", "conf", "--watch", "--json")

    def seen():
        lines = watching.stdout.split("\n")[:-1]
        return {job["daemon"] for job in json.loads(lines[-1])["jobs"]} if len(lines) > 1 else None

    wait_for(lambda: seen() == {each.running.process.pid for each in daemons}, "both daemons")
    assert watching.terminate() == 0
    assert weir.succeeds("status", "conf").stdout.split()[:3] == ["JOB", "DAEMON", "STATE"]


def test_metrics_pass_promtool_and_health_follows_the_jobs(weir):
    name = 'odd "name\\\n'
    daemon = start_mixed(weir, *METRICS, name=name, settings="SET 'weir.max-memory' = '1GB';")
    status, page = daemon.get("/metrics")
    assert status == 200
    checked = subprocess.run(
        [promtool(), "check", "metrics"], input=page.encode(), capture_output=True
    )
    assert (checked.returncode, checked.stderr) == (0, b"")
    label = r'job_name="odd \"name\\\\x0a"'
    for sample in ["records_in_total{%s} 6", "records_bad_total{%s} 2", "change_rejected{%s} 0"]:
        assert f"\nweir_job_{sample % label}\n" in page
    assert f'\nweir_job_state{{{label},state="running"}} 1\n' in page
    assert daemon.get("/healthz") == (200, "ok\n")
    weir.write("conf/wrong.sql", "SELEC")
    wait_for(lambda: daemon.get("/healthz")[0] == 503, "ill health")
    assert daemon.get("/healthz")[1] == 'job "wrong" is unhealthy (invalid)\n'
    assert daemon.get("/livez") == (200, "ok\n")
    assert daemon.get("/jobs")[0] == 404
    assert daemon.get("/metrics", "DELETE")[0] == 405
    daemon.stop()


def test_the_manuals_walk_through_gives_what_it_shows(weir):
    manual = (harness.ROOT / "docs/operations.md").read_text()
    _, steps = re.findall(r"```sh\n(.*?)```", manual, re.DOTALL)
    shown = re.findall(r"^weir_job_records.*\n", manual, re.MULTILINE)
    (weir.folder / "inbox").mkdir()
    daemon = Daemon(weir, "--state-dir", "state", *METRICS)
    env = os.environ | {"PATH": f"{harness.PROGRAM.parent}:{os.environ['PATH']}"}
    subprocess.run(
        ["sh", "-ec", steps.replace("jobs", "conf")], cwd=weir.folder, env=env, check=True
    )
    assert len(shown) == 3
    wait_for(lambda: all(line in daemon.get("/metrics")[1] for line in shown), "the metrics")
    daemon.stop()


def sockets_of(pid):
    return [
        link
        for each in Path(f"/proc/{pid}/fd").iterdir()
        if "socket" in (link := os.readlink(each))
    ]


def test_a_silent_client_holds_up_nothing_and_workers_inherit_no_socket(weir):
    daemon = Daemon(weir, *METRICS)
    daemon.get("/livez")
    port = int(re.search(r":(\d+)/metrics", daemon.log)[1])
    with socket.create_connection(("127.0.0.1", port)) as silent:
        silent.sendall(b"GET /met")
        weir.write("conf/job.sql", saying("x"))
        daemon.wait_for_row("x")
        assert daemon.get("/healthz")[0] == 200
        assert sockets_of(daemon.jobs()["job"]["process"]) == []
    said = weir.fails("run", "conf", "--metrics-listen", f"127.0.0.1:{port}")
    assert "Address already in use" in said
    daemon.stop()


def test_nothing_listens_unless_asked(weir):
    daemon = Daemon(weir)
    assert "microhttpd" not in Path(f"/proc/{daemon.running.process.pid}/maps").read_text()
    daemon.stop()


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (["conf", "--metrics-listen", "127.0.0.1:99999"], "is not an address with a port"),
        (["conf", "--alert-command", "notify --token=hunter2"], 'cannot run "notify ...": there'),
        (["conf", "--alert-command", "conf/job.sql"], "it is not executable"),
        (["conf", "--alert-interval", "often"], "--alert-interval takes a time"),
        (["conf", "--log-format", "xml"], "--log-format takes text or json"),
        (["conf/job.sql", "--metrics-listen", "127.0.0.1:0"], "is for a config directory"),
        (["-e", "SET 'weir.alert-bad-share' = '0.1'"], "is not a percentage"),
    ],
)
def test_a_wrong_flag_is_refused(weir, arguments, said):
    weir.write("conf/job.sql", saying("x"))
    assert said in weir.fails("run", *arguments)


class Alerts:
    def __init__(self, weir, then=""):
        self._file = weir.write("alerts", "")
        program = weir.write("on alert;", f"#!/bin/sh\ncat >>alerts\n{then}\n")
        program.chmod(0o755)
        self.flags = ("--alert-command", program)

    def all(self):
        return [json.loads(line) for line in self._file.read_text().split("\n")[:-1]]

    def wait_for(self, count):
        wait_for(lambda: len(self.all()) >= count, f"alert {count}")
        return self.all()[count - 1]


def test_alerts_tell_of_failure_recovery_and_rejection_while_the_program_hangs(weir):
    alerts = Alerts(weir, "echo $$ >>pids; exec sleep 25")
    weir.install("unruly", UNRULY, "conf/plugins")
    trigger = weir.write("conf/trigger", "segv")
    weir.write("conf/job.sql", unruly())
    daemon = Daemon(weir, *alerts.flags)
    failed = alerts.wait_for(1)
    assert (failed["job"], failed["directory"]) == ("job", str(weir.folder / "conf"))
    assert 'in plugin "unruly"' in failed["message"]
    daemon.wait_for_log("it starts again in 2 s")
    trigger.unlink()
    alerts.wait_for(2)
    weir.write("conf/job.sql", "SELEC")
    assert "conf/job.sql:1:1" in alerts.wait_for(3)["message"]
    daemon.stop()
    assert [alert["event"] for alert in alerts.all()] == ["failed", "recovered", "rejected"]
    pids = (weir.folder / "pids").read_text().split()
    wait_for(lambda: not any(map(is_running, pids)), "the programs' end", timeout=10)


@pytest.mark.parametrize(("share", "events"), [("1%", ["bad-records"]), ("50%", [])])
def test_an_alert_tells_of_too_many_bad_records(weir, share, events):
    alerts = Alerts(weir, "printf 'no\\nluck'; exit 3")
    daemon = start_mixed(weir, *alerts.flags, settings=f"SET 'weir.alert-bad-share' = '{share}';")
    if events:
        assert alerts.wait_for(1)["message"].startswith("2 of the last 6 records were bad")
        daemon.wait_for_log(r'ended with exit status 3: "no\x0aluck"')
    daemon.stop()
    assert [alert["event"] for alert in alerts.all()] == events


@pytest.mark.parametrize(("interval", "count"), [("1 h", 3), ("2 s", 5)])
def test_alerts_are_rate_limited_and_the_last_is_not_lost(weir, interval, count):
    alerts = Alerts(weir)
    daemon = Daemon(weir, *alerts.flags, "--alert-interval", interval)
    for number in range(1, 6):
        weir.write("conf/job.sql", f"INSERT INTO table{number} SELECT 1")
        daemon.wait_for_log('job "job" is not started', times=number)
    wait_for(lambda: any(f"table{count}" in each["message"] for each in alerts.all()), "the last")
    daemon.stop()
    assert sum(1 + each["suppressed"] for each in alerts.all()) == count


HOSTILE = '\n2026-01-01T00:00:00.000Z [job] info: forged\x1b[2J\u2028\u202e\\"' + "x" * 9000


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_each_event_is_one_line_that_no_record_can_forge(weir, log_format):
    weir.write("conf/in.json", json.dumps({"n": HOSTILE}))
    weir.write(
        "conf/job.sql",
        "CREATE TABLE t (n STRING) WITH ('connector' = 'filesystem', 'path' = 'in.json',"
        f" 'format' = 'json');{printer('job', 'n INT')}"
        "INSERT INTO shown SELECT CAST(n AS INT) FROM t;",
    )
    weir.write("conf/wrong.sql", "SELECT\n  m")
    daemon = Daemon(weir, "--log-format", log_format)
    assert "forged" in daemon.wait_for_status(state="restarting")["last_error"]
    daemon.wait_for_status("wrong", state="invalid")
    daemon.stop()
    assert not set(daemon.log) & set("\x1b\u2028\u202e")
    lines = daemon.log.splitlines()
    assert max(map(len, lines)) < 1000
    if log_format == "json":
        errors = {each["job"]: each for each in map(json.loads, lines) if each["level"] == "error"}
        assert errors["wrong"]["place"] == "conf/wrong.sql:2:3"
        assert "forged" in errors["job"]["message"]
    else:
        assert all(re.match(r"\d{4}-\S+Z \[(job|wrong|weir)\] ", line) for line in lines)
        assert not any(line.startswith("2026-01-01") for line in lines)


def test_no_secret_shows_anywhere(weir):
    secrets = {"file": "from-a-file", "env": "from-the-environment", "define": "from-a-define"}
    weir.write("conf/secret", secrets["file"])
    for name, value in [("file", "${file:secret}"), ("env", "${env:S}"), ("define", "${S}")]:
        weir.write(
            f"conf/{name}.sql",
            f"SET 'pipeline.password' = '{value}';\n"
            f"CREATE TABLE t (s STRING) WITH ('connector' = 'filesystem', 'path' = '{value}',"
            f" 'format' = 'raw');{printer('job')}INSERT INTO shown SELECT s FROM t;",
        )
    weir.write("conf/wrong.sql", "SET 'parallelism.default' = '${file:secret}'")
    weir.write("conf/job.sql", saying("x"))
    alerts = Alerts(weir)
    define, env = ("-D", f"S={secrets['define']}"), {"S": secrets["env"]}
    daemon = Daemon(weir, *METRICS, *alerts.flags, *define, "--verbose", env=env)
    alerts.wait_for(4)
    processes = [daemon.running.process.pid, daemon.wait_for_status(state="running")["process"]]
    shown = [Path(f"/proc/{pid}/cmdline").read_text() for pid in processes]
    shown += [daemon.get("/metrics")[1], daemon.get("/healthz")[1], str(daemon.jobs())]
    shown += [
        weir.succeeds("explain", f"conf/{name}.sql", *define, env=env).stdout for name in secrets
    ]
    daemon.running.terminate()
    shown += [daemon.log, str(alerts.all())]
    assert "*" * len(secrets["file"]) in daemon.log
    assert not [secret for secret in secrets.values() if secret in "".join(shown)]


def on_terminal(weir, *arguments, until=None):
    """What a terminal is sent by a job, which is stopped once that has `until` in it."""
    ours, theirs = pty.openpty()
    command = [harness.PROGRAM, "run", *arguments]
    env = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=weir.folder, stdout=theirs, stderr=theirs, env=env) as job:
        os.close(theirs)
        os.set_blocking(ours, False)
        sent = bytearray()

        def has_ended():
            try:
                sent.extend(os.read(ours, 65536))
            except BlockingIOError:
                return False
            except OSError:
                return True
            if until and re.search(until, sent.decode()):
                job.terminate()
            return False

        try:
            wait_for(has_ended, "the job's end")
        finally:
            os.close(ours)
            job.kill()
    return sent.decode()


def generating(options, sink="blackhole"):
    return (
        f"CREATE TABLE t (n INT) WITH ('connector' = 'datagen', {options});"
        f"CREATE TABLE s (n INT) WITH ('connector' = '{sink}'); INSERT INTO s SELECT n FROM t"
    )


def test_a_terminal_gets_a_bar_where_the_size_is_known_and_then_a_summary(weir):
    bounded = generating("'rows-per-second' = '10', 'number-of-rows' = '1000'")
    sent = on_terminal(weir, "-e", bounded, until=r"\[-+\] +[1-4]%  \d+ in, \d+ out, 0 bad")
    assert re.search(r"\x1b\[Kinfo: stopped after \S+: (\d+) records in, \1 out, 0 bad", sent)
    assert "%" not in on_terminal(weir, "-e", generating("'rows-per-second' = '10'"), until=" in, ")


def test_printed_rows_are_not_drawn_over_and_a_pipe_gets_no_progress(weir):
    printing = generating("'rows-per-second' = '10', 'number-of-rows' = '15'", "print")
    sent = on_terminal(weir, "-e", printing)
    assert "\x1b" not in sent
    assert "info: finished after" in sent
    assert weir.succeeds("run", "-e", printing).stderr == ""
