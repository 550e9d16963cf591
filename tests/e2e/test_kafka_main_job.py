"""The main job, as the example has it: protobuf from Kafka to JSON in a topic and in files."""

import json
import os
import re
import signal
import subprocess
from collections import Counter
from pathlib import Path

import pytest
from google.protobuf import descriptor_pb2, message_factory
from harness import BUILD, ROOT, visible_files, wait_for

EXAMPLE = ROOT / "contrib" / "examples" / "kafka-protobuf-to-json"
PARTITIONS = 4
STATUSES = ["PLACED", "PAID", "SHIPPED"]


def order(number):
    return {
        "id": number,
        "customer": f"顾客 {number % 977}",
        "status": STATUSES[number % 3],
        "items": [{"sku": f"sku-{number % 31}", "quantity": number % 5}],
        "labels": {"shop": str(number % 7)},
    }


class MainJob:
    def __init__(self, weir, kafka, example=EXAMPLE):
        self._weir, self._kafka = weir, kafka
        self.source = kafka.create_topic(PARTITIONS)
        self.target = kafka.create_topic(PARTITIONS)
        name = kafka.name("orders")
        self._group = f"weir-{name}-orders"
        sql = (example / "orders.sql").read_text()
        sql = sql.replace("'orders-json'", f"'{self.target}'")
        # A short session, so that the group soon gives up on a killed process.
        sql = sql.replace(
            "'orders',", f"'{self.source}', 'properties.session.timeout.ms' = '6000',"
        )
        weir.write(f"jobs/{name}.sql", sql)
        proto = weir.write("jobs/order.proto", (example / "order.proto").read_text())

        compiled = weir.folder / "order.desc"
        subprocess.run(["protoc", "-I", proto.parent, "-o", compiled, proto], check=True)
        files = descriptor_pb2.FileDescriptorSet.FromString(compiled.read_bytes()).file
        self._order = message_factory.GetMessages(files)["shop.Order"]

    def produce(self, numbers):
        messages = (
            {"value": self._order(**order(n)).SerializeToString(), "partition": n % PARTITIONS}
            for n in numbers
        )
        self._kafka.write(self.source, messages)

    def start(self):
        settings = [f"BROKERS={self._kafka.address}", f"OUTPUT={self._weir.folder / 'out'}"]
        return self._weir.start("run", "-D", settings[0], "-D", settings[1], "jobs")

    def written(self):
        return sum(self._kafka.ends(self.target))

    def committed(self):
        return sum(offset or 0 for offset in self._kafka.committed(self._group, self.source))

    def run_until_committed(self, count):
        running = self.start()
        wait_for(lambda: self.committed() == count, "the last checkpoint", timeout=300)
        assert running.terminate() == 0, running.stderr
        return running

    def in_topic(self):
        return Counter(message.value() for message in self._kafka.scan(self.target))

    def in_files(self):
        files = visible_files(self._weir.folder / "out")
        return Counter(line for file in files for line in file.read_bytes().splitlines())


def assert_each_order_is_right(lines, count):
    seen = bytearray(count)
    for line in lines:
        row = json.loads(line)
        assert row == order(row["id"])
        seen[row["id"]] = 1
    assert all(seen)


@pytest.fixture
def job(weir, kafka):
    return MainJob(weir, kafka)


def test_a_million_orders_across_a_stop_and_a_restart(job):
    job.produce(range(900_000))
    first = job.start()
    wait_for(job.written, "the first orders")
    assert first.terminate() == 0, first.stderr
    assert job.committed() == job.written() == job.in_files().total()

    job.produce(range(900_000, 1_000_000))  # held back, so that the restart always has work
    assert "resuming 4 of 4 partitions" in job.run_until_committed(1_000_000).stderr
    in_topic = job.in_topic()
    assert in_topic.total() == 1_000_000
    assert job.in_files() == in_topic
    assert_each_order_is_right(in_topic, 1_000_000)


def children_of(pid):
    tasks = Path(f"/proc/{pid}/task").iterdir()
    return [int(child) for task in tasks for child in (task / "children").read_text().split()]


def test_a_kill_loses_nothing(job):
    job.produce(range(20_000))
    first = job.start()
    wait_for(lambda: job.committed() == 20_000, "a checkpoint")
    job.produce(range(20_000, 80_000))
    wait_for(lambda: job.written() > 20_000, "orders after the checkpoint")
    (worker,) = children_of(first.process.pid)
    first.process.send_signal(signal.SIGSTOP)  # or it would start another
    os.kill(worker, signal.SIGKILL)
    first.process.kill()

    job.produce(range(80_000, 100_000))
    job.run_until_committed(100_000)
    in_files = job.in_files()
    assert in_files.total() == 100_000  # files are published with the commit, so exactly once
    assert job.in_topic().keys() == in_files.keys()
    assert_each_order_is_right(in_files, 100_000)


def test_the_demo(tmp_path):
    demo = subprocess.Popen(
        [ROOT / "contrib" / "dev-broker" / "demo", BUILD],
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        text=True,
        start_new_session=True,
    )
    output = demo.communicate(timeout=120)[0]
    assert demo.returncode == 0
    _, samples, _, topic, files, rows = re.split("^== .*$", output, flags=re.MULTILINE)
    events = [json.loads(line) for line in samples.strip().splitlines()]
    roots = [json.loads(line)["taskid"] for line in topic.strip().splitlines()]
    assert sorted(roots) == [1, 4]
    assert files.count("/_SUCCESS") == 3
    assert re.search(r"tasks/pdate=2024-02-01/insterhour=00/part-.*\.parquet", files)
    assert [rows.count(f" {event['name']} ") for event in events] == [1] * 5
    assert not list(tmp_path.iterdir())
    with pytest.raises(ProcessLookupError):  # nothing that it started is left
        os.killpg(demo.pid, 0)
