"""The installed SDK, as pkg-config gives it to a C or C++ compiler."""

import json
import re
import shlex

import pytest
from harness import ROOT
from installing import deploy, install, paths_in, plain_build_only, run, use_program_in

pytestmark = plain_build_only

STRICT = ["-pedantic-errors", "-Wall", "-Wextra", "-Wshadow", "-Wconversion", "-Wundef", "-Werror"]


@pytest.fixture(scope="module")
def prefix(tmp_path_factory):
    """An installation that has been moved since."""
    folder = tmp_path_factory.mktemp("sdk")
    return install(folder / "first").rename(folder / "moved")


def ask_pkg_config(prefix, *questions):
    search = {"PKG_CONFIG_LIBDIR": str(prefix / "lib/pkgconfig")}
    return shlex.split(run("pkg-config", *questions, "weir-sdk", env=search))


def test_pkg_config_knows_the_version_and_the_plugins_folder(prefix):
    [version] = ask_pkg_config(prefix, "--modversion")
    assert version in run(prefix / "bin/weir", "--version").split()
    [folder] = ask_pkg_config(prefix, "--variable=plugindir")
    assert (prefix / "lib/weir").samefile(folder)


@pytest.mark.parametrize(
    ("compiler", "standard", "suffix"),
    [("cc", "c11", "c"), ("c++", "c++11", "cc"), ("c++", "c++17", "cc")],
)
def test_each_header_compiles_alone_and_twice(prefix, tmp_path, compiler, standard, suffix):
    headers = [name for name in paths_in(prefix / "include") if name.endswith(".h")]
    assert len(headers) == len(list(ROOT.glob("sdk/include/**/*.h"))) > 0
    for header in headers:
        source = tmp_path / f"{header.replace('/', '-')}.{suffix}"
        source.write_text(f"#include <{header}>\n" * 2)
    flags = [f"-std={standard}", *STRICT, *ask_pkg_config(prefix, "--cflags")]
    assert run(compiler, *flags, "-fsyntax-only", *tmp_path.iterdir()) == ""


def test_cxx_links_every_helper_by_its_c_name(prefix, tmp_path):
    """A header that lacks extern "C" compiles well, and fails only here."""
    symbols = run(
        "nm", "--defined-only", "--extern-only", "-j", prefix / "lib/libweir-sdk.a"
    ).split()
    headers = list(prefix.glob("include/**/*.h"))
    declared = set(re.findall(r"\b(weir_\w+)\(", "".join(path.read_text() for path in headers)))
    helpers = sorted(declared.intersection(symbols))
    assert "weir_error_set" in helpers

    lines = [f'#include "{path}"' for path in headers]
    lines += [f"auto use_{name} = {name};" for name in helpers]
    (tmp_path / "all.cc").write_text("\n".join(lines) + "\n")
    flags = ask_pkg_config(prefix, "--cflags", "--libs")
    assert run("c++", "-shared", "-Wl,-z,defs", "all.cc", *flags, cwd=tmp_path) == ""


def test_a_cxx_plugin_is_built_and_loaded(prefix, weir, monkeypatch):
    use_program_in(prefix, monkeypatch)
    plugin = weir.folder / "greet"
    manifest = {"manifest-version": 1, "name": "greet", "version": "1.0", "abi": 1}
    manifest |= {"library": "greet.so", "factories": [{"kind": "function", "identifier": "GREET"}]}
    weir.write("greet/greet.json", json.dumps(manifest)).chmod(0o644)
    command = ["c++", "-std=c++11", *STRICT, "-shared", ROOT / "tests/e2e/plugins/greet.cc"]
    flags = ask_pkg_config(prefix, "--cflags", "--libs")
    run(*command, *flags, "-o", plugin / "greet.so", umask=0o022)
    deploy(plugin, weir.folder)

    job = """CREATE TABLE shown (s STRING) WITH ('connector' = 'print');
             INSERT INTO shown SELECT GREET('Ada');"""
    assert weir.run_job(job) == ["+I[Hello, Ada]"]
