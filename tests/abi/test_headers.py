"""Today's headers only add to the frozen ones, and the guard would tell if they did more."""

import re

import pytest
from frozen import FROZEN, copy_of, grow_every_sized_struct
from guard import breaches
from surface import describe

SDK = FROZEN.parents[2] / "sdk"

# An edit is a header, a text in it, and what replaces that.
ADDITIONS = [
    ("host.h", "} weir_host;", "void (*later)(const struct weir_later *); } weir_host;"),
    (
        "host.h",
        "typedef struct weir_host {",
        "struct weir_later { int n; };\ntypedef struct weir_host {",
    ),
    ("memory.h", "} weir_buffer;", "_Alignas(8) bool later; } weir_buffer;"),
    ("type.h", "} weir_type_id;", "WEIR_TYPE_LATER } weir_type_id;"),
    ("error.h", "WEIR_END_DECLS", "void weir_error_later(weir_error *error);\nWEIR_END_DECLS"),
    ("base.h", "#define WEIR_ABI 1", "#define WEIR_ABI 1\n#define WEIR_LATER 2"),
    ("batch.h", "WEIR_ALL_ROW_KINDS = 15", "WEIR_FIRST = 1, WEIR_ALL_ROW_KINDS = 15"),
]
GROWN_TASK = ("factory.h", "} weir_task;", "void *later; } weir_task;")
GROWN_BUFFER = ("memory.h", "} weir_buffer;", "void *later; } weir_buffer;")
GROWN_ERROR = ("error.h", "} weir_error;", "void *more; } weir_error;")

# Each has what its report must name, and then its edits.
BREACHES = {
    "member in tail padding": (
        "later",
        ("memory.h", "} weir_buffer;", "bool later; } weir_buffer;"),
    ),
    "member in tail padding, and one past it": (
        "hidden",
        ("memory.h", "bool failed;", "bool failed, hidden;"),
        GROWN_BUFFER,
    ),
    "member inserted": ("later", ("factory.h", "void **shared;", "void *later; void **shared;")),
    "member inserted in a hole": ("later", ("type.h", "bool nullable;", "bool nullable, later;")),
    "last member removed": ("extension", ("format.h", "const char *extension;", "")),
    "members reordered": (
        "weir_backlog",
        ("source.h", "records_left;\n    int64_t bytes_left;", "bytes_left, records_left;"),
    ),
    "member renamed in a struct that grows": (
        "number",
        ("factory.h", "uint32_t index;", "uint32_t number;"),
        GROWN_TASK,
    ),
    "member retyped in a struct that grows": (
        "weir_task",
        ("factory.h", "uint32_t index;", "int32_t index;"),
        GROWN_TASK,
    ),
    "pointer retyped": ("splits", ("batch.h", "uint32_t *splits;", "uint64_t *splits;")),
    "callback's parameter retyped": (
        "advance",
        ("source.h", "void *source, size_t count", "void *source, int count"),
    ),
    "callback's result retyped": (
        "keep_alive",
        ("source.h", "void (*keep_alive)", "bool (*keep_alive)"),
    ),
    "callback takes another struct": (
        "commit_partitions",
        ("checkpoint.h", "const weir_progress *progress", "const weir_commit *progress"),
    ),
    "value grown": ("weir_value", ("value.h", "} weir_value;", "int64_t later; } weir_value;")),
    "value's union retyped": ("real", ("value.h", "double real;", "float real;")),
    "helper's struct grown": (
        "weir_date",
        ("util/calendar.h", "} weir_date;", "int64_t era; } weir_date;"),
    ),
    "helper's struct changed around one that grows": (
        "later",
        ("util/errand.h", "} weir_errand;", "int later; } weir_errand;"),
        GROWN_ERROR,
    ),
    "enum value inserted": (
        "WEIR_LOG_",
        ("host.h", "WEIR_LOG_INFO,", "WEIR_LOG_NOTICE, WEIR_LOG_INFO,"),
    ),
    "last enum value renumbered": (
        "WEIR_DELETE",
        ("batch.h", "WEIR_DELETE = 8", "WEIR_DELETE = 16"),
    ),
    "last enum value removed": ("WEIR_LOST", ("checkpoint.h", "    WEIR_LOST,", "")),
    "unnamed enum's value changed": (
        "WEIR_ARENA_ALIGNMENT",
        ("memory.h", "ALIGNMENT = 16", "ALIGNMENT = 8"),
    ),
    "function changed": (
        "weir_time_left",
        ("util/clock.h", "int weir_time_left", "long weir_time_left"),
    ),
    "inline function changed": ("weir_boolean", ("value.h", "(bool truth)", "(int truth)")),
    "function removed": ("weir_now", ("util/clock.h", "weir_deadline weir_now(void);", "")),
    "NULL's mark changed": ("WEIR_NULL_MARK", ("value.h", "MARK INT64_MIN", "MARK INT64_MAX")),
    "unset's mark changed": ("WEIR_UNSET", ("option.h", "UNSET INT64_MIN", "UNSET (-1)")),
    "ABI's number changed": ("WEIR_ABI", ("base.h", "WEIR_ABI 1", "WEIR_ABI 2")),
    "macro removed": ("WEIR_MAX_LENGTH", ("type.h", "#define WEIR_MAX_LENGTH INT32_MAX", "")),
}


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    return describe(FROZEN / "include", tmp_path_factory.mktemp("frozen"))


