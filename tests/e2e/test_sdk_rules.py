"""The host keeps its side of what the headers say about sources of rows, and about outages."""

import pytest
from harness import wait_for
from test_verify_plugin import install_faulty

READING = """CREATE TABLE numbers (n STRING) WITH ('connector' = 'faulty');
CREATE TABLE shown (n STRING) WITH ('connector' = 'print');
INSERT INTO shown SELECT n FROM numbers;
"""


@pytest.fixture(autouse=True)
def _installed(weir):
    install_faulty(weir)


def numbers_in(running):
    return [int(line[3:-1]) for line in running.stdout.split("\n")[:-1]]


def test_a_stopped_source_resumes_from_its_position_and_not_by_counting_rows(weir):
    weir.write("job.sql", READING)
    last = 0
    for _ in range(2):
        running = weir.start("run", "job.sql", "--state-dir", "state", env={"EXPIRED": str(last)})
        wait_for(lambda running=running: running.stdout, "a row")
        assert running.terminate() == 0, running.stderr
        numbers = numbers_in(running)
        assert numbers[0] == last + 1
        last = numbers[-1]


def test_rows_that_come_with_the_end_count(weir):
    rows = weir.run_job(READING, env={"FAULT": "ends-with-rows"})
    assert rows == ["+I[1]", "+I[2]", "+I[3]"]


def test_rows_that_come_with_a_bad_record_are_not_lost_in_silence(weir):
    job = READING + "INSERT INTO shown SELECT `error` FROM sys.errors;"
    error = weir.job_error(job, env={"FAULT": "bad-record-with-rows"})
    assert "gave rows and a bad record in one call: the last is damaged" in error


def test_an_outage_of_a_staging_sink_is_waited_out(weir):
    weir.write(
        "job.sql",
        """CREATE TABLE numbers (n INT) WITH ('connector' = 'datagen', 'number-of-rows' = '1');
        CREATE TABLE staged (n STRING) WITH ('connector' = 'faulty');
        INSERT INTO staged SELECT CAST(n AS STRING) FROM numbers;""",
    )
    done = weir.succeeds("run", "job.sql", "--state-dir", "state", env={"FAULT": "has-outages"})
    assert "could not begin; trying again" in done.stderr
    assert "could not list; trying again" in done.stderr
    assert done.stderr.count("swept left-over") == 1
    assert (weir.folder / "part-1").read_text() == "rows"


def test_a_result_type_that_lacks_a_name_is_refused(weir):
    error = weir.job_error("SELECT faulty(1);", env={"FAULT": "nameless-field"})
    assert "with every field's name and type" in error
