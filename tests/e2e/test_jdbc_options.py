"""What the jdbc sink says before it runs. No database is involved."""

import pytest
from jdbc_jobs import COLUMNS, COPY_ALL, KEYED, ONE_ROW, file_source
from kafka_jobs import table
from postgres import jdbc_table

URL = "jdbc:postgresql://127.0.0.1:1/shop"


def check_error(weir, sql):
    weir.write("job.sql", sql)
    return weir.fails("check", "job.sql")


def test_pasted_options_pass_the_check_without_a_database(weir):
    options = {
        "url": "jdbc:postgresql://127.0.0.1:1,[::1]:1/shop?reWriteBatchedInserts=true&ssl",
        "driver": "org.postgresql.Driver",
        "connection.max-retry-timeout": "60s",
        "sink.buffer-flush.max-rows": 100,
        "sink.buffer-flush.interval": "1s",
        "sink.max-retries": 3,
        "sink.parallelism": 2,
        "scan.fetch-size": 10,
        "lookup.cache": "PARTIAL",
    }
    weir.write("job.sql", jdbc_table(KEYED, options) + ONE_ROW)
    notices = weir.succeeds("check", "job.sql").stderr
    for ignored in ["reWriteBatchedInserts", "scan.fetch-size", "lookup.cache"]:
        assert f'"{ignored}"' in notices


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"url": "jdbc:mysql://127.0.0.1:1/shop"}, '"mysql" database: only PostgreSQL'),
        ({"url": "postgres://127.0.0.1:1/shop"}, "not a JDBC URL"),
        ({"url": "jdbc:postgresql://127.0.0.1:99999/shop"}, "a port is not a number"),
        ({"url": "jdbc:postgresql://[::1/shop"}, "in brackets is malformed"),
        ({"url": f"{URL}?sslMode=require"}, 'Did you mean "sslmode"'),
        ({"url": f"{URL}?sslmode=on"}, "verify-ca, verify-full"),
        ({"url": f"{URL}?targetServerType=secondary"}, '"targetServerType" cannot have'),
        ({"url": f"{URL}?connectTimeout=1s"}, "whole number of seconds"),
        ({"url": f"{URL}?user=%0"}, "malformed % escape"),
        ({"driver": "com.mysql.cj.jdbc.Driver"}, "only PostgreSQL's driver"),
        ({"compatible-mode": "mysql"}, "no compatible modes"),
        ({"username": "me"}, "must be given together"),
        ({"sink.max-retries": -1}, 'option "sink.max-retries": it cannot be negative'),
        ({"sink.buffer-flush.max-rows": -1}, "cannot be negative"),
        ({"table-name": "shop..orders"}, "is not a table's name"),
        ({"table-name": '"orders'}, "is not a table's name"),
    ],
)
def test_a_wrong_option_is_named(weir, options, said):
    assert said in check_error(weir, jdbc_table(COLUMNS, {"url": URL} | options) + ONE_ROW)


@pytest.mark.parametrize(
    ("url", "slip"),
    [
        (f"{URL}?password=hunter22&sslmode=on", ""),
        (f"{URL}?user=me&sslpassword=hunter22", "' 'oops"),
        (f"{URL}?password=hunter22%", ""),
        ("jdbc:postgresql://me:hunter22@127.0.0.1:1/shop", ""),
        ("jdbc:sqlserver://127.0.0.1:1;password=hunter22;user=me", ""),
    ],
)
def test_a_password_in_the_url_is_not_shown(weir, url, slip):
    said = check_error(weir, jdbc_table(COLUMNS, {"url": url + slip}) + ONE_ROW)
    assert "********" in said
    assert "hunter22" not in said


def test_a_short_password_in_the_url_is_not_shown(weir):
    said = check_error(
        weir, jdbc_table(COLUMNS, {"url": f"{URL}?password=x7&sslmode=on"}) + ONE_ROW
    )
    assert "password=**&" in said
    assert "x7" not in said


def test_it_is_not_a_source(weir):
    said = check_error(weir, jdbc_table(COLUMNS, {"url": URL}) + "SELECT * FROM sink;")
    assert 'connector "jdbc" cannot read' in said


def test_a_type_without_a_mapping_is_refused(weir):
    sink = jdbc_table("tags MAP<STRING, INT>", {"url": URL})
    said = check_error(weir, sink + "INSERT INTO sink SELECT MAP['a', 1];")
    assert 'column "tags": cannot write type MAP<STRING, INT>' in said


def test_changes_need_a_primary_key(weir):
    source = file_source(weir, [], form="debezium-json")
    said = check_error(weir, source + jdbc_table(COLUMNS, {"url": URL}) + COPY_ALL)
    assert "cannot take updates and deletes without a primary key" in said


def test_upserts_cannot_get_another_key(weir):
    formats = {"format": None, "key.format": "json", "value.format": "json"}
    source = table("source", "127.0.0.1:1", "t", {"connector": "upsert-kafka"} | formats, KEYED)
    sink = jdbc_table(f"{COLUMNS}, PRIMARY KEY (name) NOT ENFORCED", {"url": URL})
    said = check_error(weir, source + sink + COPY_ALL)
    assert 'a sink\'s key cannot depend on column "name"' in said
