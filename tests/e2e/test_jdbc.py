"""The jdbc sink on a real PostgreSQL: values, names, changes, refused rows and logins."""

from urllib.parse import quote

import pytest
from jdbc_jobs import COLUMNS, COPY_ALL, KEYED, ONE_ROW, SHOW_ERRORS, change, file_source, named
from kafka_broker import free_ports
from postgres import PASSWORD, USER

TABLE = "CREATE TABLE t (id int PRIMARY KEY, name varchar(5));"
CONTENTS = "SELECT id, name FROM t ORDER BY id"
both_ways = pytest.mark.parametrize("columns", [COLUMNS, KEYED], ids=["copy", "upsert"])

# The declared type, the value, the database's type, and the text that it then gives.
VALUES = [
    ("BOOLEAN", "TRUE", "boolean", "true"),
    ("TINYINT", "CAST(-128 AS TINYINT)", "smallint", "-128"),
    ("BIGINT", "9223372036854775807", "bigint", "9223372036854775807"),
    ("DECIMAL(20, 10)", "-0.0000000012", "numeric(20, 10)", "-0.0000000012"),
    ("FLOAT", "CAST(0.1 AS FLOAT)", "real", "0.1"),
    ("DOUBLE", "1.5E300", "float8", "1.5e+300"),
    ("DOUBLE", "CAST('-Infinity' AS DOUBLE)", "float8", "-Infinity"),
    ("DOUBLE", "CAST('NaN' AS DOUBLE)", "numeric", "NaN"),
    ("DOUBLE", "3E0", "numeric", "3"),
    ("BYTES", "X'005CFF'", "bytea", r"\x005cff"),
    ("DATE", "DATE '2024-02-29'", "date", "2024-02-29"),
    ("DATE", "DATE '0001-01-01' - INTERVAL '1' DAY", "date", "0001-12-31 BC"),
    ("TIME(3)", "TIME '01:02:03.5'", "time", "01:02:03.5"),
    ("TIMESTAMP(6)", "TIMESTAMP '1969-07-20 20:17:40.25'", "timestamp", "1969-07-20 20:17:40.25"),
    ("TIMESTAMP(3)", "TIMESTAMP '2024-01-01 12:00:00'", "timestamptz", "2024-01-01 15:30:00+00"),
    # The clocks skip the first two of these, and show the third twice.
    ("TIMESTAMP(0)", "TIMESTAMP '2024-03-10 02:30:00'", "timestamptz", "2024-03-10 06:00:00+00"),
    ("TIMESTAMP(0)", "TIMESTAMP '2024-03-10 02:30:00'", "timestamp", "2024-03-10 02:30:00"),
    ("TIMESTAMP(0)", "TIMESTAMP '2024-11-03 01:30:00'", "timestamptz", "2024-11-03 04:00:00+00"),
    ("TIMESTAMP_LTZ(3)", "TO_TIMESTAMP_LTZ(1, 3)", "timestamptz", "1970-01-01 00:00:00.001+00"),
    ("TIMESTAMP_LTZ(3)", "TO_TIMESTAMP_LTZ(0, 3)", "timestamp", "1969-12-31 20:30:00"),
    ("STRING", "'{\"a\":1}'", "jsonb", '{"a": 1}'),
    ("STRING", "CAST(NULL AS STRING)", "text", None),
    ("ARRAY<INT>", "ARRAY[1, CAST(NULL AS INT)]", "int[]", "{1,NULL}"),
    ("ARRAY<ARRAY<INT>>", "ARRAY[ARRAY[1], ARRAY[2]]", "int[]", "{{1},{2}}"),
    ("ARRAY<STRING>", r"""ARRAY['NULL', 'a"\,}', '']""", "text[]", r'{"NULL","a\"\\,}",""}'),
    ("ARRAY<BYTES>", "ARRAY[X'01']", "bytea[]", r'{"\\x01"}'),
]
# Numbers that the server casts, as it does the typed parameters of Flink's driver.
CASTS = [
    ("DECIMAL(10, 2)", "5.00", "int", "5"),
    ("DECIMAL(10, 2)", "-2.50", "smallint", "-3"),
    ("DECIMAL(10, 2)", "1.49", "quantity", "1"),
    ("DOUBLE", "3E0", "int", "3"),
    ("DOUBLE", "2.5E0", "int", "2"),
    ("DOUBLE", "1.7E12", "bigint", "1700000000000"),
    ("DOUBLE", "1E7", "text", "10000000"),
    ("FLOAT", "CAST(1.5 AS FLOAT)", "int", "2"),
    ("FLOAT", "CAST(0.1 AS FLOAT)", "float8", "0.10000000149011612"),
]


