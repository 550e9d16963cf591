"""The function in Go, and Go's runtime inside weir's processes."""

import ipaddress
import json
import os
import random
import re
import shutil
import subprocess
from pathlib import Path

import pytest
from daemon_rig import NEIGHBOUR, UNRULY, Daemon, printer, unruly
from harness import ROOT, wait_for

TASKS = "SET 'parallelism.default' = '4';\n"
ENDLESS = f"""{TASKS}{printer("job")}
CREATE TABLE octets (n INT) WITH ('connector' = 'datagen', 'rows-per-second' = '400',
  'fields.n.min' = '0', 'fields.n.max' = '255');
INSERT INTO shown SELECT IP_NETWORK('192.0.2.' || CAST(n AS STRING), 24, 48) FROM octets;
"""
FROM_FILES = f"""{TASKS}
CREATE TABLE asked (address STRING, v4 INT, v6 INT)
WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'json');
CREATE TABLE shown (s STRING) WITH ('connector' = 'print');
INSERT INTO shown SELECT address || ' ' || IP_NETWORK(address, v4, v6) FROM asked;
"""


def write_questions(weir, name, questions):
    rows = [dict(zip(["address", "v4", "v6"], question, strict=True)) for question in questions]
    weir.write(f"in/{name}", "\n".join(map(json.dumps, rows)))


def random_question(chance):
    address = ipaddress.ip_address(chance.randbytes(chance.choice([4, 16])))
    return str(address), chance.randint(0, 32), chance.randint(0, 128)


def pythons_answer(address, v4, v6):
    network = ipaddress.ip_network((address, v6 if ":" in address else v4), strict=False)
    return f"+I[{address} {network}]"


def wait_for_each_task(running):
    rows = [f"job:{task}> +I[192.0.2.0/24]" for task in range(1, 5)]
    wait_for(lambda: all(row in running.stdout for row in rows), "a row from each task")


def test_four_tasks_agree_with_python_while_gos_collector_runs(weir):
    chance = random.Random(1)
    questions = [random_question(chance) for _ in range(20000)]
    for part in range(8):
        write_questions(weir, part, questions[part::8])
    env = {"GOGC": "1", "GODEBUG": "gctrace=1"}
    done = weir.succeeds("run", weir.write("job.sql", FROM_FILES), env=env)
    answers = [line.partition("> ")[2] for line in done.stdout.splitlines()]
    assert sorted(answers) == sorted(pythons_answer(*question) for question in questions)
    assert "gc 1 @" in done.stderr


def test_bad_arguments_are_dead_letters(weir):
    bad = [("192.0.2.7:80", 8, 8), ("ø" * 500, 8, 8), ("::1", 33, 8), ("::1", 8, -1)]
    write_questions(weir, "all", [*bad, ("fe80::1%eth0", 8, 10)])
    lines = weir.run_job(FROM_FILES + "INSERT INTO shown SELECT `error` FROM sys.errors;")
    assert len(lines) == 5
    for expected in [
        '"192.0.2.7:80" is not an IP address',
        f'"{"ø" * 30}"... is not an IP address',
        "cannot keep 33 and 8 bits",
        "cannot keep 8 and -1 bits",
        "fe80::1%eth0 fe80::/10",
    ]:
        assert any(expected in line for line in lines), lines


def test_sigterm_stops_a_job_cleanly(weir):
    running = weir.start("run", weir.write("job.sql", ENDLESS))
    wait_for_each_task(running)
    assert running.terminate() == 0, running.stderr


def test_a_daemons_worker_runs_it_from_memory_and_stops_cleanly(weir):
    weir.write("conf/job.sql", ENDLESS)
    daemon = Daemon(weir)
    wait_for_each_task(daemon.running)
    [worker] = re.findall(r"started, as process (\d+)", daemon.log)
    assert "memfd:ipnet.so" in Path(f"/proc/{worker}/maps").read_text()
    daemon.stop()
    assert daemon.starts() == 1
    assert 'job "job" stopped' in daemon.log, daemon.log


@pytest.mark.parametrize("how", ["segv", "overflow", "fault"])
def test_another_plugins_crash_is_traced_past_gos_signal_handler(weir, how):
    weir.install("unruly", UNRULY, "conf/plugins")
    weir.write("conf/trigger", how)
    weir.write("conf/job.sql", unruly().replace("SELECT s", "SELECT IP_NETWORK(s, 24, 48)"))
    daemon = Daemon(weir)
    daemon.wait_for_log("it starts again")
    assert 'in plugin "unruly"' in daemon.log
    daemon.stop()


@pytest.fixture
def faulty_plugin(tmp_path):
    """A copy that follows a nil pointer. Go learns of it by SIGSEGV, as a worker does."""
    copy = tmp_path / "faulty"
    shutil.copytree(ROOT / "contrib/plugins/ipnet-go", copy, ignore=shutil.ignore_patterns("out"))
    source = copy / "network.go"
    faulty = source.read_text().replace("bits = ipv4Bits", "bits = *nowhere")
    source.write_text(faulty + "\nvar nowhere *int\n")
    subprocess.run(["make", "-C", copy, "OUT=out"], check=True, env=os.environ | {"MAKEFLAGS": ""})
    return copy / "out"


def test_a_panic_in_a_worker_is_an_error_and_no_crash(weir, faulty_plugin):
    weir.write("conf/job.sql", ENDLESS)
    weir.write("conf/neighbour.sql", NEIGHBOUR)
    daemon = Daemon(weir, "--plugin-path", faulty_plugin)
    daemon.wait_for_log("plugin ipnet panicked: runtime error: invalid memory address")
    daemon.assert_neighbour_carried_on()
    assert "crash" not in daemon.log
    # Daemon.stop() would take Go's words "runtime error" for a sanitizer's.
    daemon.running.process.terminate()
    assert daemon.running.process.wait(120) == 0
