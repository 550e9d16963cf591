"""The rules that carry the design, checked on the sources and the built files."""

import json
import re
import subprocess
import sys

import pytest
from harness import BUILD, PROGRAM, ROOT

STAGES = ["base", "registry", "sql", "expr", "plan", "runtime", "daemon", "verify", "cli"]
MANIFESTS = [json.loads(path.read_text()) for path in sorted(ROOT.glob("manifests/*.json"))]


def output_of(*command):
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def symbols(path, which):
    return {line.split()[-1] for line in output_of("nm", "-D", which, path).splitlines()}


def local_includes(path):
    return re.findall(r'^#include "([^"]+)"', path.read_text(), re.MULTILINE)


def test_the_host_links_no_connectors_or_formats_library():
    needed = re.findall(r"\(NEEDED\).*\[lib([a-z+]+)", output_of("readelf", "-d", PROGRAM))
    assert "jansson" in needed
    assert set(needed) <= {"jansson", "z", "dl", "m", "c", "asan", "ubsan", "tsan"}


def test_the_host_knows_no_connector_or_format_by_name(tmp_path):
    names = {
        factory["identifier"]
        for manifest in MANIFESTS
        for factory in manifest["factories"]
        if factory["kind"] != "function"
    }
    assert "kafka" in names
    output_of("objcopy", "-O", "binary", "--only-section=.rodata", PROGRAM, tmp_path / "texts")
    strings = set((tmp_path / "texts").read_bytes().split(b"\0"))
    assert b"plugin-path" in strings
    # The flag --json shares its spelling with a format, and the Hive dialect with the connector
    # that its tables get.
    assert {name for name in names if name.encode() in strings} <= {"json", "hive"}


def test_the_host_exports_nothing_for_a_plugin_to_import():
    assert not [name for name in symbols(PROGRAM, "--defined-only") if name.startswith("weir")]


@pytest.mark.parametrize("manifest", MANIFESTS, ids=lambda manifest: manifest["name"])
def test_a_bundled_plugin_is_a_third_party_plugin(manifest):
    library = BUILD / "lib/weir" / manifest["library"]
    assert symbols(library, "--defined-only") == {"weir_plugin_entry"}
    assert not [name for name in symbols(library, "--undefined-only") if name.startswith("weir")]
    [folder] = ROOT.glob(f"plugins/*/{library.stem}")
    for source in folder.glob("*.[ch]"):
        for included in local_includes(source):
            is_generated = included.endswith(".pb-c.h")
            assert is_generated or (folder / included).resolve().parent == folder, source
            assert is_generated or (folder / included).exists(), source


@pytest.mark.parametrize("stage", STAGES)
def test_a_stage_uses_only_those_before_it(stage):
    assert {path.name for path in (ROOT / "host").iterdir()} == set(STAGES)
    for source in (ROOT / "host" / stage).iterdir():
        for included in local_includes(source):
            assert included.split("/")[0] in STAGES[: STAGES.index(stage) + 1], (source, included)


def test_the_manuals_reference_tables_are_up_to_date():
    assert output_of(sys.executable, ROOT / "docs/generate.py", "--check", PROGRAM) == ""


def test_the_manuals_links_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/**/*.md"), *ROOT.glob("contrib/**/*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.DOTALL)
        for target in re.findall(r"\]\((?!http)([^)#]+)", prose):
            assert (page.parent / target).exists(), (page, target)
