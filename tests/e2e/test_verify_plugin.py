"""weir verify-plugin passes sound plugins, and names what is wrong with faulty ones."""

import json
import re
import signal

import pytest
from daemon_rig import PLAIN_CRASHES
from harness import BUILD, PROGRAM, wait_for

BUNDLED = BUILD / "lib/weir"
KINDS = ["decoding-format", "encoding-format", "source", "sink", "function"]
# The factories that need a server, which test_verify_servers.py gives them.
NEED_A_SERVER = {
    "avro": {"avro-confluent"},
    "protobuf": {"protobuf-confluent"},
    "kafka": {"kafka", "upsert-kafka"},
    "socket": {"socket"},
    "jdbc": {"jdbc"},
}


def outcomes(report, label):
    """The (factory, check) pairs that have this label."""
    found, factory = set(), None
    for line in report.splitlines():
        if not line.startswith(" "):
            factory = line
        elif line.startswith(f"  {label:4}  "):
            found.add((factory, line[8:].split(":")[0]))
    return found


def install_faulty(weir, kinds=KINDS, **manifest):
    factories = [{"kind": kind, "identifier": "faulty"} for kind in kinds]
    path = weir.install("faulty", {}, **manifest)
    path.write_text(json.dumps(json.loads(path.read_text()) | {"factories": factories}))
    return path


def report_of_failure(weir, *arguments, fault=""):
    running = weir.start("verify-plugin", *arguments, env={"FAULT": fault, **PLAIN_CRASHES})
    assert running.process.wait(60) == 1, running.stdout + running.stderr
    return running.stdout


@pytest.mark.parametrize("name", sorted(path.stem for path in BUNDLED.glob("*.json")))
def test_every_bundled_plugin_passes(weir, name):
    # The whole table of types takes these formats long under the sanitizers, where it is left out.
    is_slow = name in {"json", "avro", "csv", "textfile"} and b"__asan_init" in PROGRAM.read_bytes()
    columns = ["--columns", "n INT, s STRING, t TIMESTAMP(3), a ARRAY<STRING>"] if is_slow else []
    report = weir.succeeds("verify-plugin", BUNDLED / f"{name}.json", *columns).stdout
    skipped = {factory.split()[1] for factory, _ in outcomes(report, "skip")}
    assert skipped == NEED_A_SERVER.get(name, set())
    assert re.search(r"^[1-9]\d* passed, \d+ skipped, 0 failed\n\Z", report, re.MULTILINE)


def test_without_a_fault_every_check_passes(weir):
    report = weir.succeeds("verify-plugin", install_faulty(weir)).stdout
    assert {check for _, check in outcomes(report, "ok")} == {
        *("manifest", "declarations", "life cycle", "round trips", "damaged input"),
        *("reading", "resuming", "writing", "publishing", "calls"),
    }
    assert "0 skipped, 0 failed" in report


FAULTS = [
    ("row-without-size", "manifest", "must set struct_size in each row of its tables"),
    ("source-without-size", "manifest", "must set struct_size in the struct of its callbacks"),
    ("staging-without-size", "manifest", "must set struct_size in its weir_staging"),
    ("bad-default", "declarations", 'option "size" has the default "much", but takes'),
    ("key-twice", "declarations", 'option "name" shares the key "size"'),
    ("offset-twice", "declarations", 'option "name" shares its place in the config with "size"'),
    ("no-help", "declarations", 'option "name" has no help'),
    ("bad-signature", "calls", "it has a faulty signature"),
    ("no-staging", "life cycle", "it lacks the checkpoint callbacks"),
    ("silent-plan", "life cycle", "it answered WEIR_FATAL with no message"),
    ("closes-the-latest", "life cycle", "it ended the process with signal 6"),
    ("leaks-a-descriptor", "life cycle", "it leaked 1 descriptor each time"),
    ("leaks-on-errors", "life cycle", "bytes each time"),
    ("allocates-from-the-plan", "life cycle", "it allocated from the plan's arena after planning"),
    ("refuses-all", "round trips", "it refused them all"),
    ("empties-the-buffer", "round trips", "it changed bytes that were in its buffer"),
    ("drops-a-character", "round trips", "came back as"),
    ("takes-a-c-string", "round trips", "it ended the process with"),
    ("loses-null", "round trips", 'the STRING NULL came back as ""'),
    ("reuses-its-buffer", "round trips", "it made a value of type STRING|came back as"),
    ("unannounced-kind", "round trips", "it made a row of kind 8, which it has not announced"),
    ("writes-to-the-input", "damaged input", "it ended the process with signal 11"),
    ("reads-a-missing-header", "damaged input", "it ended the process with signal 11"),
    ("trusts-the-length", "damaged input", "it ended the process with signal 11"),
    ("allocates-the-length", "damaged input", "it ran out of memory"),
    ("passes-any-bytes", "damaged input", "of type STRING that is not valid UTF-8"),
    ("stops-the-job", "damaged input", "it answered WEIR_FATAL: it is damaged"),
    ("silent-record", "damaged input", "it answered WEIR_BAD_RECORD with no message"),
    ("stays-confused", "damaged input", "after damaged input, it reads this differently"),
    ("exits", "damaged input", "it ended the process with exit status"),
    ("passes-the-limit", "reading", "it gave 2"),
    ("gives-nothing", "reading", "it gave 0"),
    ("shares-one-buffer", "reading", "it gave other records than when it gave one at a time"),
    ("bad-record-with-rows", "reading", "it gave rows and a bad record at once"),
    ("resumes-at-the-start", "resuming", "it went on with another record"),
    ("forgets-next", "writing", r"it answered WEIR_OK, and left \*next at 0"),
    ("keeps-the-batch", "writing", "it ended the process with signal 11"),
    ("unprintable-token", "writing", "it gave the token"),
    ("publishes-twice", "publishing", "its files went from 4 to 8 bytes"),
    ("publishes-only-once", "publishing", "it answered WEIR_FATAL: cannot publish part-1"),
    ("lists-another", "publishing", "it left out part-3, which an earlier task staged"),
    ("nameless-field", "calls", "it gave no whole result type"),
    ("writes-to-an-argument", "calls", "it ended the process with signal 11"),
    ("overflows", "calls", "of type TINYINT that is out of range"),
    ("counts-its-calls", "calls", "it gave another result the second time"),
    ("stops-on-an-argument", "calls", "it answered WEIR_FATAL: it is negative"),
]


