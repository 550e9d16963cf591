"""Third-party functions: the example, faulty declarations, and how often a call is made."""

import json
import shutil

import pytest
from harness import BUILD, ROOT, wait_for
from installing import run

EXAMPLE = ROOT / "contrib" / "examples" / "table-function"
SAMPLE = (EXAMPLE / "sample.log").read_text()
FAILED_REQUESTS = [
    "+I[2024-10-10T11:55:41Z, 198.51.100.23, /old/page, 404, 153]",
    "+I[2024-10-10T11:56:02Z, 2001:db8::5, /pay, 503, null]",
]
GOOD_LINE = '192.0.2.7 - - [10/Oct/2024:13:55:36 +0200] "GET / HTTP/1.1" 200 1'


@pytest.fixture(scope="module")
def plugin_path(tmp_path_factory):
    """The example, built by its own Makefile in a place that has nothing of weir but the SDK."""
    folder = tmp_path_factory.mktemp("third-party") / "plugin"
    shutil.copytree(EXAMPLE, folder, ignore=shutil.ignore_patterns("*.so"))
    settings = [f"PKG_CONFIG_PATH={BUILD}/lib/pkgconfig", "CFLAGS=-O1 -Wall -Wextra -Werror"]
    run("make", "-C", folder, *settings)
    for path in [folder, *folder.iterdir()]:
        path.chmod(0o755)
    return {"WEIR_PLUGIN_PATH": str(folder)}


def file_job(columns, query):
    return f"""
CREATE TABLE log (line STRING)
WITH ('connector' = 'filesystem', 'path' = 'in.log', 'format' = 'raw');
CREATE TABLE shown ({columns}) WITH ('connector' = 'print');
INSERT INTO shown {query};
"""


@pytest.mark.parametrize("messages", [SAMPLE.splitlines(), [SAMPLE]], ids=["lines", "one-message"])
def test_the_example_turns_raw_messages_into_typed_rows(weir, kafka, plugin_path, messages):
    topic = kafka.create_topic()
    kafka.write(topic, messages)
    weir.write("job.sql", (EXAMPLE / "job.sql").read_text().replace("'access-log'", f"'{topic}'"))
    running = weir.start("run", "-D", f"BROKERS={kafka.address}", "job.sql", env=plugin_path)
    wait_for(lambda: running.stdout.count("\n") >= 2 or running.process.poll() is not None, "rows")
    assert running.terminate() == 0, running.stderr
    assert running.stdout.splitlines() == FAILED_REQUESTS


def test_the_readme_shows_what_the_example_prints():
    assert "\n".join(FAILED_REQUESTS) in (EXAMPLE / "README.md").read_text()


def test_every_declared_column_comes_with_its_type(weir, plugin_path):
    weir.write("in.log", SAMPLE)
    job = file_job(
        "a STRING, b TIMESTAMP_LTZ(0), c STRING, d STRING, e INT, f BIGINT",
        "SELECT request.* FROM log, LATERAL TABLE(parse_access_log(line)) AS request",
    )
    assert weir.run_job(job, plugin_path) == [
        "+I[192.0.2.7, 2024-10-10T11:55:36Z, GET, /cart?item=3, 200, 2326]",
        "+I[198.51.100.23, 2024-10-10T11:55:41Z, GET, /old/page?from=mail, 404, 153]",
        "+I[2001:db8::5, 2024-10-10T11:56:02Z, POST, /pay, 503, null]",
    ]


def test_a_left_join_keeps_the_line_that_gives_no_row(weir, plugin_path):
    weir.write("in.log", f"# caf\xe9\n{GOOD_LINE}\n")
    job = file_job(
        "line STRING, page STRING, status INT",
        "SELECT line, url_path(url), status FROM log\n"
        "LEFT JOIN LATERAL TABLE(parse_access_log(line)) ON TRUE",
    )
    rows = weir.run_job(job, plugin_path)
    assert rows == ["+I[# caf\xe9, null, null]", f"+I[{GOOD_LINE}, /, 200]"]


