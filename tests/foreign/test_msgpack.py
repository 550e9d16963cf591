"""The format in Rust, against Python's msgpack. JSON on the other side shows what a row means."""

import base64
import decimal
import json
import random
import struct

import msgpack
import pytest
from harness import visible_files
from msgpack import ExtType, Timestamp, packb

MSGPACK = "'format' = 'msgpack'"
FRAMED = f"{MSGPACK}, 'framing' = 'u32be'"
JSON = "'format' = 'json', 'json.encode.decimal-as-plain-number' = 'true'"
DEAD_LETTERS = f"""
CREATE TABLE dead (error STRING, `value` BYTES)
WITH ('connector' = 'filesystem', 'path' = 'dead', {JSON});
INSERT INTO dead SELECT `error`, `value` FROM sys.errors;
"""

# Each has a type, a value in MessagePack, and the same in JSON.
VALUES = [
    ("BOOLEAN", True, True),
    ("TINYINT", -128, -128),
    ("SMALLINT", 32767, 32767),
    ("INT", -(2**31), -(2**31)),
    ("BIGINT", 2**63 - 1, 2**63 - 1),
    ("DOUBLE", 0.1, 0.1),
    ("DECIMAL(38, 0)", "9" * 38, int("9" * 38)),
    ("DECIMAL(5, 2)", "-0.05", -0.05),
    ("STRING", "", ""),
    ("STRING", "smørbrød 中" * 9000, "smørbrød 中" * 9000),
    ("CHAR(2)", "no", "no"),
    ("BYTES", b"\x00\xff", "AP8="),
    ("DATE", -1, "1969-12-31"),
    ("TIME(0)", 3661 * 10**9, "01:01:01"),
    ("TIMESTAMP(0)", Timestamp(2**32 - 1), "2106-02-07 06:28:15"),
    ("TIMESTAMP(0)", Timestamp(2**32), "2106-02-07 06:28:16"),
    ("TIMESTAMP(9)", Timestamp(2**34 - 1, 999999999), "2514-05-30 01:53:03.999999999"),
    ("TIMESTAMP(0)", Timestamp(2**34), "2514-05-30 01:53:04"),
    ("TIMESTAMP_LTZ(3)", Timestamp(-1, 250000000), "1969-12-31 23:59:59.25Z"),
    ("INTERVAL YEAR TO MONTH", -14, -14),
    ("INTERVAL DAY TO SECOND(3)", 1500, 1500),
    ("ARRAY<INT>", [*range(70000), None], [*range(70000), None]),
    ("ARRAY<ARRAY<INT>>", [[], None, [1]], [[], None, [1]]),
    ("MAP<STRING, DOUBLE>", {"b": 1.5, "a": None}, {"b": 1.5, "a": None}),
    ("MULTISET<STRING>", {"x": 2}, {"x": 2}),
    ("ROW<a ARRAY<ROW<d DATE>>>", {"a": [{"d": 1}]}, {"a": [{"d": "1970-01-02"}]}),
]
COLUMNS = ", ".join(f"c{n} {value[0]}" for n, value in enumerate(VALUES))
NULLS = {f"c{n}": None for n in range(len(VALUES))}
AS_MSGPACK = [{f"c{n}": value[1] for n, value in enumerate(VALUES)}, NULLS]
AS_JSON = [{f"c{n}": value[2] for n, value in enumerate(VALUES)}, NULLS]


def job(columns, source=MSGPACK, sink=MSGPACK):
    return f"""
        CREATE TABLE src ({columns}) WITH ('connector' = 'filesystem', 'path' = 'in', {source});
        CREATE TABLE dst ({columns}) WITH ('connector' = 'filesystem', 'path' = 'out', {sink});
        INSERT INTO dst SELECT * FROM src;"""


def stream(rows):
    return b"".join(map(packb, rows))


def frames(records):
    return b"".join(struct.pack(">I", len(record)) + record for record in records)


def written(weir, folder="out"):
    return b"".join(file.read_bytes() for file in visible_files(weir.folder / folder))


def rows_written(weir):
    unpacker = msgpack.Unpacker(strict_map_key=False)
    unpacker.feed(written(weir))
    return list(unpacker)


def sort_out(weir, columns, data, source=FRAMED, settings=""):
    """The rows that pass, and each refused record with its error."""
    weir.write("in", data)
    weir.run_job(settings + job(columns, source) + DEAD_LETTERS)
    letters = map(json.loads, written(weir, "dead").splitlines())
    return rows_written(weir), [(base64.b64decode(it["value"]), it["error"]) for it in letters]


def test_it_reads_what_python_writes(weir):
    weir.write("in", stream(AS_MSGPACK))
    weir.run_job(job(COLUMNS, sink=JSON))
    assert [json.loads(line) for line in written(weir).splitlines()] == AS_JSON


