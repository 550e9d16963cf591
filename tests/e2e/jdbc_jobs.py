"""SQL and input for the jdbc tests."""

import json

COLUMNS = "id INT, name STRING"
KEYED = f"{COLUMNS}, PRIMARY KEY (id) NOT ENFORCED"
ONE_ROW = "INSERT INTO sink VALUES (1, 'a');\n"
COPY_ALL = "INSERT INTO sink SELECT * FROM source;\n"
SHOW_ERRORS = (
    "CREATE TABLE shown (error STRING) WITH ('connector' = 'print');\n"
    "INSERT INTO shown SELECT `error` FROM sys.errors;\n"
)


def file_source(weir, records, columns=COLUMNS, form="json"):
    weir.write("input.json", "".join(json.dumps(record) + "\n" for record in records))
    options = f"'connector' = 'filesystem', 'path' = 'input.json', 'format' = '{form}'"
    return f"CREATE TABLE source ({columns}) WITH ({options});\n"


def named(pairs):
    return [{"id": key, "name": name} for key, name in pairs]


def change(before, after):
    """Debezium's event for a row that was and is (id, name), or None."""
    rows = [row and named([row])[0] for row in (before, after)]
    operation = "u" if before and after else "c" if after else "d"
    return {"before": rows[0], "after": rows[1], "op": operation}
