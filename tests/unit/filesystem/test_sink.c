/* The sink's side of the checkpoint protocol, on a real folder. */
#include "fixture.h"
#include "sink.h"

#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define STAGES "out/.weir-stage.*"

static const weir_sink *const calls = &file_sink_calls;

static void *open_sink(fixture *test)
{
    weir_plan plan = {0};
    void *sink = NULL;
    assert_int_equal(file_sink_plan(&test->table, &plan, &test->error), WEIR_OK);
    assert_int_equal(plan.delivery, WEIR_DELIVERY_TOKENS);
    assert_int_equal(file_sink_open(plan.state, &(weir_task){0}, &sink, &test->error), WEIR_OK);
    assert_int_equal(calls->staging->begin(sink, "p0", 0, &test->error), WEIR_OK);
    return sink;
}

static void *open_file(fixture *test, void *sink, const char *partition)
{
    weir_value value = weir_bytes(partition, strlen(partition));
    weir_output output = {.partition = &value, .extension = "txt"};
    assert_int_equal(calls->open_stream(sink, &output, 0, &test->error), WEIR_OK);
    return output.stream;
}

static void stage(fixture *test, void *sink, const char *partition, const char *text)
{
    void *stream = open_file(test, sink, partition);
    size_t next = 0;
    assert_int_equal(calls->write_stream(sink, stream, text, strlen(text), &next, 0, &test->error),
                     WEIR_OK);
    assert_int_equal(next, strlen(text));
    assert_int_equal(calls->close_stream(sink, stream, 0, &test->error), WEIR_OK);
}

static char *keep(fixture *test, weir_buffer *buffer)
{
    char *text = weir_copy_text(test->table.arena, weir_buffer_text(buffer), buffer->size);
    weir_buffer_free(buffer);
    return text;
}

static char *prepare(fixture *test, void *sink)
{
    weir_buffer token = weir_buffer_make();
    assert_int_equal(calls->prepare(sink, &token, 0, &test->error), WEIR_OK);
    return keep(test, &token);
}

static void assert_cannot_prepare(fixture *test, void *sink, const char *cause)
{
    weir_buffer token = weir_buffer_make();
    assert_int_equal(calls->prepare(sink, &token, 0, &test->error), WEIR_FATAL);
    assert_int_equal(token.size, 0);
    assert_contains(test->error.message, cause);
}

static void publish(fixture *test, void *sink, const char *token)
{
    assert_int_equal(calls->staging->publish(sink, token, 0, &test->error), WEIR_OK);
}

static void assert_refused(fixture *test, void *sink, const char *token, const char *cause)
{
    assert_int_equal(calls->staging->publish(sink, token, 0, &test->error), WEIR_FATAL);
    assert_contains(test->error.message, cause);
    assert_int_equal(calls->staging->sweep(sink, token, false, 0, &test->error), WEIR_FATAL);
    assert_contains(test->error.message, cause);
}

static const char *list_staged(fixture *test, void *sink, const char *anchor)
{
    weir_buffer tokens = weir_buffer_make();
    assert_int_equal(calls->staging->list_staged(sink, anchor, &tokens, 0, &test->error), WEIR_OK);
    return keep(test, &tokens);
}

static const char *stage_path(fixture *test, const char *token)
{
    return weir_alloc_printf(test->table.arena, "out/.weir-stage.%s", strrchr(token, ':') + 1);
}

static void files_show_only_at_publish_and_only_once(void **state)
{
    fixture *test = *state;
    void *sink = open_sink(test);
    stage(test, sink, "", "a");
    stage(test, sink, "", "b");
    const char *token = prepare(test, sink);
    file_sink_close(sink);
    assert_int_equal(count_paths("out/*") + count_paths(STAGES "/*"), 0);

    sink = open_sink(test); /* as after a crash */
    for (int round = 0; round < 2; round++) {
        publish(test, sink, token);
        assert_string_equal(read_all(test, "out/part-*-[01].txt"), "ab");
        assert_int_equal(count_paths(STAGES), 0);
    }
    file_sink_close(sink);
}