@pytest.mark.parametrize("sink", [MSGPACK, FRAMED])
def test_it_writes_the_bytes_that_python_writes(weir, sink):
    weir.write("in", "\n".join(map(json.dumps, AS_JSON)))
    weir.run_job(job(COLUMNS, JSON, sink))
    expected = stream(AS_MSGPACK) if sink == MSGPACK else frames(map(packb, AS_MSGPACK))
    assert written(weir) == expected


def test_a_float_is_written_in_four_bytes(weir):
    weir.write("in", stream([{"f": 0.1}]))
    weir.run_job(job("f FLOAT"))
    assert written(weir) == packb({"f": 0.1}, use_single_float=True)


def test_keys_are_matched_by_name_and_values_are_fitted_to_their_type(weir):
    columns = "d DOUBLE, t TIMESTAMP(3), b BYTES, m MAP<INT, INT>, absent INT"
    record = {"m": {2: 1, None: 3}, 7: [{}], "b": "text", "other": ExtType(5, b"x"), "d": 3}
    rows, dead = sort_out(weir, columns, frames([packb(record | {"t": Timestamp(1, 1999999)})]))
    fitted = {"d": 3.0, "t": Timestamp(1, 1000000), "b": b"text", "m": record["m"], "absent": None}
    assert (rows, dead) == ([fitted], [])


def test_decimals_are_rounded_as_python_rounds_them(weir):
    chance = random.Random(1)
    numbers = [0, 999, 1000, -999, 2**64 - 1, 0.125, 1e-300, 1e300, "0E+900", ".5", "5.", "-0.004"]
    numbers += ["999.994", "999.995", "0.005", "5E-3", "5E-4", "+1", "1" * 50]
    numbers += [f"{chance.randint(-(10**6), 10**6)}e{chance.randint(-9, 0)}" for _ in range(300)]
    with decimal.localcontext(prec=1000, rounding=decimal.ROUND_HALF_UP):
        rounded = [round(decimal.Decimal(str(number)), 2) + 0 for number in numbers]

    rows, dead = sort_out(weir, "d DECIMAL(5, 2)", frames(packb({"d": it}) for it in numbers))
    assert [row["d"] for row in rows] == [f"{it:f}" for it in rounded if abs(it) < 1000]
    assert len(dead) == len(numbers) - len(rows) > 0


def test_a_field_that_the_job_does_not_use_is_not_held_to_its_type(weir):
    weir.write("in", stream([{"a": "text", "r": {"b": "text", "c": 1}}]))
    assert weir.run_job(f"""
        CREATE TABLE src (a INT, r ROW<b INT, c INT>)
        WITH ('connector' = 'filesystem', 'path' = 'in', {MSGPACK});
        CREATE TABLE shown (c INT) WITH ('connector' = 'print');
        INSERT INTO shown SELECT r.c FROM src;""") == ["+I[1]"]


def test_each_bad_record_is_a_dead_letter_that_names_its_field(weir):
    columns = """n TINYINT, s STRING, f FLOAT, d DECIMAL(3, 1), t TIMESTAMP(3), clock TIME,
                 items ARRAY<ROW<qty INT>>, m MAP<STRING, INT>"""
    cut = "invalid MessagePack: the record ends inside a value"
    bad = {
        packb({"n": 128}): '"n": expected an integer in the range of TINYINT, but found 128',
        packb({"n": 1.0}): '"n": expected an integer in the range of TINYINT, but found 1.0',
        packb({"f": 1e39}): '"f": expected a number in the range of FLOAT',
        packb({"d": "1,5"}): '"d": expected a number that fits DECIMAL(3, 1), but found "1,5"',
        packb({"d": float("nan")}): '"d": expected a number that fits DECIMAL(3, 1)',
        packb({"clock": -1}): '"clock": expected the nanoseconds of a day',
        packb({"t": ExtType(1, b"1234")}): '"t": expected a valid timestamp extension',
        b"\x81\xa1t\xd7\xff" + b"\xff" * 8: '"t": expected a valid timestamp extension',
        b"\x81\xa1t\xd5\xff12": '"t": expected a valid timestamp extension',
        b"\x81\xa1s\xa1\xff": '"s": expected a string in UTF-8',
        packb({"items": [{"qty": 1}, {"qty": "2"}]}): '"items[2].qty": expected an integer',
        packb({"m": {"k": []}}): 'm["k"]',
        b"\x81\xa1m\x82\xa1k\x01\xd9\x01k\x02": '"m": a map has the same key twice',
        b"\x81\xa1s\xdb\xff\xff\xff\xff": f'"s": {cut}',
        b"\x81\xa5items\xdd\xff\xff\xff\xff": f'"items": {cut}',
        b"\x81\xa1m\xdf\xff\xff\xff\xff": f'"m": {cut}',
        b"\x81\xa1n\xc1": '"n": invalid MessagePack: no value starts with the byte 0xc1',
        b"": cut,
        packb([1]): "expected a map, but found an array",
        packb({}) + b"12": "2 bytes follow the record's map",
    }
    rows, dead = sort_out(weir, columns, frames([packb({"n": 1}), *bad, packb({"n": 2})]))
    assert [row["n"] for row in rows] == [1, 2]
    assert [record for record, _ in dead] == list(bad)
    for record, error in dead:
        assert bad[record] in error


