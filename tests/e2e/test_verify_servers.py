"""The bundled factories that need a server pass weir verify-plugin with one."""

import contextlib
import socketserver
import threading

from harness import BUILD
from postgres import PASSWORD, USER
from schema_registry import idle_registry, registry  # noqa: F401
from test_verify_plugin import outcomes


def verify(weir, name, options, *flags):
    """The checks that passed, which must be all."""
    flags += tuple(f"--option={key}={value}" for key, value in options.items())
    running = weir.start("verify-plugin", BUILD / f"lib/weir/{name}.json", "--write", *flags)
    assert running.wait(300) == 0, running.stdout + running.stderr
    assert outcomes(running.stdout, "skip") == set(), running.stdout
    return outcomes(running.stdout, "ok")


def test_kafka(weir, kafka):
    options = {
        "properties.bootstrap.servers": kafka.address,
        "topic": kafka.create_topic(),
        "sink.delivery-guarantee": "exactly-once",
        "sink.transactional-id-prefix": kafka.name("verify"),
    }
    passed = verify(weir, "kafka", options)
    assert {("source kafka", "reading"), ("sink kafka", "transactions")} <= passed
    assert {("source upsert-kafka", "reading"), ("sink upsert-kafka", "writing")} <= passed


def test_jdbc(weir, database):
    database.run("CREATE TABLE t (id bigint PRIMARY KEY, price numeric, tags bytea[])")
    options = {"url": database.url, "table-name": "t", "username": USER, "password": PASSWORD}
    columns = "id BIGINT, price DECIMAL(9, 2), tags ARRAY<BYTES>"
    assert ("sink jdbc", "writing") in verify(weir, "jdbc", options, "--columns", columns)


class Chatter(socketserver.StreamRequestHandler):
    def handle(self):
        with contextlib.suppress(ConnectionError):
            self.wfile.write(b"a line\n" * 100)
            self.rfile.read()


def test_socket(weir):
    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Chatter) as server:
        server.daemon_threads = True
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            options = {"hostname": "127.0.0.1", "port": server.server_address[1]}
            passed = verify(weir, "socket", options)
        finally:
            server.shutdown()
    assert {("source socket", "reading"), ("sink socket", "writing")} <= passed


def test_avro_with_a_registry(weir, registry):  # noqa: F811
    columns = "id BIGINT, name STRING, price DECIMAL(9, 2), tags ARRAY<STRING>"
    passed = verify(weir, "avro", {"url": registry.url, "subject": "s"}, "--columns", columns)
    assert ("encoding-format avro-confluent", "round trips") in passed


def test_protobuf_with_a_registry(weir, registry):  # noqa: F811
    passed = verify(weir, "protobuf", {"url": registry.url, "subject": "s"})
    assert ("encoding-format protobuf-confluent", "round trips") in passed