static void a_publish_that_failed_halfway_can_be_finished(void **state)
{
    fixture *test = *state;
    test->table.partition_key_count = 1;
    void *sink = open_sink(test);
    stage(test, sink, "1", "a");
    stage(test, sink, "2", "b");
    const char *token = prepare(test, sink);

    write_text("out/k=2", "in the way");
    assert_int_equal(calls->staging->publish(sink, token, 0, &test->error), WEIR_FATAL);
    assert_contains(test->error.message, "/out/k=2/part-");
    assert_string_equal(read_all(test, "out/*/*"), "a");

    assert_int_equal(remove("out/k=2"), 0);
    publish(test, sink, token);
    assert_string_equal(read_all(test, "out/*/*"), "ab");
    file_sink_close(sink);
}

typedef struct publisher {
    pthread_t thread;
    void *sink;
    const char *token;
    weir_error error;
} publisher;

static void *run_publisher(void *argument)
{
    publisher *self = argument;
    weir_error_init(&self->error);
    return calls->staging->publish(self->sink, self->token, 0, &self->error) == WEIR_OK ? self
                                                                                        : NULL;
}

static void publishers_may_race(void **state)
{
    enum { FILE_COUNT = 40 };
    fixture *test = *state;
    test->table.partition_key_count = 1;
    publisher publishers[] = {
        {.sink = open_sink(test)}, {.sink = open_sink(test)}, {.sink = open_sink(test)}};
    for (int i = 0; i < FILE_COUNT; i++) {
        stage(test, publishers[0].sink, weir_alloc_printf(test->table.arena, "%d", i % 8), "x");
    }
    const char *token = prepare(test, publishers[0].sink);
    for (size_t i = 0; i < WEIR_COUNT_OF(publishers); i++) {
        publishers[i].token = token;
        assert_int_equal(pthread_create(&publishers[i].thread, NULL, run_publisher, &publishers[i]),
                         0);
    }
    for (size_t i = 0; i < WEIR_COUNT_OF(publishers); i++) {
        void *result = NULL;
        assert_int_equal(pthread_join(publishers[i].thread, &result), 0);
        assert_string_equal(publishers[i].error.message, "");
        assert_non_null(result);
        file_sink_close(publishers[i].sink);
    }
    assert_int_equal(strlen(read_all(test, "out/*/*")), FILE_COUNT);
    assert_int_equal(count_paths(STAGES), 0);
}

static void an_idle_checkpoint_has_no_token(void **state)
{
    void *sink = open_sink(*state);
    assert_string_equal(prepare(*state, sink), "");
    assert_int_equal(count_paths(STAGES), 0);
    file_sink_close(sink);
}

static void a_token_of_another_folder_is_refused(void **state)
{
    fixture *test = *state;
    void *sink = open_sink(test);
    stage(test, sink, "", "a");
    const char *token = prepare(test, sink);

    assert_int_equal(rename("out", "unmounted"), 0);
    assert_refused(test, sink, token, "another folder");
    void *stranger = open_sink(test);
    assert_refused(test, stranger, token, "another folder");
    write_text("out/.weir-store-id", "cut");
    assert_refused(test, stranger, token, ".weir-store-id\" is damaged");
    file_sink_close(stranger);
    file_sink_close(sink);
}

static void newer_and_damaged_tokens_are_refused(void **state)
{
    fixture *test = *state;
    weir_arena *arena = test->table.arena;
    void *sink = open_sink(test);
    stage(test, sink, "", "a");
    const char *token = prepare(test, sink);

    assert_refused(test, sink, weir_alloc_printf(arena, "2%s", token + 1), "newer");
    assert_refused(test, sink, weir_alloc_printf(arena, "0%s", token + 1), "damaged");
    assert_refused(test, sink, weir_alloc_printf(arena, "%s/../%s", token, token + 39), "damaged");
    for (size_t size = 0; size < strlen(token); size++) {
        assert_refused(test, sink, weir_copy_text(arena, token, size), "damaged");
    }
    assert_int_equal(count_paths(STAGES), 1);
    file_sink_close(sink);
}

static void abort_and_close_drop_only_what_is_not_prepared(void **state)
{
    fixture *test = *state;
    void *sink = open_sink(test);
    stage(test, sink, "", "prepared ");
    const char *first = prepare(test, sink);
    stage(test, sink, "", "aborted ");
    calls->abort(sink);
    assert_int_equal(count_paths(STAGES), 1);

    stage(test, sink, "", "later");
    publish(test, sink, prepare(test, sink));
    publish(test, sink, first);
    (void)open_file(test, sink, "");
    file_sink_close(sink);
    assert_string_equal(read_all(test, "out/*"), "prepared later");
    assert_int_equal(count_paths(STAGES), 0);
}