@pytest.mark.parametrize(("fault", "check", "finding"), FAULTS, ids=[row[0] for row in FAULTS])
def test_a_fault_is_caught(weir, fault, check, finding):
    if fault == "leaks-on-errors" and b"__asan_init" in PROGRAM.read_bytes():
        pytest.skip("the sanitizer's heap is not the one that is measured")
    report = report_of_failure(weir, install_faulty(weir), fault=fault)
    assert re.search(f"FAIL  {check}: .*({finding})", report), report


def test_a_hang_is_caught_with_the_input_that_caused_it(weir):
    running = weir.start("verify-plugin", install_faulty(weir), env={"FAULT": "hangs"})
    wait_for(lambda: "while decoding the record" in running.stdout, "the first hang")
    assert "it did not return in 10 s" in running.stdout


def test_an_interrupted_check_leaves_nothing_behind(weir):
    scratch = weir.folder / "scratch"
    scratch.mkdir()
    environment = {"FAULT": "hangs", "TMPDIR": str(scratch)}
    running = weir.start("verify-plugin", install_faulty(weir), env=environment)
    wait_for(lambda: "declarations" in running.stdout and list(scratch.iterdir()), "a check")
    running.process.send_signal(signal.SIGINT)
    assert running.process.wait(60) == -signal.SIGINT
    assert list(scratch.iterdir()) == []


def test_a_declared_loss_is_allowed_and_no_other(weir):
    manifest = install_faulty(weir, verify={"faulty": {"lossy": ["NULL"]}})
    weir.succeeds("verify-plugin", manifest, env={"FAULT": "loses-null"})
    assert "FAIL  round trips" in report_of_failure(weir, manifest, fault="drops-a-character")


def test_the_seed_decides_the_input(weir):
    manifest = install_faulty(weir)
    reports = [
        report_of_failure(weir, manifest, "--seed", seed, fault="passes-any-bytes")
        for seed in (1, 1, 2)
    ]
    assert reports[0] == reports[1] != reports[2]


def test_the_manifest_must_claim_just_what_the_library_has(weir):
    assert "that it does not claim" in report_of_failure(weir, install_faulty(weir, KINDS[1:]))
    assert "is there twice" in report_of_failure(weir, install_faulty(weir, [*KINDS, "sink"]))
    manifest = install_faulty(weir)
    whole = json.loads(manifest.read_text())
    whole["factories"].append({"kind": "sink", "identifier": "other"})
    manifest.write_text(json.dumps(whole))
    assert 'lacks the sink factory "other"' in report_of_failure(weir, manifest)


@pytest.mark.parametrize(
    ("name", "finding"), [("entryless", "is not a weir plugin"), ("future", "for ABI version")]
)
def test_a_library_that_cannot_be_used_fails(weir, name, finding):
    assert finding in report_of_failure(weir, weir.install(name, {"x": "sink"}))


def test_a_table_that_it_refuses_fails_with_its_reason(weir):
    report = report_of_failure(weir, install_faulty(weir), "--columns", "n INT")
    assert "it refused: it takes one string" in report


def test_nothing_is_written_to_where_a_flag_points_unless_that_is_allowed(weir):
    mine = weir.write("data/mine", "a line\n")
    command = ["verify-plugin", BUNDLED / "filesystem.json", f"--option=path={mine.parent}"]
    report = weir.succeeds(*command).stdout
    assert ("source filesystem", "reading") in outcomes(report, "ok")
    assert "add --write" in report
    assert list(mine.parent.iterdir()) == [mine]
    assert outcomes(weir.succeeds(*command, "--write").stdout, "skip") == set()


def test_options_are_checked(weir):
    manifest = install_faulty(weir)
    weir.succeeds("verify-plugin", manifest, "--option", "size=2mb")
    assert 'has the option "sise"' in report_of_failure(weir, manifest, "--option", "sise=2mb")
    assert 'cannot be "big"' in report_of_failure(weir, manifest, "--option", "size=big")


@pytest.mark.parametrize(
    ("verify", "message"),
    [
        ({"options": {}}, "must be keyed by the identifiers"),
        ({"faulty": {"optoins": {}}}, 'Did you mean "options"?'),
        ({"faulty": {"options": {"size": 2}}}, "must be an object of strings"),
        ({"faulty": {"lossy": "NULL"}}, "must be a list of strings"),
        ({"faulty": {"files": {"../x": ""}}}, "names without a folder"),
        ({"faulty": {"columns": "n INTT"}}, 'cannot take "n INTT" as columns'),
    ],
)
def test_mistakes_under_verify_are_named(weir, verify, message):
    assert message in weir.fails("verify-plugin", install_faulty(weir, verify=verify))


def test_what_is_no_manifest_is_refused(weir):
    manifest = install_faulty(weir)
    assert "Name the plugin's .json file" in weir.fails("verify-plugin", manifest.parent)
    assert "cannot be read" in weir.fails("verify-plugin", "missing.json")
    assert "takes a plugin's manifest" in weir.fails("verify-plugin")
