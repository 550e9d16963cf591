"""A plugin that ends the process of a command that no daemon watches."""

import fcntl
import json
import os
import resource
import signal
import subprocess

import pytest
from daemon_rig import PLAIN_CRASHES, UNRULY, unruly
from harness import PROGRAM

CRASH = 'weir ended with signal 11 (Segmentation fault) in plugin "unruly"'
EXIT = 'weir ended with a call of exit() in plugin "unruly"'


@pytest.fixture(autouse=True)
def plugin(weir):
    weir.install("unruly", UNRULY)
    weir.write("job.sql", unruly())


def end_of(weir, *arguments, env=PLAIN_CRASHES):
    running = weir.start(*arguments, env=env)
    return running.process.wait(60), running.stderr


@pytest.mark.parametrize("how", ["segv", "overflow", "thread", "fault"])
def test_a_crash_names_the_plugin_and_keeps_its_signal(weir, how):
    weir.write("trigger", how)
    status, said = end_of(weir, "run", "job.sql")
    assert status == -signal.SIGSEGV
    assert said.count(f"error: {CRASH}\n  hint: ") == 1, said


@pytest.mark.skipif(b"__asan_init" in PROGRAM.read_bytes(), reason="ASan has its own allocator")
def test_so_does_one_inside_the_allocator(weir):
    weir.write("trigger", "heap")
    one_lock = {"GLIBC_TUNABLES": "glibc.malloc.tcache_count=0:glibc.malloc.arena_max=1"}
    status, said = end_of(weir, "run", "job.sql", env=one_lock)
    assert status == -signal.SIGABRT
    assert 'error: weir ended with signal 6 (Aborted) in plugin "unruly"' in said


@pytest.mark.parametrize("command", ["run", "check", "explain", "reset"])
@pytest.mark.parametrize("how", ["segv", "overflow"])
def test_so_does_one_in_planning(weir, command, how):
    weir.write("job.sql", unruly(options=f", 'planning' = '{how}'"))
    status, said = end_of(weir, command, "job.sql")
    assert status == -signal.SIGSEGV
    assert CRASH in said


def test_so_does_one_in_reading_a_sample(weir):
    weir.write("sample", "segv")
    status, said = end_of(
        weir, "schema", "--plugin-path=plugins", "--format=unruly-lines", "sample"
    )
    assert status == -signal.SIGSEGV
    assert CRASH in said


def test_the_report_keeps_the_logs_format(weir):
    weir.write("trigger", "segv")
    _, said = end_of(weir, "run", "--log-format=json", "job.sql")
    last = [json.loads(line) for line in said.splitlines()][-1]
    assert (last["level"], last["job"], last["message"]) == ("error", "job", CRASH)


def test_a_plugins_exit_does_not_pass_for_a_finished_job(weir):
    weir.write("trigger", "excuse")
    running = weir.start("run", "job.sql")
    assert running.wait() == 1
    assert f"error: {EXIT}" in running.stderr
    assert running.stdout == "unruly gives up\n"


@pytest.mark.parametrize(
    ("how", "end", "report"), [("segv", -signal.SIGSEGV, CRASH), ("exit", 1, EXIT)]
)
def test_tasks_that_fail_together_give_one_report(weir, how, end, report):
    weir.write("job.sql", unruly("SET 'parallelism.default' = '4';", ", 'together' = '4'"))
    weir.write("trigger", how)
    for _ in range(30):
        status, said = end_of(weir, "run", "job.sql")
        assert (status, said.count(report)) == (end, 1), said


def test_a_plugin_that_never_returns_does_not_keep_the_job_from_stopping(weir):
    settings = "SET 'weir.stop-timeout' = '100 ms';"
    failing = "CREATE TABLE sick WITH ('trigger' = 'failure') LIKE wild;"
    weir.write("job.sql", unruly(settings) + failing + "INSERT INTO shown SELECT s FROM sick;")
    weir.write("trigger", "hang")
    running = weir.start("run", "job.sql")
    running.wait_for_log("unruly hangs")
    weir.write("failure", "fail")
    assert running.wait() == 1
    assert 'a task of table "wild" does not stop: it is in plugin "unruly"' in running.stderr


@pytest.mark.parametrize("how", ["at-exit", "destructor"])
def test_a_crash_after_the_command_is_done_is_reported_too(weir, how):
    weir.write("job.sql", unruly(options=f", 'planning' = '{how}'"))
    status, said = end_of(weir, "check", "--log-format=json", "job.sql")
    last = json.loads(said.splitlines()[-1])
    assert (status, last.get("job"), last["message"]) == (-signal.SIGSEGV, None, CRASH)


@pytest.mark.parametrize("reader", ["gone", "stuck"])
def test_a_log_that_cannot_be_written_does_not_change_the_signal(weir, reader):
    weir.write("job.sql", unruly(options=", 'planning' = 'segv'"))
    ends = os.pipe()
    with open(ends[0], "rb") as out, open(ends[1], "wb", buffering=0) as log:
        if reader == "gone":
            out.close()
        else:
            log.write(bytes(fcntl.fcntl(log, fcntl.F_GETPIPE_SZ)))
        command = [PROGRAM, "check", weir.folder / "job.sql"]
        status = subprocess.call(command, stderr=log, env=os.environ | PLAIN_CRASHES, timeout=60)
    assert status == -signal.SIGSEGV


def test_the_exit_of_a_plugins_child_is_its_own_affair(weir):
    weir.write("job.sql", unruly(options=", 'planning' = 'fork'"))
    assert "error" not in weir.succeeds("check", "job.sql").stderr


def test_being_ready_for_a_crash_takes_no_file():
    def forbid_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))

    command = [PROGRAM, "check", "-e", "SELECT 1"]
    done = subprocess.run(command, capture_output=True, preexec_fn=forbid_files, check=False)
    assert done.returncode == 0, done.stderr
