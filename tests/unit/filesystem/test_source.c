/* What the source does that a whole job cannot show on cue. */
#include "fixture.h"
#include "source.h"

#include <stdio.h>
#include <sys/stat.h>
#include <utime.h>
#include <weir/util/clock.h>

static const weir_source *const calls = &file_source_calls;

static void *plan_source(fixture *test, const char *path)
{
    weir_plan plan = {0};
    test->config.path = path;
    assert_int_equal(file_source_plan(&test->table, &plan, &test->error), WEIR_OK);
    return plan.state;
}

static void *open_task(fixture *test, void *plan, uint32_t index)
{
    void *source = NULL;
    weir_task task = {.index = index};
    assert_int_equal(file_source_open(plan, &task, &source, &test->error), WEIR_OK);
    return source;
}

static void *open_source(fixture *test, void *plan)
{
    return open_task(test, plan, 0);
}

static void assert_backlog(void *source, int64_t read, int64_t left, bool is_bounded)
{
    weir_backlog backlog = {sizeof backlog, WEIR_UNSET, WEIR_UNSET, WEIR_UNSET};
    calls->measure_backlog(source, &backlog);
    assert_int_equal(backlog.bytes_read, read);
    assert_int_equal(backlog.bytes_left, left);
    assert_int_equal(backlog.is_bounded, is_bounded);
}

static weir_stream next_stream(fixture *test, void *source, weir_status expected)
{
    weir_stream stream = {.size = -1};
    assert_int_equal(calls->next_stream(source, &stream, 0, &test->error), expected);
    return stream;
}

static void tasks_agree_on_a_folder_that_changes(void **state)
{
    fixture *test = *state;
    write_text("b", "");
    write_text("c", "");
    write_text("d", "");
    void *plan = plan_source(test, ".");
    void *first = open_source(test, plan);
    write_text("a", "");
    void *second = open_source(test, plan);

    assert_string_equal(strrchr(next_stream(test, second, WEIR_OK).name, '/'), "/b");
    assert_string_equal(strrchr(next_stream(test, first, WEIR_OK).name, '/'), "/c");
    assert_int_equal(remove("d"), 0);
    next_stream(test, first, WEIR_FATAL);
    assert_contains(test->error.message, "/d\": No such file");
    next_stream(test, second, WEIR_END);

    file_source_close(first);
    file_source_close(second);
    file_source_release(plan);
}

static void read_at_is_exact_and_does_not_move_read(void **state)
{
    fixture *test = *state;
    write_text("file", "0123456789");
    void *plan = plan_source(test, "file");
    void *source = open_source(test, plan);
    assert_int_equal(next_stream(test, source, WEIR_OK).size, 10);

    char bytes[16];
    size_t size = 0;
    assert_int_equal(calls->read_at(source, 6, bytes, 4, 0, &test->error), WEIR_OK);
    assert_memory_equal(bytes, "6789", 4);
    assert_int_equal(calls->read_at(source, 7, bytes, 4, 0, &test->error), WEIR_FATAL);
    assert_contains(test->error.message, "ends before 4 bytes at offset 7");
    assert_int_equal(calls->read(source, bytes, sizeof bytes, &size, 0, &test->error), WEIR_OK);
    assert_int_equal(size, 10);
    assert_int_equal(calls->read(source, bytes, sizeof bytes, &size, 0, &test->error), WEIR_END);

    file_source_close(source);
    file_source_release(plan);
}

static void a_fifo_ends_only_after_its_writer(void **state)
{
    fixture *test = *state;
    assert_int_equal(mkfifo("fifo", 0600), 0);
    void *plan = plan_source(test, "fifo");
    void *source = open_source(test, plan);
    assert_int_equal(next_stream(test, source, WEIR_OK).size, -1);
    assert_backlog(source, WEIR_UNSET, WEIR_UNSET, false);

    char bytes[16];
    size_t size = 0;
    assert_int_equal(calls->read(source, bytes, sizeof bytes, &size, 0, &test->error), WEIR_AGAIN);
    write_text("fifo", "abc");
    assert_int_equal(calls->read_at(source, 0, bytes, 1, 0, &test->error), WEIR_FATAL);
    assert_contains(test->error.message, "pipe");
    assert_int_equal(calls->read(source, bytes, sizeof bytes, &size, 0, &test->error), WEIR_OK);
    assert_int_equal(size, 3);
    assert_int_equal(calls->read(source, bytes, sizeof bytes, &size, 0, &test->error), WEIR_END);

    file_source_close(source);
    file_source_release(plan);
}

static void each_byte_is_in_the_backlog_of_one_task(void **state)
{
    fixture *test = *state;
    write_text("a", "0123456789");
    write_text("b", "01234");
    void *plan = plan_source(test, ".");
    void *first = open_task(test, plan, 0);
    void *second = open_task(test, plan, 1);
    assert_backlog(first, 0, 15, true);
    assert_backlog(second, 0, 0, true);

    char bytes[16];
    size_t size = 0;
    next_stream(test, second, WEIR_OK);
    assert_int_equal(calls->read(second, bytes, 3, &size, 0, &test->error), WEIR_OK);
    assert_backlog(first, 0, 5, true);
    assert_backlog(second, 3, 7, true);
    assert_int_equal(calls->read_at(second, 6, bytes, 4, 0, &test->error), WEIR_OK);
    assert_backlog(second, 7, 3, true);
    assert_int_equal(calls->read_at(second, 0, bytes, 10, 0, &test->error), WEIR_OK);
    assert_backlog(second, 10, 0, true);

    next_stream(test, first, WEIR_OK);
    next_stream(test, first, WEIR_END); /* as when a checkpoint covers the file */
    assert_backlog(first, 5, 0, true);

    file_source_close(first);
    file_source_close(second);
    file_source_release(plan);
}

static void a_watched_folder_has_no_bound(void **state)
{
    fixture *test = *state;
    test->config.monitor_interval_ms = 1000;
    void *plan = plan_source(test, ".");
    void *source = open_source(test, plan);
    assert_backlog(source, 0, 0, false);
    file_source_close(source);
    file_source_release(plan);
}

static void a_file_that_is_too_new_to_take_is_in_the_backlog_once(void **state)
{
    fixture *test = *state;
    test->config.monitor_interval_ms = 1;
    write_text("a", "0123456789");
    void *plan = plan_source(test, ".");
    void *source = open_source(test, plan);
    assert_backlog(source, 0, 10, false);

    assert_int_equal(utime("a", &(struct utimbuf){0}), 0);
    weir_sleep_until(weir_now() + 2); /* the next look is due */
    next_stream(test, source, WEIR_OK);
    assert_backlog(source, 0, 10, false);
    file_source_close(source);
    file_source_release(plan);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(tasks_agree_on_a_folder_that_changes),
        FIXTURE_TEST(read_at_is_exact_and_does_not_move_read),
        FIXTURE_TEST(a_fifo_ends_only_after_its_writer),
        FIXTURE_TEST(each_byte_is_in_the_backlog_of_one_task),
        FIXTURE_TEST(a_watched_folder_has_no_bound),
        FIXTURE_TEST(a_file_that_is_too_new_to_take_is_in_the_backlog_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
