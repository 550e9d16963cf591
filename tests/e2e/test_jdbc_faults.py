"""The jdbc sink through kills, crashes, locks and lost connections."""

import json
import random
import socket

import pytest
from harness import wait_for
from jdbc_jobs import COLUMNS, COPY_ALL, KEYED, ONE_ROW, change, named
from kafka_broker import free_ports
from kafka_jobs import EARLIEST, numbered, start, table
from postgres import jdbc_table

TABLE = "CREATE TABLE t (id int PRIMARY KEY, name text);"
CONTENTS = "SELECT id, name FROM t ORDER BY id"
QUICK_STOP = "SET 'weir.stop-timeout' = '100 ms';\n"


def wait_until_blocked(database):
    return wait_for(lambda: database.sessions("wait_event_type = 'Lock'"), "a blocked write")


class Feed:
    """Random changes to a few keys in a topic, and the table that they should lead to."""

    def __init__(self, kafka):
        self._kafka = kafka
        self._random = random.Random(7)
        self._rows = {}
        self._count = 0
        self._topic = kafka.create_topic()
        self._group = kafka.name("group")

    def _next_event(self):
        self._count += 1
        key = self._random.randrange(200)
        before = self._rows.pop(key, None)
        if not before or self._random.random() < 0.7:
            self._rows[key] = (key, str(self._count))
        return json.dumps(change(before, self._rows.get(key)))

    def send(self, count):
        self._kafka.write(self._topic, [self._next_event() for _ in range(count)])

    def job(self, sink):
        options = EARLIEST | {"format": "debezium-json", "properties.group.id": self._group}
        # As a static member, the job need not wait for the broker to miss the one that was killed.
        options |= {"properties.group.instance.id": "one", "properties.fetch.max.wait.ms": 20}
        source = table("source", self._kafka.address, self._topic, options, COLUMNS)
        return "SET 'execution.checkpointing.interval' = '50 ms';\n" + source + sink + COPY_ALL

    def wait_until_committed(self, running):
        def is_committed():
            assert running.process.poll() is None, running.stderr
            return self._kafka.committed(self._group, self._topic) == [self._count]

        wait_for(is_committed, "the last offset")

    def expected(self):
        return sorted(self._rows.values())


def test_debezium_changes_keep_a_table_in_step_across_a_kill(weir, kafka, database):
    database.run(TABLE)
    feed = Feed(kafka)
    job = feed.job(database.table(KEYED))
    feed.send(2000)
    running = start(weir, job)
    feed.wait_until_committed(running)
    assert database.rows(CONTENTS) == feed.expected()

    with database.holding("LOCK t"):
        feed.send(2000)
        wait_until_blocked(database)
        running.process.kill()
        running.process.wait()
    feed.send(2000)
    running = start(weir, job)
    feed.wait_until_committed(running)
    assert database.rows(CONTENTS) == feed.expected()
    assert running.terminate() == 0


def test_a_crash_of_the_database_loses_nothing(weir, kafka, database):
    database.run(f"{TABLE} ALTER DATABASE {database.name} SET synchronous_commit = off")
    feed = Feed(kafka)
    feed.send(100)
    running = start(weir, feed.job(database.table(KEYED)))
    feed.wait_until_committed(running)
    database.server.crash()
    try:
        feed.send(100)
        running.wait_for_log("trying again")
    finally:
        database.server.start()
    feed.wait_until_committed(running)
    assert database.rows(CONTENTS) == feed.expected()
    assert running.terminate() == 0


def test_the_job_goes_back_to_its_checkpoint_when_retries_run_out(weir, kafka, database):
    database.run(TABLE)
    feed = Feed(kafka)
    feed.send(100)
    running = start(weir, feed.job(database.table(KEYED, {"sink.max-retries": 0})))
    feed.wait_until_committed(running)
    [session] = database.sessions()
    database.run(f"SELECT pg_terminate_backend({session}, 60000)")
    feed.send(100)
    running.wait_for_log("going back to the last checkpoint")
    feed.wait_until_committed(running)
    assert database.rows(CONTENTS) == feed.expected()
    assert running.terminate() == 0


def test_a_column_may_be_widened_while_the_job_runs(weir, kafka, database):
    database.run("CREATE TABLE t (n smallint PRIMARY KEY)")
    topic = kafka.create_topic()
    kafka.write(topic, numbered([1]))
    sink = database.table("n INT, PRIMARY KEY (n) NOT ENFORCED")
    running = start(weir, table("source", kafka.address, topic, EARLIEST) + sink + COPY_ALL)
    wait_for(lambda: database.rows("TABLE t"), "the first row")
    database.run("ALTER TABLE t ALTER n TYPE int")
    kafka.write(topic, numbered([100_000]))
    wait_for(lambda: database.rows("SELECT max(n) FROM t") == [(100_000,)], "the wide row")
    assert running.terminate() == 0


