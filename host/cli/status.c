/* weir status DIR */
#include "cli/cli.h"

#include "base/files.h"
#include "cli/figures.h"
#include "cli/status_table.h"
#include "daemon/status_socket.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weir/private/width.h>
#include <weir/util/clock.h>

enum { WATCH_EVERY_MS = 1000 };

static const char CLEAR_SCREEN[] = "\x1b[H\x1b[J";

static void explain_silence(const char *folder, int reason, problem *trouble)
{
    if (reason == ECONNREFUSED) {
        problem_set(trouble, NOWHERE, "no daemon is running %s", folder);
        problem_hint(trouble,
                     "Start one with \"weir run %s\". If it runs in a container, ask there.",
                     folder);
    } else if (reason == EACCES) {
        problem_set(trouble, NOWHERE, "the daemon of %s answers only its own user and root",
                    folder);
        problem_hint(trouble, "Ask with sudo.");
    } else {
        problem_set(trouble, NOWHERE, "could not ask the daemon of %s: %s", folder,
                    reason == EAGAIN ? "it does not answer" : weir_errno_text(reason).text);
    }
}

/* The jobs of all of the directory's daemons on this machine. NULL if none has answered. */
static json_t *gather(const char *folder, problem *trouble)
{
    json_t *jobs = must(json_array());
    int count = 0;
    for (unsigned number = 0; number < MOST_DAEMONS; number++) {
        json_t *status = status_socket_ask(folder, number);
        if (status && json_array_extend(jobs, json_object_get(status, "jobs")) == 0) {
            count++;
        } else if (errno != ECONNREFUSED) {
            explain_silence(folder, errno, trouble);
        }
        json_decref(status);
    }
    if (count == 0) {
        explain_silence(folder, ECONNREFUSED, trouble);
        json_decref(jobs);
        return NULL;
    }
    return must(json_pack("{si so}", "daemons", count, "jobs", jobs));
}

/* The size of as many whole lines as fit in so many rows of the terminal. */
static size_t size_within(const char *text, size_t rows, size_t width)
{
    size_t size = 0;
    for (const char *end; (end = strchr(text + size, '\n')); size = (size_t)(end - text) + 1) {
        size_t columns = weir_display_width(text + size, (size_t)(end - text) - size);
        size_t needed = columns > width ? (columns + width - 1) / width : 1;
        if (needed > rows) {
            break;
        }
        rows -= needed;
    }
    return size;
}

/* A table that is drawn anew must not scroll its heading away. */
static void print_table(const json_t *status, bool redraws)
{
    weir_arena *pool = pool_create();
    size_t width = terminal_width(STDOUT_FILENO);
    size_t height = terminal_height(STDOUT_FILENO);
    const char *table = status_table(pool, status, width);
    size_t size =
        redraws && width > 0 && height > 1 ? size_within(table, height - 1, width) : strlen(table);
    (void)printf("%.*s%s", (int)size, table, table[size] ? "... more without --watch" : "");
    weir_arena_destroy(pool);
}

/* Returns whether every daemon has answered. main() looks for errors of the output. */
static bool show(const invocation *self)
{
    problem trouble = {0};
    json_t *status = gather(self->target, &trouble);
    bool redraws = self->keeps_watching && !self->as_json && isatty(STDOUT_FILENO);
    (void)fputs(redraws ? CLEAR_SCREEN : "", stdout);
    if (status && self->as_json) {
        size_t layout = self->keeps_watching ? JSON_COMPACT : JSON_INDENT(2);
        (void)json_dumpf(status, stdout, layout | JSON_REAL_PRECISION(12));
        (void)putchar('\n');
    } else if (status) {
        print_table(status, redraws);
        (void)fputs(self->keeps_watching && !redraws ? "\n" : "", stdout);
    }
    json_decref(status);
    (void)fflush(stdout);
    if (trouble.failed) {
        problem_report(&trouble);
    }
    return !trouble.failed;
}

int command_status(invocation *self)
{
    if (!self->target || !path_is_folder(self->target)) {
        return usage_error(
            "\"weir status\" takes the config directory that \"weir run\" was given");
    }
    run_catch_signals(EXIT_SUCCESS);
    bool has_answered = show(self);
    while (self->keeps_watching && !ferror(stdout)) {
        weir_sleep_until(weir_now() + WATCH_EVERY_MS);
        show(self);
    }
    return has_answered ? EXIT_SUCCESS : EXIT_FAILURE;
}
