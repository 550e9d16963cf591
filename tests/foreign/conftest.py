"""These tests borrow tests/e2e's harness, and the plugins that `make check-foreign` has built."""

import pytest
from harness import BUILD, Weir


@pytest.fixture
def weir(tmp_path, monkeypatch):
    folders = [BUILD / "foreign/msgpack-rust", BUILD / "foreign/ipnet-go"]
    monkeypatch.setenv("WEIR_PLUGIN_PATH", ":".join(map(str, folders)))
    program = Weir(tmp_path)
    yield program
    program.stop_all()
