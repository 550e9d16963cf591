"""A new user's first steps, with nothing but an installed weir."""

from harness import visible_files, wait_for
from installing import deploy, run, scaffold_format, use_program_in
from kafka_jobs import EARLIEST, table
from test_kafka_main_job import MainJob, assert_each_order_is_right, order

COUNT = 200
NEW_JOB = """
SET 'execution.checkpointing.interval' = '100 ms';
CREATE TABLE listed (id BIGINT, customer STRING)
WITH ('connector' = 'filesystem', 'path' = '../listed', 'format' = 'mine');
INSERT INTO listed SELECT * FROM orders;
"""


def lines_in(folder):
    return [line for file in visible_files(folder) for line in file.read_text().splitlines()]


def try_as_a_new_user(prefix, weir, kafka, monkeypatch):
    """Runs the main job, and then adds a scaffolded format and its job to the same daemon."""
    use_program_in(prefix, monkeypatch)
    main = MainJob(weir, kafka, prefix / "share/doc/weir/contrib/examples/kafka-protobuf-to-json")
    main.produce(range(COUNT))
    daemon = main.start()
    wait_for(lambda: main.committed() == COUNT, "the main job's checkpoint")

    plugin = scaffold_format(weir.folder, "mine")
    compiling = run("make", "--dry-run", "--always-make", cwd=plugin)
    assert f"-I{prefix}/" in compiling.replace("\\ ", " ")
    run("make", "test", cwd=plugin)
    deploy(plugin, weir.folder / "jobs")
    orders = table("orders", kafka.address, main.target, EARLIEST, "id BIGINT, customer STRING")
    weir.write(f"jobs/{kafka.name('listing')}.sql", orders + NEW_JOB)
    wait_for(lambda: len(lines_in(weir.folder / "listed")) >= COUNT, "the new job's files")
    assert daemon.terminate() == 0, daemon.stderr

    listed = [f"{number}|{order(number)['customer']}" for number in range(COUNT)]
    assert sorted(lines_in(weir.folder / "listed")) == sorted(listed)
    assert main.in_topic().total() == COUNT
    assert main.in_files() == main.in_topic()
    assert_each_order_is_right(main.in_files(), COUNT)
    assert daemon.stderr.count('" started') == 2, daemon.stderr