@pytest.mark.parametrize("columns", [COLUMNS, KEYED], ids=["copy", "upsert"])
def test_a_write_is_repeated_on_a_new_connection(weir, database, columns):
    database.run(TABLE)
    with database.holding("INSERT INTO t VALUES (1, 'held')"):
        running = start(weir, database.table(columns) + ONE_ROW)
        [session] = wait_until_blocked(database)
        database.run(f"SELECT pg_terminate_backend({session})")
        running.wait_for_log("trying again")
    assert running.wait() == 0, running.stderr
    assert database.rows(CONTENTS) == [(1, "a")]


@pytest.mark.parametrize("retries", [1, 2])
def test_a_deadlock_is_retried_as_often_as_max_retries_allows(weir, database, retries):
    database.run(
        """CREATE TABLE t (id int, name text, try serial);
        CREATE FUNCTION jam() RETURNS trigger LANGUAGE plpgsql AS
            $$BEGIN RAISE deadlock_detected; END$$;
        CREATE TRIGGER j BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.try <= 2)
            EXECUTE FUNCTION jam();"""
    )
    running = start(weir, database.table(COLUMNS, {"sink.max-retries": retries}) + ONE_ROW)
    is_enough = retries == 2
    assert (running.wait() == 0) == is_enough
    assert ("'sink.max-retries' allows no more" in running.stderr) != is_enough
    assert database.rows(CONTENTS) == ([(1, "a")] if is_enough else [])


def test_tasks_that_write_the_same_keys_deadlock_at_most_once_each(weir, database):
    database.run(f"{TABLE} ALTER DATABASE {database.name} SET deadlock_timeout = '20 ms'")
    keys = list(range(1000))
    for task in range(4):
        shuffled = [
            key for seed in range(4) for key in random.Random(4 * task + seed).sample(keys, 1000)
        ]
        lines = [json.dumps(row) for row in named((key, "a") for key in shuffled)]
        weir.write(f"in/{task}.json", "\n".join(lines))
    options = "'connector' = 'filesystem', 'path' = 'in', 'format' = 'json'"
    weir.write(
        "job.sql",
        f"SET 'parallelism.default' = '4'; CREATE TABLE source ({COLUMNS}) WITH ({options});"
        + database.table(KEYED, {"sink.max-retries": 1})
        + COPY_ALL,
    )
    assert weir.succeeds("run", "job.sql").stderr.count("deadlock detected") <= 4
    assert database.rows(CONTENTS) == [(key, "a") for key in keys]


def test_a_stop_is_heard_behind_a_lock_and_nothing_is_written_later(weir, database):
    database.run(TABLE)
    with database.holding("LOCK t"):
        running = start(weir, QUICK_STOP + database.table(KEYED) + ONE_ROW)
        [session] = wait_until_blocked(database)
        running.wait_for_log(f"pg_blocking_pids({session})")
        assert running.terminate() != 0
    assert "gave up waiting" in running.stderr
    wait_for(lambda: not database.sessions(), "the session to end")
    assert database.rows(CONTENTS) == []


def test_socket_timeout_ends_a_wait(weir, database):
    database.run(TABLE)
    options = {"url": f"{database.url}?socketTimeout=1", "sink.max-retries": 0}
    with database.holding("LOCK t"):
        assert "socketTimeout" in weir.job_error(database.table(COLUMNS, options) + ONE_ROW)


def test_a_stop_is_heard_while_the_server_is_silent(weir):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        silent.settimeout(60)
        url = f"jdbc:postgresql://127.0.0.1:{silent.getsockname()[1]}/x?connectTimeout=0"
        running = start(weir, QUICK_STOP + jdbc_table(COLUMNS, {"url": url}) + ONE_ROW)
        with silent.accept()[0]:
            assert running.terminate() != 0
    assert "gave up waiting" in running.stderr


def test_connecting_ends_at_max_retry_timeout(weir):
    [port] = free_ports(1)
    options = {"url": f"jdbc:postgresql://127.0.0.1:{port}/x"}
    sink = jdbc_table(COLUMNS, options | {"connection.max-retry-timeout": "200 ms"})
    said = weir.job_error(sink + ONE_ROW)
    assert f"could not connect to PostgreSQL at 127.0.0.1, port {port}: Connection refused" in said
    assert "'connection.max-retry-timeout' allows no more" in said