static void listing_finds_only_this_table_and_anchor(void **state)
{
    fixture *test = *state;
    test->table.name = "../表 1";
    void *sink = open_sink(test);
    stage(test, sink, "", "swept");
    const char *swept = prepare(test, sink);
    assert_int_equal(calls->staging->begin(sink, "p01", 0, &test->error), WEIR_OK);
    stage(test, sink, "", "kept");
    const char *kept = prepare(test, sink);

    assert_string_equal(list_staged(test, sink, "p0"),
                        weir_alloc_printf(test->table.arena, "%s\n", swept));
    assert_int_equal(calls->staging->sweep(sink, swept, false, 0, &test->error), WEIR_OK);
    assert_int_equal(calls->staging->sweep(sink, swept, false, 0, &test->error), WEIR_OK);
    assert_string_equal(list_staged(test, sink, "p0"), "");

    test->table.name = "../单 1"; /* the same once made safe for a path */
    assert_string_equal(list_staged(test, sink, "p01"), "");
    publish(test, sink, kept);
    assert_string_equal(read_all(test, "out/*"), "kept");
    assert_int_equal(count_paths(STAGES), 0);
    file_sink_close(sink);
}

static void sweep_follows_no_link(void **state)
{
    fixture *test = *state;
    void *sink = open_sink(test);
    stage(test, sink, "", "a");
    const char *token = prepare(test, sink);
    const char *link = weir_alloc_printf(test->table.arena, "%s/link", stage_path(test, token));
    assert_int_equal(mkdir("other", 0700), 0);
    write_text("other/file", "precious");
    assert_int_equal(symlink("../../other", link), 0);

    assert_int_equal(calls->staging->sweep(sink, token, false, 0, &test->error), WEIR_OK);
    assert_int_equal(count_paths(STAGES), 0);
    assert_int_equal(symlink("../other", stage_path(test, token)), 0);
    assert_refused(test, sink, token, "Not a directory");
    assert_string_equal(read_all(test, "other/file"), "precious");
    file_sink_close(sink);
}

static void a_failed_write_names_path_and_cause_and_gets_no_token(void **state)
{
    fixture *test = *state;
    void *sink = open_sink(test);
    void *stream = open_file(test, sink, "");

    struct rlimit usual;
    size_t next = 0;
    assert_true(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    weir_status status = calls->write_stream(sink, stream, "12345678", 8, &next, 0, &test->error);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);

    assert_int_equal(status, WEIR_FATAL);
    assert_contains(test->error.message, test->folder);
    assert_contains(test->error.message, "File too large");
    assert_int_equal(calls->close_stream(sink, stream, 0, &test->error), WEIR_OK);
    assert_cannot_prepare(test, sink, "incomplete");
    file_sink_close(sink);
    assert_int_equal(count_paths("out/*") + count_paths(STAGES), 0);
}

static void a_stage_that_lost_files_gets_no_token(void **state)
{
    fixture *test = *state;
    void *sink = open_sink(test);
    stage(test, sink, "", "lost");
    char *token = weir_alloc_printf(test->table.arena, "%s", list_staged(test, sink, "p0"));
    token[strcspn(token, "\n")] = '\0';
    assert_int_equal(calls->staging->sweep(sink, token, false, 0, &test->error), WEIR_OK);
    stage(test, sink, "", "written");
    assert_cannot_prepare(test, sink, "were removed");
    file_sink_close(sink);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXTURE_TEST(files_show_only_at_publish_and_only_once),
        FIXTURE_TEST(a_publish_that_failed_halfway_can_be_finished),
        FIXTURE_TEST(publishers_may_race),
        FIXTURE_TEST(an_idle_checkpoint_has_no_token),
        FIXTURE_TEST(a_token_of_another_folder_is_refused),
        FIXTURE_TEST(newer_and_damaged_tokens_are_refused),
        FIXTURE_TEST(abort_and_close_drop_only_what_is_not_prepared),
        FIXTURE_TEST(listing_finds_only_this_table_and_anchor),
        FIXTURE_TEST(sweep_follows_no_link),
        FIXTURE_TEST(a_failed_write_names_path_and_cause_and_gets_no_token),
        FIXTURE_TEST(a_stage_that_lost_files_gets_no_token),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