@pytest.fixture
def report_on(frozen, tmp_path):
    return lambda include: "\n".join(breaches(frozen, describe(include, tmp_path), tmp_path))


@pytest.fixture
def include(tmp_path):
    return copy_of(FROZEN / "include", tmp_path)


def apply(edits, include):
    for name, old, new in edits:
        header = include / "weir" / name
        assert header.read_text().count(old) == 1, (name, old)
        header.write_text(header.read_text().replace(old, new))


def test_todays_headers_only_add_to_the_frozen_ones(report_on):
    if report := report_on(SDK / "include"):
        advice = (
            "Undo it, and add what you need instead: tests/abi/README.md says what may be added."
        )
        pytest.fail(f"sdk/include breaks ABI 1. {advice}\n\n{report}", pytrace=False)


def test_abidiff_is_shown_every_name_and_enum_value(frozen):
    text = "".join(header.read_text() for header in FROZEN.glob("include/**/*.h"))
    code = re.sub(r"/\*.*?\*/", "", text, flags=re.DOTALL)
    declared = set(re.findall(r"\b(?:weir|WEIR)_\w+", code)) - set(frozen.macros)
    described = {
        re.sub("^probe_", "", element.get("name"))
        for tag in ["var-decl", "enumerator"]
        for element in frozen.corpus.iter(tag)
    }
    assert {"weir_errand", "weir_alloc", "WEIR_FORMAT_MAX", "WEIR_PARSED"} <= declared <= described


def test_additions_pass(report_on, include):
    apply(ADDITIONS, include)
    (include / "weir/later.h").write_text("typedef struct weir_new { int n; } weir_new;\n")
    assert report_on(include) == ""


def test_every_sized_struct_may_grow(report_on, include):
    headers = "".join(header.read_text() for header in include.rglob("*.h"))
    assert grow_every_sized_struct(include) == headers.count("size_t struct_size;")
    assert report_on(include) == ""


@pytest.mark.parametrize("breach", BREACHES)
def test_a_breach_fails(report_on, include, breach):
    named, *edits = BREACHES[breach]
    apply(edits, include)
    assert named in report_on(include)


def test_a_removed_header_fails(report_on, include):
    (include / "weir/util/zone.h").rename(include / "weir/util/columns.h")
    assert report_on(include) == "header weir/util/zone.h is removed"