@pytest.mark.parametrize(
    "bad_line",
    [
        "not a request",
        GOOD_LINE.replace("Oct", "Okt"),
        GOOD_LINE.replace("+0200", "+0200" + " " * 40),
        GOOD_LINE.replace(" 200 ", " 4294967496 "),
        GOOD_LINE.removesuffix(" 1"),
    ],
    ids=["prose", "month", "long-time", "status", "cut"],
)
def test_a_bad_line_is_a_bad_record(weir, plugin_path, bad_line):
    weir.write("in.log", f"{GOOD_LINE}\n{bad_line}\n{GOOD_LINE}\n")
    job = file_job("status INT", "SELECT status FROM log, LATERAL TABLE(parse_access_log(line))")
    running = weir.start("run", weir.write("job.sql", job), env=plugin_path)
    assert running.wait() != 0
    assert running.stdout == "+I[200]\n"
    for part in [bad_line[:13], "is not in the Common Log Format", "in.log", "line 2"]:
        assert part in running.stderr


ROWS = 5
NUMBERS = """
CREATE TABLE numbers (n INT)
WITH ('connector' = 'filesystem', 'path' = 'in.json', 'format' = 'json');
CREATE TABLE shown (a INT, b INT) WITH ('connector' = 'print');
"""


@pytest.fixture
def installed(weir):
    """Deploys plugins/functions.c, and gives the environment in which weir finds it."""
    names = ["tally", "volatile_tally", "untyped", "misspelt", "older"]
    manifest = weir.install("functions", dict.fromkeys(names, "function"))
    weir.write("in.json", "".join(f'{{"n": {n}}}\n' for n in range(1, ROWS + 1)))
    return {"WEIR_PLUGIN_PATH": str(manifest.parent)}


@pytest.fixture
def rows_of(weir, installed):
    """Runs statements over the numbers. Each tally() in its rows is the number of that call."""
    return lambda sql: [json.loads(row[2:]) for row in weir.run_job(NUMBERS + sql, installed)]


def test_a_type_is_read_no_further_than_its_size(rows_of):
    assert rows_of("INSERT INTO shown SELECT n, older(n) FROM numbers WHERE n = 1;") == [[1, 1]]


def refusal_of(weir, installed, function):
    query = f"INSERT INTO shown SELECT n, n FROM numbers,\nLATERAL TABLE({function}(n));"
    return weir.fails("check", weir.write("job.sql", NUMBERS + query), env=installed)


def test_a_table_function_without_a_type_is_refused_with_what_to_declare(weir, installed):
    error = refusal_of(weir, installed, "untyped")
    assert "job.sql:6:15" in error
    assert "function untyped declares no type for its rows" in error
    assert "-> ROW<name TYPE, ...>" in error


def test_a_faulty_signature_is_blamed_on_the_plugin(weir, installed):
    error = refusal_of(weir, installed, "misspelt")
    assert "job.sql:6:15" in error
    assert "function misspelt has a faulty signature" in error
    assert "(n INT) -> ROW<word STRNG>" in error
    assert "a fault in the plugin" in error


def test_a_repeated_expression_is_computed_once_for_each_row(rows_of):
    rows = rows_of("INSERT INTO shown SELECT tally(n), -tally(n) FROM numbers WHERE tally(n) > 0;")
    assert rows == [[call, -call] for call in range(1, ROWS + 1)]


def test_a_shared_view_is_computed_once_for_each_row(rows_of):
    rows = rows_of(
        "CREATE VIEW counted AS SELECT tally(n) AS made FROM numbers;\n"
        "INSERT INTO shown SELECT 1, made FROM counted;\n"
        "INSERT INTO shown SELECT 2, made FROM counted WHERE made > 0;"
    )
    assert sorted(rows) == [[insert, call] for insert in (1, 2) for call in range(1, ROWS + 1)]


def test_a_constant_call_is_computed_once_in_all(rows_of):
    rows = rows_of("INSERT INTO shown SELECT tally(1 + 1), tally(n) FROM numbers;")
    assert rows == [[1, 1 + n] for n in range(1, ROWS + 1)]


def test_a_branch_is_computed_only_for_its_rows(rows_of):
    rows = rows_of(
        "INSERT INTO shown SELECT n, CASE WHEN n % 2 = 0 THEN tally(n) END FROM numbers;"
    )
    assert rows == [[1, None], [2, 1], [3, None], [4, 2], [5, None]]


def test_no_call_of_a_volatile_function_is_saved(rows_of):
    rows = rows_of("INSERT INTO shown SELECT volatile_tally(0), volatile_tally(0) FROM numbers;")
    assert sorted(call for row in rows for call in row) == list(range(1, 2 * ROWS + 1))
