#include "cli/status_table.h"

#include "base/text.h"
#include "cli/figures.h"

#include <weir/private/width.h>
#include <weir/util/utf8.h>

enum { NARROWEST_ERROR = 30 };

typedef enum { TEXT, COUNT, SECONDS, LAG, PROCESS } cell_kind;

typedef struct {
    const char *heading;
    const char *key;
    cell_kind kind;
} status_column;

static const status_column columns[] = {
    {"JOB", "name", TEXT},
    {"DAEMON", "daemon", PROCESS},
    {"STATE", "state", TEXT},
    {"UPTIME", "uptime_seconds", SECONDS},
    {"RESTARTS", "restarts", COUNT},
    {"IN", "records_in", COUNT},
    {"OUT", "records_out", COUNT},
    {"BAD", "records_bad", COUNT},
    {"RATE/S", "records_per_second", COUNT},
    {"LAG", "lag_records", LAG},
    {"CHECKPOINT", "checkpoint_age_seconds", SECONDS},
};

enum { COLUMN_COUNT = WEIR_COUNT_OF(columns) };

typedef struct {
    const char *cells[COLUMN_COUNT];
    const char *error;
} status_row;

static const char *cell_of(weir_arena *pool, const json_t *job, status_column column)
{
    const json_t *value = json_object_get(job, column.key);
    const json_t *bytes = json_object_get(job, "lag_bytes");
    if (json_is_string(value)) {
        return text_shown(pool, json_string_value(value));
    }
    if (!json_is_number(value)) {
        return column.kind == LAG && json_is_number(bytes)
                   ? pool_printf(pool, "%s", figure_of_bytes(json_number_value(bytes)).text)
                   : "-";
    }
    double number = json_number_value(value);
    if (column.kind == PROCESS) {
        return pool_printf(pool, "%.0f", number);
    }
    figure shown = column.kind == SECONDS ? figure_of_seconds(number) : figure_of_count(number);
    return pool_printf(pool, "%s", shown.text);
}

/* What keeps a job from running comes before a change that it has not taken. */
static const char *error_of(weir_arena *pool, const json_t *job)
{
    const char *rejected = json_string_value(json_object_get(job, "rejected"));
    const char *error = json_string_value(json_object_get(job, "last_error"));
    if (rejected && (!error || json_is_true(json_object_get(job, "healthy")))) {
        return pool_printf(pool, "rejected: %s", text_shown(pool, rejected));
    }
    double age = json_number_value(json_object_get(job, "last_error_age_seconds"));
    return error ? pool_printf(pool, "%s ago: %s", figure_of_seconds(age).text,
                               text_shown(pool, error))
                 : "";
}

static size_t width_of(const char *text)
{
    return weir_display_width(text, strlen(text));
}

static void append_cut(weir_buffer *out, const char *text, size_t room)
{
    size_t size = strlen(text);
    size_t kept = weir_utf8_length(text, size) > room
                      ? weir_utf8_prefix(text, size, room - strlen("..."))
                      : size;
    weir_append(out, text, kept);
    weir_append_text(out, kept < size ? "..." : "");
}

/* An error that has no room beside its job goes below it. */
static void append_row(weir_buffer *out, const status_row *row, const size_t *widths, size_t limit)
{
    size_t used = 0;
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        if (widths[i] > 0) {
            int gap = (int)(widths[i] - width_of(row->cells[i]));
            bool is_text = columns[i].kind == TEXT;
            weir_append_printf(out, "%*s%s%*s", (used > 0 ? 2 : 0) + (is_text ? 0 : gap), "",
                               row->cells[i], is_text ? gap : 0, "");
            used += widths[i] + 2;
        }
    }
    bool has_room = limit == 0 || limit >= used + NARROWEST_ERROR;
    if (*row->error && has_room) {
        weir_append_text(out, "  ");
        append_cut(out, row->error, limit ? limit - used : SIZE_MAX);
    } else if (*row->error && row->cells[0] != columns[0].heading) {
        weir_append_printf(out, "\n  %s", row->error);
    }
    weir_append_byte(out, '\n');
}

const char *status_table(weir_arena *pool, const json_t *status, size_t width)
{
    const json_t *jobs = json_object_get(status, "jobs");
    size_t count = json_array_size(jobs) + 1;
    status_row *rows = pool_alloc(pool, count, sizeof *rows);
    size_t widths[COLUMN_COUNT] = {0};
    bool has_several = json_integer_value(json_object_get(status, "daemons")) > 1;
    for (size_t row = 0; row < count; row++) {
        const json_t *job = row > 0 ? json_array_get(jobs, row - 1) : NULL;
        rows[row].error = job ? error_of(pool, job) : "LAST ERROR";
        for (size_t i = 0; i < COLUMN_COUNT; i++) {
            const char *cell = job ? cell_of(pool, job, columns[i]) : columns[i].heading;
            rows[row].cells[i] = cell;
            if (width_of(cell) > widths[i] && (has_several || columns[i].kind != PROCESS)) {
                widths[i] = width_of(cell);
            }
        }
    }
    weir_buffer out = weir_buffer_make();
    for (size_t row = 0; row < count; row++) {
        append_row(&out, &rows[row], widths, width);
    }
    return pool_take(pool, &out);
}
