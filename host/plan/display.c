/*
 * Rows show as they come, so the widths cannot be known beforehand. They are taken from the first
 * rows. When a later row needs more, the columns widen and the heading is printed again: no value
 * is ever cut.
 */
#include "plan/display.h"

#include "expr/cast.h"

#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>
#include <weir/private/width.h>
#include <weir/util/utf8.h>

/* One long value should not stretch its column for good; it overhangs instead. */
enum { WIDEST_COLUMN = 80 };

/* One for the job. The tasks take turns at it. */
typedef struct {
    pthread_mutex_t lock;
    const weir_type *row_type;
    const weir_zone *zone;
    size_t first_column; /* 0 to show each row's kind, else 1 */
    size_t *widths;      /* of the kind, then of each column */
    bool has_heading;
    bool has_run;
    weir_buffer raw;
    weir_buffer cell;
    weir_buffer out;
} display;

static void append_printable(weir_buffer *out, const char *text, size_t size)
{
    for (size_t i = 0; i < size;) {
        uint32_t code_point = 0;
        size_t width = weir_utf8_decode(text + i, size - i, &code_point);
        const char *named = code_point && code_point < ' ' ? strchr("\nn\rr\tt", text[i]) : NULL;
        if (width > 0 && code_point >= ' ' && (code_point < 0x7f || code_point >= 0xa0)) {
            weir_append(out, text + i, width);
            i += width;
        } else if (named) {
            weir_append_printf(out, "\\%c", named[1]);
            i++;
        } else {
            weir_append_printf(out, "\\x%02x", (unsigned char)text[i++]);
        }
    }
}

static void append_value(display *self, const weir_type *type, weir_value value)
{
    if (weir_is_null(value)) {
        weir_append_text(&self->raw, "<NULL>");
    } else if (weir_type_is_binary(type)) {
        weir_append_text(&self->raw, "x'");
        for (size_t i = 0; i < weir_size(value); i++) {
            weir_append_printf(&self->raw, "%02x", (unsigned char)value.bytes[i]);
        }
        weir_append_byte(&self->raw, '\'');
    } else {
        append_value_text(&self->raw, type, value, self->zone);
    }
}

/* Leaves a cell's text in `cell` and returns its width. Without a batch, it is the heading's. */
static size_t render(display *self, const weir_batch *batch, size_t row, size_t column)
{
    self->raw.size = self->cell.size = 0;
    if (column == 0) {
        weir_append_text(&self->raw, batch ? weir_row_kind_text(batch->kinds[row]) : "op");
    } else if (batch) {
        append_value(self, self->row_type->field_types[column - 1], batch->rows[row][column - 1]);
    } else {
        weir_append_text(&self->raw, self->row_type->field_names[column - 1]);
    }
    append_printable(&self->cell, self->raw.data, self->raw.size);
    return weir_display_width(self->cell.data, self->cell.size);
}

static bool widen(display *self, const weir_batch *batch, size_t row)
{
    bool widened = false;
    for (size_t i = self->first_column; i <= self->row_type->field_count; i++) {
        size_t width = render(self, batch, row, i);
        width = width < WIDEST_COLUMN ? width : WIDEST_COLUMN;
        widened = widened || width > self->widths[i];
        self->widths[i] = width > self->widths[i] ? width : self->widths[i];
    }
    return widened;
}

static void append_rule(display *self)
{
    for (size_t i = self->first_column; i <= self->row_type->field_count; i++) {
        weir_append_byte(&self->out, '+');
        for (size_t j = 0; j < self->widths[i] + 2; j++) {
            weir_append_byte(&self->out, '-');
        }
    }
    weir_append_text(&self->out, "+\n");
}