@pytest.mark.parametrize("key", ["", ", PRIMARY KEY (c0) NOT ENFORCED"], ids=["append", "upsert"])
@pytest.mark.parametrize("cases", [VALUES, CASTS], ids=["read", "cast"])
def test_every_type_arrives(weir, database, cases, key):
    declared, values, stored, texts = zip(*cases, strict=True)

    def columns(types):
        return ", ".join(f"c{i} {name}" for i, name in enumerate(types))

    database.run(f"CREATE DOMAIN quantity int; CREATE TABLE t ({columns(stored)}, UNIQUE (c0))")
    weir.run_job(
        "SET 'table.local-time-zone' = 'America/St_Johns';\n"
        + database.table(columns(declared) + key)
        + f"INSERT INTO sink SELECT {', '.join(values)};"
    )
    as_text = ", ".join(f"c{i}::text" for i in range(len(cases)))
    assert database.rows(f"SELECT {as_text} FROM t") == [texts]


@both_ways
def test_text_stays_text(weir, database, columns):
    texts = ["", "\\N", "\\.", "a\tb\r\nc\\", "'); DROP TABLE t; --", "$1", "é😀", "x" * 5_000_000]
    rows = list(enumerate([*texts, None]))
    database.run("CREATE TABLE t (id int PRIMARY KEY, name text)")
    weir.run_job(file_source(weir, named(rows)) + database.table(columns) + COPY_ALL)
    assert database.rows(CONTENTS) == rows


@pytest.mark.parametrize("key", ["", ", PRIMARY KEY (userId) NOT ENFORCED"], ids=["copy", "upsert"])
def test_names_fold_unless_quoted_and_stay_names(weir, database, key):
    name = 'shop."My ""T"".x"'
    database.run(
        f"CREATE SCHEMA shop; CREATE TABLE {name}"
        '(userid int PRIMARY KEY, "Kept" int, "order" int, "a""); --" int)'
    )
    columns = 'userId INT, `"Kept"` INT, `order` INT, `a"); --` INT' + key
    sink = database.table(columns, {"table-name": name.replace("shop", "Shop")})
    weir.run_job(sink + "INSERT INTO sink VALUES (1, 2, 3, 4);")
    assert database.rows(f"SELECT * FROM {name}") == [(1, 2, 3, 4)]


def test_changes_apply_in_order_and_an_update_does_not_delete(weir, database):
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, name text, note text);"
        "INSERT INTO t VALUES (1, 'old', 'kept'), (2, 'old', 'gone'), (3, 'old', 'gone')"
    )
    events = [
        change((1, "old"), (1, "a")),
        change((1, "a"), (1, "b")),
        change((2, "old"), None),
        change(None, (2, "back")),
        change((3, "old"), (4, "moved")),
        change(None, (5, "brief")),
        change((5, "brief"), None),
        change((6, "never"), None),
    ]
    source = file_source(weir, events, form="debezium-json")
    weir.run_job(source + database.table(KEYED, {"sink.buffer-flush.max-rows": 3}) + COPY_ALL)
    assert database.rows("SELECT * FROM t ORDER BY id") == [
        (1, "b", "kept"),
        (2, "back", None),
        (4, "moved", None),
    ]


def test_an_unnested_update_deletes_only_the_keys_that_it_drops(weir, database):
    database.run(
        "CREATE TABLE t (id int PRIMARY KEY, name text, note text);"
        "INSERT INTO t SELECT generate_series(1, 3), 'old', 'kept'"
    )
    events = [change(([1, 2, 3], "old"), ([4, 3, 1], "new"))]
    source = file_source(weir, events, "id ARRAY<INT>, name STRING", "debezium-json")
    query = "INSERT INTO sink SELECT n, name FROM source, UNNEST(id) AS u (n);"
    weir.run_job(source + database.table(KEYED) + query)
    assert database.rows("TABLE t ORDER BY id") == [
        (1, "new", "kept"),
        (3, "new", "kept"),
        (4, "new", None),
    ]


def test_a_key_may_be_all_columns_in_any_order(weir, database):
    database.run("CREATE TABLE t (id int, name text, PRIMARY KEY (id, name))")
    events = [change(None, (1, name)) for name in "aab"] + [change((1, "b"), None)]
    sink = database.table(f"{COLUMNS}, PRIMARY KEY (name, id) NOT ENFORCED")
    weir.run_job(file_source(weir, events, form="debezium-json") + sink + COPY_ALL)
    assert database.rows(CONTENTS) == [(1, "a")]


