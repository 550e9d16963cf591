"""A real PostgreSQL server on 127.0.0.1, and an empty database for each test."""

import json
import os
import shutil
import signal
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

import pytest
from certificates import Certificates
from harness import ROOT, wait_for
from kafka_broker import free_ports

UNPACKED = ROOT / ".deps" / "postgresql-15"
USER, PASSWORD = "writer", "s3cret&word"
NOBODY = 65534
# The tests' own user needs no password.
ACCESS = """host all admin 127.0.0.1/32 trust
hostssl all certified 127.0.0.1/32 cert
host all all 127.0.0.1/32 scram-sha-256
"""


def find_programs(folder):
    """The folder of the programs. The server's user may not be able to reach those in .deps."""
    if UNPACKED.exists():
        return shutil.copytree(UNPACKED, folder / "usr", symlinks=True) / "lib/postgresql/15/bin"
    initdb = shutil.which("initdb")
    assert initdb, "PostgreSQL is missing: run `make test-deps`, or put initdb on the PATH"
    return Path(initdb).resolve().parent


class Server:
    """It keeps its data and port across a restart, and offers TLS."""

    def __init__(self, folder):
        self._folder = folder
        self._programs = find_programs(folder)
        self._process = None
        [self.port] = free_ports(1)
        self.certificates = Certificates(folder / "certificates")
        self.certificates.issue("server", "subjectAltName=IP:127.0.0.1")
        self.certificates["server.key"].chmod(0o600)
        if os.getuid() == 0:
            for path in [folder, *folder.rglob("*")]:
                os.lchown(path, NOBODY, NOBODY)
        options = ["--username=admin", "--encoding=UTF8", "--no-locale", "--no-sync"]
        assert self._spawn("initdb", *options).wait() == 0, self._log()
        (folder / "data/pg_hba.conf").write_text(ACCESS)

    def _log(self):
        return (self._folder / "log").read_text(errors="replace")

    def _spawn(self, program, *arguments):
        # setpriv has the kernel end the server even if pytest is killed.
        command = ["setpriv", "--pdeathsig", "QUIT"]
        if os.getuid() == 0:  # as which PostgreSQL refuses to run
            command += [f"--reuid={NOBODY}", f"--regid={NOBODY}", "--clear-groups"]
        command += [self._programs / program, "-D", "data", *arguments]
        with (self._folder / "log").open("ab") as log:
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log)

    def start(self):
        settings = {
            "listen_addresses": "127.0.0.1",
            "port": self.port,
            "unix_socket_directories": "",
            "timezone": "UTC",
            "jit": "off",
            "fsync": "off",  # the tests crash the server, but not the machine
            "wal_writer_delay": "10s",  # so that a crash does lose what was not waited for
            "ssl": "on",
            "ssl_ca_file": self.certificates["ca.crt"],
            "ssl_cert_file": self.certificates["server.crt"],
            "ssl_key_file": self.certificates["server.key"],
        }
        self._process = self._spawn("postgres", *(f"--{k}={v}" for k, v in settings.items()))
        wait_for(self._is_up, "PostgreSQL")

    def _is_up(self):
        assert self._process.poll() is None, self._log()
        return subprocess.run(self.psql("postgres"), input=b"", capture_output=True).returncode == 0

    def crash(self):
        """Ends all its processes with nothing flushed. `start` then recovers from the WAL."""
        if self._process:
            self._process.send_signal(signal.SIGQUIT)
            self._process.wait()

    def psql(self, name):
        where = f"host=127.0.0.1 port={self.port} user=admin dbname={name} sslmode=disable"
        return [
            self._programs / "psql",
            "-XAtq",
            "-vON_ERROR_STOP=1",
            f"{where} client_encoding=UTF8",
        ]


class Database:
    def __init__(self, server, name):
        self.server = server
        self.name = name
        self.url = f"jdbc:postgresql://127.0.0.1:{server.port}/{name}"

    def run(self, sql):
        done = subprocess.run(self.server.psql(self.name), input=sql.encode(), capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode().strip()

    def rows(self, query):
        """The result, as tuples of JSON's values."""
        found = json.loads(self.run(f"SELECT coalesce(json_agg(q), '[]') FROM ({query}) q"))
        return [tuple(row.values()) for row in found]

    @contextmanager
    def holding(self, sql):
        """Keeps a transaction open that has run this, and then rolls it back."""
        pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with subprocess.Popen(self.server.psql(self.name), text=True, **pipes) as psql:
            print(f"BEGIN; {sql}; SELECT 'held';", file=psql.stdin, flush=True)
            assert psql.stdout.readline() == "held\n"
            yield

    def sessions(self, condition="true"):
        """The process ids of the server's sessions for weir."""
        query = f"SELECT pid FROM pg_stat_activity WHERE datname = '{self.name}'"
        return [pid for (pid,) in self.rows(f"{query} AND usename = '{USER}' AND {condition}")]

    def table(self, columns, options=None):
        """The DDL of a table "sink" for the database's "t". An option that is None is left out."""
        login = {"username": USER, "password": PASSWORD}
        return jdbc_table(columns, {"url": self.url, **login, **(options or {})})


def jdbc_table(columns, options):
    given = {"connector": "jdbc", "table-name": "t", **options}
    pairs = ",\n".join(f"  '{key}' = '{text}'" for key, text in given.items() if text is not None)
    return f"CREATE TABLE sink ({columns}) WITH (\n{pairs}\n);\n"


@pytest.fixture(scope="session")
def postgres():
    """A server that all tests share. One that crashes it must start it again."""
    # Not under pytest's own folder, which only its user may enter.
    with tempfile.TemporaryDirectory(prefix="weir-postgres-") as folder:
        server = Server(Path(folder))
        try:
            server.start()
            Database(server, "postgres").run(
                f"CREATE USER {USER} PASSWORD '{PASSWORD}';"
                f"CREATE USER certified IN ROLE {USER};"
                f"ALTER DEFAULT PRIVILEGES GRANT ALL ON TABLES TO {USER};"
                f"ALTER DEFAULT PRIVILEGES GRANT ALL ON SEQUENCES TO {USER};"
                f"ALTER DEFAULT PRIVILEGES GRANT USAGE ON SCHEMAS TO {USER};"
            )
            yield server
        finally:
            server.crash()


@pytest.fixture
def database(postgres):
    """Emptied rather than made anew, which would be hundreds of files for each test."""
    shared = Database(postgres, "postgres")
    shared.run(
        f"SELECT pg_terminate_backend(pid, 60000) FROM pg_stat_activity WHERE usename = '{USER}';"
        "SELECT format('DROP SCHEMA %I CASCADE', nspname) FROM pg_namespace"
        " WHERE nspname !~ '^(pg_|information_schema)' \\gexec\n"
        "CREATE SCHEMA public; ALTER DATABASE postgres RESET ALL;"
    )
    return shared