static void append_line(display *self, const weir_batch *batch, size_t row)
{
    for (size_t i = self->first_column; i <= self->row_type->field_count; i++) {
        size_t width = render(self, batch, row, i);
        int padding = width < self->widths[i] ? (int)(self->widths[i] - width) : 0;
        bool to_the_right = i > 0 && weir_type_is_number(self->row_type->field_types[i - 1]);
        weir_append_printf(&self->out, "| %*s", to_the_right ? padding : 0, "");
        weir_append(&self->out, self->cell.data, self->cell.size);
        weir_append_printf(&self->out, "%*s ", to_the_right ? 0 : padding, "");
    }
    weir_append_text(&self->out, "|\n");
}

static void append_heading(display *self)
{
    widen(self, NULL, 0);
    append_rule(self);
    append_line(self, NULL, 0);
    append_rule(self);
    self->has_heading = true;
}

static bool flush(display *self)
{
    size_t size = self->out.size;
    self->out.size = 0;
    return size == 0 || (fwrite(self->out.data, 1, size, stdout) == size && fflush(stdout) == 0);
}

static weir_status show(display *self, const weir_batch *batch, size_t first, weir_error *error)
{
    bool widened = false;
    for (size_t row = first; row < batch->count; row++) {
        widened = widen(self, batch, row) || widened;
    }
    if (widened || !self->has_heading) {
        append_heading(self);
    }
    for (size_t row = first; row < batch->count; row++) {
        append_line(self, batch, row);
    }
    if (self->raw.failed || self->cell.failed || self->out.failed) {
        return weir_out_of_memory(error);
    }
    if (flush(self)) {
        return WEIR_OK;
    }
    /* As after `| head`: the reader has seen enough, and a SELECT has nothing to commit. */
    if (errno == EPIPE) {
        _exit(0);
    }
    return WEIR_FAIL(error, WEIR_FATAL, "cannot write to standard output: %s",
                     weir_errno_text(errno).text);
}

static weir_status write_rows(void *sink, const weir_batch *batch, size_t *next,
                              weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    display *self = sink;
    pthread_mutex_lock(&self->lock);
    weir_status status = show(self, batch, *next, error);
    pthread_mutex_unlock(&self->lock);
    *next = batch->count;
    return status;
}

static weir_status plan(const weir_table *table, weir_plan *planned, weir_error *error)
{
    (void)error;
    planned->prints = true;
    display *self = pool_alloc(table->arena, 1, sizeof *self);
    *self = (display){PTHREAD_MUTEX_INITIALIZER,
                      table->row_type,
                      .zone = ((const display_config *)table->config)->zone,
                      .first_column = table->row_kinds == WEIR_INSERT ? 1 : 0,
                      .raw = weir_buffer_make(),
                      .cell = weir_buffer_make(),
                      .out = weir_buffer_make()};
    self->widths = pool_alloc(table->arena, table->row_type->field_count + 1, sizeof *self->widths);
    planned->state = self;
    planned->row_kinds = WEIR_ALL_ROW_KINDS;
    return WEIR_OK;
}

static weir_status open_display(const void *state, const weir_task *task, void **instance,
                                weir_error *error)
{
    (void)task, (void)error;
    display *self = (display *)state;
    pthread_mutex_lock(&self->lock);
    self->has_run = true;
    pthread_mutex_unlock(&self->lock);
    *instance = self;
    return WEIR_OK;
}

/* Only now is it known that no task has more rows. */
static void release(void *state)
{
    display *self = state;
    if (self->has_run) {
        (self->has_heading ? append_rule : append_heading)(self);
        (void)flush(self);
    }
    weir_buffer_free(&self->raw);
    weir_buffer_free(&self->cell);
    weir_buffer_free(&self->out);
}

const factory *display_factory(weir_arena *pool)
{
    static const weir_sink sink = {sizeof sink, .write_rows = write_rows};
    static const weir_factory declared = {.struct_size = sizeof declared,
                                          .identifier = "standard output",
                                          .sink = &sink,
                                          .config_size = sizeof(display_config),
                                          .plan = plan,
                                          .release = release,
                                          .open = open_display};
    weir_error unused;
    return must(factory_adopt(pool, &declared, KIND_SINK, &unused));
}