def test_a_key_that_is_cast_finds_its_row(weir, database):
    database.run(TABLE)
    columns = "name STRING, id DECIMAL(20, 2)"
    events = [change(None, (key, "a")) for key in [1, 2, 2**31]] + [change((1, "a"), None)]
    source = file_source(weir, events, columns, "debezium-json")
    sink = database.table(f"{columns}, PRIMARY KEY (id) NOT ENFORCED")
    [letter] = weir.run_job(source + sink + COPY_ALL + SHOW_ERRORS)
    assert "integer out of range" in letter
    assert database.rows(CONTENTS) == [(2, "a")]


@both_ways
@pytest.mark.parametrize("how", ["IDENTITY", "(7) STORED"])
def test_a_generated_column_is_left_to_the_database(weir, database, columns, how):
    database.run(f"CREATE TABLE t (id int PRIMARY KEY, name text, n int GENERATED ALWAYS AS {how})")
    sink = database.table(f"n INT, {columns}")
    said = weir.job_error(sink + "INSERT INTO sink VALUES (9, 1, 'a');")
    assert 'column "n"' in said
    assert "Leave that column out" in said
    weir.run_job(database.table(columns) + ONE_ROW)
    assert database.rows("TABLE t") == [(1, "a", 1 if how == "IDENTITY" else 7)]


def test_appends_use_copy_in_transactions_of_max_rows(weir, database):
    database.run("CREATE TABLE t (id int, name text, how text DEFAULT current_query())")
    source = file_source(weir, named((i, "a") for i in range(10)))
    weir.run_job(source + database.table(COLUMNS, {"sink.buffer-flush.max-rows": 4}) + COPY_ALL)
    sizes = "SELECT left(how, 4), count(*) FROM t GROUP BY xmin::text, how ORDER BY min(id)"
    assert database.rows(sizes) == [("COPY", 4), ("COPY", 4), ("COPY", 2)]


@pytest.mark.parametrize(
    "table",
    [
        "CREATE VIEW t AS TABLE base",
        "CREATE TABLE t (LIKE base);"
        "CREATE RULE r AS ON INSERT TO t DO INSTEAD INSERT INTO base VALUES (NEW.*)",
    ],
    ids=["view", "rule"],
)
def test_appends_go_where_an_insert_would(weir, database, table):
    database.run(f"CREATE TABLE base (id int, name text); {table}")
    weir.run_job(database.table(COLUMNS) + ONE_ROW)
    assert database.rows("TABLE base") == [(1, "a")]


@both_ways
def test_a_refused_row_stops_the_job_after_the_rows_before_it(weir, database, columns):
    database.run(TABLE)
    rows = [(i, "too long" if i == 37 else "a") for i in range(100)]
    said = weir.job_error(file_source(weir, named(rows)) + database.table(columns) + COPY_ALL)
    for part in ["line 38", '"name"', "value too long for type character varying(5)"]:
        assert part in said
    assert database.rows(CONTENTS) == rows[:37]


@both_ways
def test_refused_rows_become_dead_letters_and_the_others_arrive(weir, database, columns):
    database.run(
        """CREATE TABLE t (id int PRIMARY KEY, name varchar(5) NOT NULL CHECK (name <> 'check'),
                           UNIQUE (name) DEFERRABLE INITIALLY DEFERRED);
        CREATE FUNCTION object() RETURNS trigger LANGUAGE plpgsql AS
            $$BEGIN RAISE 'no way' USING ERRCODE = 'U0001'; END$$;
        CREATE TRIGGER o BEFORE INSERT ON t FOR EACH ROW WHEN (NEW.name = 'raise')
            EXECUTE FUNCTION object();"""
    )
    bad = {
        0: (None, "not-null"),
        1: ("check", "check constraint"),
        50: ("2", "unique constraint"),
        51: ("a\0b", "U+0000"),
        511: ("raise", "no way"),
        599: ("too long", "too long"),
    }
    rows = [(i, bad[i][0] if i in bad else str(i)) for i in range(600)]
    source = file_source(weir, named(rows))
    letters = weir.run_job(source + database.table(columns) + COPY_ALL + SHOW_ERRORS)
    for letter, (_, cause) in zip(letters, bad.values(), strict=True):
        assert cause in letter
    assert database.rows(CONTENTS) == [row for row in rows if row[0] not in bad]


def test_a_row_that_a_policy_refuses_is_a_bad_record(weir, database):
    database.run(
        f"{TABLE} ALTER TABLE t ENABLE ROW LEVEL SECURITY; CREATE POLICY p ON t USING (id > 1)"
    )
    source = file_source(weir, named([(1, "a"), (2, "b")]))
    [letter] = weir.run_job(source + database.table(COLUMNS) + COPY_ALL + SHOW_ERRORS)
    assert "row-level security" in letter
    assert database.rows(CONTENTS) == [(2, "b")]


