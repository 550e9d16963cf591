"""The format of `weir new-plugin` gets connectors, dead letters and metrics from the host."""

import json
import re

import pytest
from daemon_rig import Daemon
from harness import visible_files, wait_for
from installing import deploy, plain_build_only, scaffold_format
from peer import Peer

pytestmark = plain_build_only

# The second cannot be decoded, and the last cannot be encoded with tabs between the fields.
RECORDS = [b"1|Ada", b"two|Grace", b"3|\\N", b"4|a\tb"]
WRITTEN = [b"10\tADA", b"30\t\\N"]

JOB = """
SET 'execution.checkpointing.interval' = '100 ms';
CREATE TABLE people (id INT, name STRING) WITH ({source}, 'format' = 'mine');
CREATE TABLE copied (id INT, name STRING)
WITH ({sink}, 'format' = 'mine', 'mine.separator' = 'tab');
CREATE TABLE rejects WITH ('connector' = 'filesystem', 'path' = '../rejects', 'format' = 'json');

INSERT INTO copied SELECT id * 10, UPPER(name) FROM people;
INSERT INTO rejects
SELECT stage, `position`, `error`, CAST(`value` AS STRING) AS record FROM sys.errors;
"""


@pytest.fixture(scope="module")
def plugin(tmp_path_factory):
    return scaffold_format(tmp_path_factory.mktemp("scaffold"), "mine")


@pytest.fixture
def start(weir, plugin):
    """Starts a daemon whose job copies between two tables, given by their connectors' options."""

    def start_daemon(source, sink):
        deploy(plugin, weir.folder / "conf")
        weir.write("conf/job.sql", JOB.format(source=source, sink=sink))
        return Daemon(weir, "--metrics-listen", "127.0.0.1:0")

    return start_daemon


def lines_in(folder):
    return [line for file in visible_files(folder) for line in file.read_bytes().splitlines()]


def assert_dead_letters(daemon, second_position):
    folder = daemon.weir.folder / "rejects"
    wait_for(lambda: len(lines_in(folder)) >= 2, "the dead letters")
    undecoded, unencoded = sorted(map(json.loads, lines_in(folder)), key=lambda row: row["stage"])
    assert (undecoded["stage"], undecoded["record"]) == ("decode", "two|Grace")
    assert undecoded["error"] == 'field "id": "two" is not a valid INT'
    assert undecoded["position"].endswith(second_position)
    assert (unencoded["stage"], unencoded["record"]) == ("encode", "4|a\tb")
    assert unencoded["error"].startswith('column "name": its text')


def assert_metrics(daemon):
    def counts():
        page = daemon.get("/metrics")[1]
        return dict(re.findall(r'weir_job_records_(\w+)_total\{job_name="job"\} (\d+)', page))

    wanted = {"in": "4", "out": "2", "bad": "2"}
    wait_for(lambda: counts() == wanted, f"the counts {wanted}")


def test_it_has_no_code_for_any_of_them(plugin):
    [source] = plugin.glob("*.[ch]")
    assert not re.search(r"(?i)kafka|socket|file|dead|sys\.errors|metric", source.read_text())


def test_with_kafka(start, kafka):
    source, sink = kafka.create_topic(), kafka.create_topic()
    kafka.write(source, RECORDS)
    options = f"'connector' = 'kafka', 'properties.bootstrap.servers' = '{kafka.address}'"
    daemon = start(
        f"{options}, 'topic' = '{source}', 'scan.startup.mode' = 'earliest-offset', "
        f"'properties.group.id' = '{kafka.name('group')}'",
        f"{options}, 'topic' = '{sink}'",
    )
    assert_dead_letters(daemon, "partition 0, offset 1")
    assert_metrics(daemon)
    daemon.stop()
    assert [message.value() for message in kafka.read(sink)] == WRITTEN


def test_with_sockets(start):
    with Peer() as source, Peer() as sink:
        daemon = start(source.options, sink.options)
        with source.accept() as connection:
            connection.sendall(b"\n".join(RECORDS) + b"\n")
        assert sink.receive_all() == b"\n".join(WRITTEN) + b"\n"
    assert_dead_letters(daemon, "line 2")
    assert_metrics(daemon)
    daemon.stop()


def test_with_files(start, weir):
    weir.write("in/people", b"\n".join(RECORDS))
    options = "'connector' = 'filesystem', 'path' = "
    daemon = start(f"{options}'../in'", f"{options}'../out'")
    assert_dead_letters(daemon, "in/people, line 2")
    assert_metrics(daemon)
    daemon.stop()
    assert lines_in(weir.folder / "out") == WRITTEN
