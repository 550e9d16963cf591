"""Fixtures that every end-to-end test may use."""

import pytest
from harness import Weir
from hive_metastore import metastore, shared_metastore  # noqa: F401
from kafka_broker import kafka  # noqa: F401
from postgres import database, postgres  # noqa: F401


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"kafka", "postgres", "shared_metastore"} & set(item.fixturenames):
            item.add_marker("server")
        if item.path.name.startswith("test_daemon"):
            item.add_marker("daemon")


@pytest.fixture
def weir(tmp_path):
    """The built program, working in an empty folder. What it leaves running is stopped."""
    program = Weir(tmp_path)
    yield program
    program.stop_all()
