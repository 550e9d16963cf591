"""weir new-plugin, and the plugins that it writes."""

import os
import shutil

import pytest
from harness import BUILD, PROGRAM, visible_files
from installing import attempt, run

STRICT = {"CFLAGS": "-O1 -Wall -Wextra -Wpedantic -Wconversion -Werror"}


def built(weir, kind, name):
    weir.succeeds("new-plugin", kind, name)
    run("make", cwd=weir.folder / name, env=STRICT)
    return {"WEIR_PLUGIN_PATH": str(weir.folder / name)}


@pytest.mark.parametrize("kind", ["format", "source", "sink", "function"])
def test_a_new_plugin_builds_and_passes_its_test_whatever_the_umask(weir, kind):
    run(PROGRAM, "new-plugin", kind, "my-own", cwd=weir.folder, umask=0)
    folder = weir.folder / "my-own"
    assert "0 skipped, 0 failed" in run("make", "test", cwd=folder, env=STRICT, umask=0)
    assert not [path for path in folder.rglob("*.*") if b"@NAME@" in path.read_bytes()]
    assert "my-own.json" in weir.succeeds("plugins", "--plugin-path", "my-own").stdout

    with (folder / "test/expected").open("a") as expected:
        expected.write("one line more\n")
    assert attempt("make", "test", cwd=folder).returncode != 0


def test_the_source_resumes(weir):
    environment = built(weir, "source", "count")
    job = """CREATE TABLE numbers WITH ('connector' = 'count', 'last' = '{}');
        CREATE TABLE kept (n BIGINT)
        WITH ('connector' = 'filesystem', 'path' = 'out', 'format' = 'csv');
        INSERT INTO kept SELECT n FROM numbers;"""
    for last in (3, 5):
        weir.write("job.sql", job.format(last))
        weir.succeeds("run", "job.sql", "--state-dir", "state", env=environment)
    rows = [row for path in visible_files(weir.folder / "out") for row in path.read_text().split()]
    assert sorted(rows) == ["1", "2", "3", "4", "5"]


def test_the_sink_refuses_a_message_and_takes_the_rest(weir):
    environment = built(weir, "sink", "lines")
    weir.write("in.json", '{"s":"a"}\n{"s":"b\\nc"}\n{"s":"d"}\n')
    job = """CREATE TABLE words (s STRING)
        WITH ('connector' = 'filesystem', 'path' = 'in.json', 'format' = 'json');
        CREATE TABLE kept (s STRING) WITH ('connector' = 'lines', 'path' = 'out', 'format' = 'raw');
        CREATE TABLE refused (stage STRING) WITH ('connector' = 'print');
        INSERT INTO kept SELECT s FROM words;
        INSERT INTO refused SELECT stage FROM sys.errors;"""
    assert weir.run_job(job, env=environment) == ["+I[write]"]
    assert (weir.folder / "out").read_text() == "a\nd\n"


def test_the_format_points_at_a_column_that_it_cannot_hold(weir):
    job = """CREATE TABLE t (id INT,
        tags ARRAY<INT>) WITH ('connector' = 'filesystem', 'path' = 'in', 'format' = 'bars');
        SELECT * FROM t;"""
    error = weir.job_error(job, env=built(weir, "format", "bars"))
    assert 'job.sql:2:9: error: table "t", column "tags": format bars cannot hold ARRAY' in error


def test_the_makefile_finds_an_sdk_in_a_folder_with_spaces(weir):
    prefix = weir.folder / "my tools"
    for part in ("bin", "include", "share", "lib"):
        shutil.copytree(BUILD / part, prefix / part)
    run(prefix / "bin/weir", "new-plugin", "function", "mask", cwd=weir.folder)
    assert "0 failed" in run("make", "test", cwd=weir.folder / "mask")

    shutil.rmtree(prefix / "share")
    missing = attempt(prefix / "bin/weir", "new-plugin", "format", "other", cwd=weir.folder)
    assert "Install the package weir-sdk" in missing.stdout
    assert not (weir.folder / "other").exists()


def test_a_library_that_is_not_linked_is_an_error_though_weir_has_it(weir):
    weir.succeeds("new-plugin", "function", "mask")
    weir.write("mask/more.cpp", "#include <zlib.h>\nconst char *v() { return zlibVersion(); }\n")
    assert "zlibVersion" in attempt("make", cwd=weir.folder / "mask").stdout
    assert "0 failed" in run("make", "test", "LDLIBS=-lz", cwd=weir.folder / "mask")


def test_a_folder_that_is_there_is_left_alone(weir):
    mine = weir.write("kv/kv.c", "mine")
    assert "Nothing was changed" in weir.fails("new-plugin", "format", "kv")
    assert (os.listdir(mine.parent), mine.read_text()) == (["kv.c"], "mine")


@pytest.mark.parametrize("name", ["../up", "a b", "Caps", "9lives", "", "x" * 65, 'q"', "$(x)"])
def test_a_name_that_would_need_quoting_is_refused(weir, name):
    assert "a name starts with a small letter" in weir.fails("new-plugin", "format", name)
    assert [entry for entry in os.listdir(weir.folder) if entry[0] != "."] == []


@pytest.mark.parametrize("words", [[], ["format"], ["connector", "x"], ["x", "format"]])
def test_the_kinds_are_named_after_a_slip(weir, words):
    assert "takes format, source, sink or function" in weir.fails("new-plugin", *words)


def test_a_bundled_name_gets_a_warning(weir):
    assert 'has "csv" too' in weir.succeeds("new-plugin", "format", "csv").stderr