def test_many_refused_rows_cost_linear_work(weir, database):
    """A sequence is not rolled back, so it counts how often the server was given a row."""
    database.run("CREATE TABLE t (id int CHECK (id % 64 < 48), name text, tries serial)")
    source = file_source(weir, named((i, "a") for i in range(512)))
    assert len(weir.run_job(source + database.table(COLUMNS) + COPY_ALL + SHOW_ERRORS)) == 128
    assert database.run("SELECT count(*) FROM t") == "384"
    assert int(database.run("SELECT last_value FROM t_tries_seq")) < 3 * 512


@pytest.mark.parametrize(
    ("setup", "options", "said"),
    [
        ("", {}, ['relation "t" does not exist', "'table-name'"]),
        ("CREATE TABLE t (id int PRIMARY KEY)", {}, ['column "name"', "does not exist"]),
        ("CREATE TABLE t (id int, name text)", {}, ["unique index"]),
        (f"{TABLE} REVOKE UPDATE ON t FROM {USER}", {}, ["permission denied", "UPDATE"]),
        (TABLE, {"password": "not this"}, ["authentication failed", "'password'"]),
        (TABLE, {"password": ""}, ["no password supplied"]),
    ],
    ids=["table", "column", "key", "grant", "password", "no-password"],
)
def test_a_fault_of_the_job_stops_it_even_with_dead_letters(weir, database, setup, options, said):
    database.run(setup)
    source = file_source(weir, named([(1, "a")]))
    error = weir.job_error(source + database.table(KEYED, options) + COPY_ALL + SHOW_ERRORS)
    for part in ['table "sink"', *said]:
        assert part in error


def test_a_missing_database_stops_the_job(weir, database):
    said = weir.job_error(database.table(COLUMNS, {"url": database.url + "x"}) + ONE_ROW)
    assert f'database "{database.name}x" does not exist' in said


def test_the_urls_parameters_reach_the_server(weir, database):
    database.run(
        'CREATE SCHEMA "my shop"; CREATE TABLE "my shop".t (id int, name text,'
        "who text DEFAULT current_user || ', ' || current_setting('application_name'))"
    )
    [closed] = free_ports(1)
    weir.write("ca.crt", database.server.certificates["ca.crt"].read_bytes())
    url = database.url.replace("//", f"//127.0.0.1:{closed},") + (
        f"?user={USER}&password={quote(PASSWORD)}&ssl=true&sslrootcert=ca.crt"
        "&currentSchema=%22my+shop%22&ApplicationName=the+loader&stringtype=unspecified"
    )
    weir.run_job(
        database.table(COLUMNS, {"url": url, "username": None, "password": None}) + ONE_ROW
    )
    assert database.rows('TABLE "my shop".t') == [(1, "a", f"{USER}, the loader")]


def test_ssl_true_checks_the_servers_certificate(weir, database):
    certificates = database.server.certificates
    certificates.authority("stranger")
    url = f"{database.url}?ssl=true&sslrootcert={certificates['stranger.crt']}"
    said = weir.job_error(database.table(COLUMNS, {"url": url}) + ONE_ROW)
    assert "certificate verify failed" in said


def test_a_client_certificate_logs_in_or_its_fault_is_named(weir, database):
    database.run(TABLE)
    made = database.server.certificates
    made.authority("foreign")
    made.issue("certified")
    made.issue("certified-abroad", issuer="foreign")
    made.openssl("pkcs8 -topk8 -in certified.key -outform DER -nocrypt -out java.pk8")
    made.openssl("pkcs8 -topk8 -in certified.key -passout pass:hunter22 -out locked.key")

    def job(certificate, key, more=""):
        made[key].chmod(0o600)
        url = f"{database.url}?sslmode=require&sslcert={made[certificate]}&sslkey={made[key]}{more}"
        return database.table(KEYED, {"url": url, "username": "certified"}) + ONE_ROW

    weir.run_job(job("certified.crt", "java.pk8"))
    weir.run_job(job("certified.crt", "locked.key", "&sslpassword=hunter22"))
    assert database.rows(CONTENTS) == [(1, "a")]

    said = weir.job_error(job("certified.crt", "locked.key"))
    assert "needs sslpassword" in said
    assert "pass phrase" not in said
    assert "sslcert" in weir.job_error(job("missing.crt", "certified.key"))
    assert "sslcert" in weir.job_error(job("certified-abroad.crt", "certified-abroad.key"))