def unpack_leniently(record):
    """A key that names no column may be anything, which is more than a dict can hold."""

    def to_dict(pairs):
        return {key: value for key, value in pairs if not isinstance(key, list | dict)}

    return msgpack.unpackb(
        record, strict_map_key=False, unicode_errors="replace", object_pairs_hook=to_dict
    )


def test_damage_that_python_refuses_is_refused_and_what_passes_is_read_alike(weir):
    whole = packb({"s": "text", "a": [1, -200, 70000], "m": {"k": 1.5}, "t": Timestamp(5, 6)})
    records = [whole[:size] for size in range(len(whole))]
    records += [
        whole[:at] + bytes([byte]) + whole[at + 1 :]
        for at in range(len(whole))
        for byte in range(256)
    ]
    columns = "s STRING, a ARRAY<BIGINT>, m MAP<STRING, DOUBLE>, t TIMESTAMP(9)"
    rows, dead = sort_out(weir, columns, frames(records))
    refused = {record for record, _ in dead}
    assert refused >= set(records[: len(whole)])
    assert whole not in refused

    passed = [record for record in records if record not in refused]
    for record, row in zip(passed, rows, strict=True):
        read = unpack_leniently(record)
        expected = {name: read.get(name) for name in "samt"}
        if doubles := expected["m"]:
            expected["m"] = {key: it if it is None else float(it) for key, it in doubles.items()}
        assert repr(row) == repr(expected), record  # in which NaN equals NaN


@pytest.mark.parametrize("key", ["deep", "unknown"])
@pytest.mark.parametrize("source", [MSGPACK, FRAMED])
def test_nesting_is_limited(weir, key, source):
    def nested(levels):
        return b"\x81" + packb(key) + b"\x91" * (levels - 1) + b"\xc0"

    records = [nested(3), nested(4), nested(10**6)]
    data = frames(records) if source == FRAMED else b"".join(records)
    columns = "deep ARRAY<ARRAY<ARRAY<INT>>>"
    rows, dead = sort_out(weir, columns, data, source, "SET 'weir.max-data-depth' = '3';")
    assert len(rows) == 1
    assert [record for record, _ in dead] == records[1:]
    assert all("nested more than 3 levels deep" in error for _, error in dead)


def test_a_small_record_cannot_ask_for_much_memory(weir):
    weir.write("in", stream([{"a": [{}] * 5000}]))
    wide = ", ".join(f"f{n} INT" for n in range(20))
    error = weir.job_error("SET 'weir.max-record-size' = '1MB';" + job(f"a ARRAY<ROW<{wide}>>"))
    assert "the record's values take too much memory" in error
    assert "weir.max-record-size" in error


def test_a_long_stream_is_read_across_the_hosts_windows(weir):
    rows = [{"n": n, "s": "x" * (3_000_000 if n == 777 else n % 90)} for n in range(30000)]
    weir.write("in", stream(rows))
    weir.run_job(job("n INT, s STRING"))
    assert rows_written(weir) == rows


def test_a_stream_goes_on_after_a_bad_record_and_keeps_its_cut_end(weir):
    bad, cut = packb({"n": "two"}), packb({"n": 70000})[:-1]
    data = packb({"n": 1}) + bad + packb({"n": 3}) + cut
    rows, dead = sort_out(weir, "n INT", data, MSGPACK)
    assert rows == [{"n": 1}, {"n": 3}]
    assert [record for record, _ in dead] == [bad, cut]


def test_a_stream_that_cannot_be_followed_stops_even_a_job_with_dead_letters(weir):
    weir.write("in", packb({"n": 1}) + b"\xc1" + packb({"n": 2}))
    assert "the byte 0xc1" in weir.job_error(job("n INT") + DEAD_LETTERS)


def test_nested_keys_are_refused_at_planning(weir):
    weir.write("job.sql", job("r ROW<m MAP<ARRAY<INT>, INT>>"))
    error = weir.fails("check", "job.sql")
    assert "cannot hold a map whose keys are nested" in error
    assert "r.m" in error
