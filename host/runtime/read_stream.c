/* Reads a source of byte streams through a window. Rows point into it, so it moves only between
 * batches. */
#include "runtime/task.h"

#include "base/unwrap.h"
#include "runtime/dead_letters.h"
#include "runtime/framing.h"
#include "runtime/patience.h"
#include "runtime/stream_position.h"

#include <inttypes.h>
#include <stdlib.h>

enum { READ_SIZE = 128 * 1024, FRAME_OVERHEAD = 16 };

typedef struct {
    reader base;
    weir_input input;
    task *owner;
    const wiring *wiring;
    const weir_container_reader *container; /* or NULL for framing */
    unwrapper *bytes;

    weir_stream stream;
    bool has_stream;
    bool needs_bytes;
    bool has_failed; /* the source has, but the records in the window come first */
    weir_error failure;
    weir_buffer window;
    size_t start; /* of what is not yet consumed */

    /* For naming a record: what went before the window or the batch, and where each starts. */
    uint64_t bytes_before;
    uint64_t lines_before;
    uint64_t records_before;
    size_t starts[BATCH_RECORDS + 1];
    weir_value records[BATCH_RECORDS]; /* their own bytes, or NULL */
    stream_tracker tracker;
} stream_reader;

static bool counts_lines(const stream_reader *self)
{
    return self->wiring->framing.is_text && self->wiring->framing.kind <= FRAMING_NEWLINE;
}

static uint64_t count_lines(const char *text, size_t size)
{
    uint64_t count = 0;
    for (const char *end = text + size; (text = memchr(text, '\n', (size_t)(end - text))); text++) {
        count++;
    }
    return count;
}

static weir_status read_at(weir_input *input, int64_t offset, char *into, size_t size,
                           weir_error *error)
{
    task *owner = ((stream_reader *)((char *)input - offsetof(stream_reader, input)))->owner;
    patience waiting = {.callee = &owner->parts.connector};
    do {
        waiting.status = source_of(owner)->read_at(enter(waiting.callee), offset, into, size,
                                                   call_deadline(), &owner->error);
        /* A plain failure is for the format to report, with its place in the stream. */
    } while ((waiting.status != WEIR_FATAL || waiting.pause_ms > 0) &&
             must_repeat(owner, &waiting));
    if (waiting.status != WEIR_OK && error != &owner->error) {
        weir_error_copy(error, &owner->error);
    }
    enter(&owner->parts.value); /* which asked */
    return waiting.status;
}

static weir_status begin_stream(stream_reader *self, task *owner)
{
    const stream_position *resumed = &self->tracker.now;
    self->has_stream = self->needs_bytes = true;
    self->window.size = self->start = 0;
    self->bytes_before = self->lines_before = 0;
    self->records_before = resumed->from;
    owner->is_rereading = resumed->records > resumed->from;
    self->input = (weir_input){sizeof self->input, .total_size = self->stream.size,
                               .read_at = source_of(owner)->read_at ? read_at : NULL};
    unwrapper_start(self->bytes, self->stream.name, counts_lines(self));
    const part *format = &owner->parts.value;
    weir_value position = resumed->container.size > 0
                              ? weir_bytes(resumed->container.data, resumed->container.size)
                              : weir_null();
    if (self->container && self->container->begin &&
        self->container->begin(enter(format), position, &owner->error) != WEIR_OK) {
        return task_fail(owner, format);
    }
    return WEIR_OK;
}

/* Answers WEIR_OK without a stream for one that a checkpoint covers whole. */
static weir_status open_next(stream_reader *self, task *owner, weir_deadline deadline)
{
    if (!tracker_finish(&self->tracker)) {
        return task_out_of_memory(owner);
    }
    const part *source = &owner->parts.connector;
    self->stream = (weir_stream){sizeof self->stream, "the stream", .size = -1};
    weir_status status =
        source_of(owner)->next_stream(enter(source), &self->stream, deadline, &owner->error);
    if (status != WEIR_OK) {
        return status >= WEIR_BAD_RECORD ? task_fail(owner, source) : status;
    }
    status = tracker_begin(&self->tracker, owner, &self->stream);
    if (status != WEIR_OK) {
        return status == WEIR_END ? WEIR_OK : status;
    }
    return begin_stream(self, owner);
}

static void drop_consumed(stream_reader *self)
{
    if (self->start == 0) {
        return;
    }
    weir_buffer *window = &self->window;
    self->lines_before += counts_lines(self) ? count_lines(window->data, self->start) : 0;
    self->bytes_before += self->start;
    window->size -= self->start;
    memmove(window->data, window->data + self->start, window->size);
    self->start = 0;
}

/* A record that was cut is scanned again from its start, so the window at least doubles where the
 * bytes are there: a large record then costs a few scans, not one for every read. */
static weir_status read_more(stream_reader *self, task *owner, weir_deadline deadline)
{
    if (self->has_failed) {
        owner->error = self->failure;
        return task_fail(owner, &owner->parts.connector);
    }
    drop_consumed(self);
    weir_buffer *window = &self->window;
    size_t limit = owner->parts.value.binding->table.max_record_size;
    if (window->size > limit + FRAME_OVERHEAD) {
        return reject_oversize(owner, limit);
    }
    size_t had = window->size;
    size_t wanted = 2 * had < limit ? 2 * had : limit;
    wanted = wanted > READ_SIZE ? wanted : READ_SIZE; /* so that a small file is one batch */
    weir_status status;
    do {
        char *room = weir_reserve(window, READ_SIZE);
        if (!room) {
            return task_out_of_memory(owner);
        }
        size_t size = 0;
        enter(&owner->parts.connector);
        status = unwrapper_read(self->bytes, room, READ_SIZE, &size,
                                window->size > had ? 0 : deadline, &owner->error);
        window->size += status == WEIR_OK ? size : 0;
    } while (status == WEIR_OK && window->size < wanted);
    self->input.at_end = status == WEIR_END;
    if (status == WEIR_FATAL) {
        self->has_failed = true;
        self->failure = owner->error;
    }
    return status == WEIR_FATAL || status == WEIR_END || window->size > had ? WEIR_OK : status;
}

static weir_status step_container(stream_reader *self, task *owner)
{
    size_t before = owner->input.list.count;
    patience waiting = {.callee = &owner->parts.value};
    do {
        waiting.status = self->container->step(enter(waiting.callee), &self->input,
                                               &owner->input.shared, &owner->error);
        owner->input.list.count = waiting.status == WEIR_OK ? owner->input.list.count : before;
    } while (waiting.status >= WEIR_RETRY && must_repeat(owner, &waiting));
    if (self->input.consumed > self->input.size ||
        (waiting.status == WEIR_AGAIN && self->input.at_end)) {
        weir_error_set(&owner->error, "its format asks for bytes past the end of %s",
                       self->stream.name);
        return task_fail(owner, waiting.callee);
    }
    return waiting.status;
}

static weir_status step_frame(stream_reader *self, task *owner)
{
    const part *format = &owner->parts.value;
    bool is_guess = !self->wiring->config.framing && self->wiring->framing.kind == FRAMING_VARINT;
    if (is_guess && self->bytes_before + self->start == 0 &&
        framing_refuse_json(&self->input, &owner->error) != WEIR_OK) {
        return WEIR_BAD_RECORD;
    }
    weir_status status = framing_take(&self->wiring->framing, &self->input,
                                      format->binding->table.max_record_size, &owner->error);
    if (status == WEIR_BAD_RECORD && !self->input.at_end) {
        self->input.record = weir_null(); /* there is no telling where the next one starts */
    }
    return status == WEIR_OK && !owner->is_rereading
               ? decode_record(owner, format, self->input.record, &owner->input)
               : status;
}

/* Where the record of the step in progress, or just made, starts in the window. */
static size_t record_start(const stream_reader *self)
{
    weir_value record = self->input.record;
    uintptr_t offset = (uintptr_t)record.bytes - (uintptr_t)self->window.data;
    bool is_in_window = self->container && !weir_is_null(record) && offset <= self->window.size;
    return is_in_window ? offset : self->start;
}

static weir_status step_once(stream_reader *self, task *owner)
{
    weir_input *input = &self->input;
    input->data = self->window.data + self->start;
    input->size = self->window.size - self->start;
    input->consumed = 0;
    input->record = weir_null();
    input->ends_batch = input->is_one_row = false;
    owner->input.origin = (uint32_t)owner->record_count;
    size_t rows_before = owner->input.list.count;

    weir_status status = self->container ? step_container(self, owner) : step_frame(self, owner);
    bool has_bytes = !weir_is_null(input->record);
    bool is_passed = status == WEIR_BAD_RECORD && (has_bytes || input->is_one_row) &&
                     (owner->is_rereading || task_keeps_letters(owner));
    if (is_passed && !owner->is_rereading) {
        task_reject(owner, owner->record_count, STAGE_DECODE, NULL, NULL);
    }
    status = is_passed ? WEIR_OK : status;
    if (status == WEIR_BAD_RECORD || status == WEIR_FATAL) {
        return status;
    }
    if (status == WEIR_OK && (is_passed || has_bytes || owner->input.list.count > rows_before)) {
        self->records[owner->record_count] = input->record;
        self->starts[owner->record_count++] = record_start(self);
    }
    self->start += input->consumed;
    input->record = weir_null();
    return status == WEIR_OK && self->wiring->framing.kind == FRAMING_WHOLE ? WEIR_END : status;
}

static void add_constants(const stream_reader *self, const row_list *rows)
{
    const wiring *wiring = self->wiring;
    for (size_t i = 0; i < rows->count; i++) {
        weir_value *row = (weir_value *)rows->rows[i];
        for (size_t j = 0; j < wiring->partition_slots.count; j++) {
            row[wiring->partition_slots.items[j]] = self->stream.partition[j];
        }
        for (size_t j = wiring->metadata_slot; j < wiring->slot_count; j++) {
            row[j] = self->stream.metadata[j - wiring->metadata_slot];
        }
    }
}

static bool has_reread_all(const stream_reader *self, const task *owner)
{
    return owner->is_rereading &&
           self->records_before + owner->record_count == self->tracker.now.records;
}

static weir_status step_through_window(stream_reader *self, task *owner)
{
    self->tracker.batch_start.size = 0;
    if (self->tracker.is_active && self->container && self->container->save) {
        self->container->save(enter(&owner->parts.value), &self->tracker.batch_start);
    }
    weir_status status = WEIR_OK;
    for (size_t steps = 0; status == WEIR_OK && steps < BATCH_RECORDS; steps++) {
        status = step_once(self, owner);
        if (self->input.ends_batch || weir_arena_used(owner->arena) > BATCH_BYTES ||
            has_reread_all(self, owner)) {
            break;
        }
    }
    add_constants(self, &owner->input.list);
    self->needs_bytes = status == WEIR_AGAIN;
    self->has_stream = status != WEIR_END;
    return status == WEIR_AGAIN || status == WEIR_END ? WEIR_OK : status;
}

/* Drops a batch of records that a checkpoint covers. */
static weir_status pass_over_batch(stream_reader *self, task *owner, weir_status status)
{
    size_t count = owner->record_count;
    bool is_last = has_reread_all(self, owner);
    self->records_before += count;
    owner->record_count = owner->input.list.count = 0;
    if (status == WEIR_FATAL || (!is_last && self->has_stream && status != WEIR_BAD_RECORD)) {
        return status;
    }
    owner->is_rereading = false;
    return tracker_verify(&self->tracker, owner, &self->stream,
                          is_last ? &self->records[count - 1] : NULL);
}

static weir_status read_stream(reader *base, task *owner, weir_deadline deadline)
{
    stream_reader *self = (stream_reader *)base;
    self->owner = owner;
    self->input.record = weir_null();
    weir_status status = self->has_stream ? WEIR_OK : open_next(self, owner, deadline);
    if (!self->has_stream) {
        return status;
    }
    if (status == WEIR_OK && self->needs_bytes) {
        status = read_more(self, owner, deadline);
    }
    if (status == WEIR_OK) {
        status = step_through_window(self, owner);
    }
    if (owner->is_rereading) {
        return pass_over_batch(self, owner, status);
    }
    if (status != WEIR_BAD_RECORD) {
        return status;
    }
    task_stop_at(owner, owner->record_count, NULL, NULL);
    return WEIR_OK;
}

static void advance(reader *base, task *owner, size_t count)
{
    stream_reader *self = (stream_reader *)base;
    if (count > 0 && self->tracker.is_active) {
        tracker_advance(&self->tracker, self->records_before, count, self->records[count - 1]);
    }
    self->records_before += count;
    /* A stream with a size is stored somewhere, and would be read from its start again. */
    if (count > 0 && self->stream.size >= 0 && !owner->source->resumes) {
        vitals_note_repeat();
    }
}

static weir_status fill_original(reader *base, task *owner, size_t record, weir_value *row)
{
    (void)owner;
    row[ERRORS_VALUE] = ((stream_reader *)base)->records[record];
    return WEIR_OK;
}

static bool save(reader *base, task *owner, json_t *update)
{
    (void)owner;
    return tracker_save(&((stream_reader *)base)->tracker, json_object_get(update, "streams"));
}

static void name_record(reader *base, task *owner, size_t record, weir_buffer *out)
{
    const stream_reader *self = (stream_reader *)base;
    size_t start = record < owner->record_count ? self->starts[record] : record_start(self);
    if (counts_lines(self)) {
        uint64_t line =
            self->lines_before + (start > 0 ? count_lines(self->window.data, start) : 0);
        weir_append_printf(out, "%s, line %" PRIu64, self->stream.name, line + 1);
        return;
    }
    uint64_t number = self->records_before + record + 1;
    weir_append_printf(out, "%s, record %" PRIu64, self->stream.name, number);
    /* A format that reads at offsets of its own consumes nothing. */
    if (self->bytes_before + start > 0 || !self->container) {
        weir_append_printf(out, " (byte %" PRIu64 ")", self->bytes_before + start);
    }
}

static void destroy(reader *base)
{
    stream_reader *self = (stream_reader *)base;
    unwrapper_destroy(self->bytes);
    tracker_free(&self->tracker);
    weir_buffer_free(&self->window);
    free(self);
}

reader *stream_reader_create(const task *owner)
{
    stream_reader *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->base = (reader){read_stream, advance, name_record, fill_original, save, destroy};
    self->wiring = owner->source->wiring;
    if (self->wiring->framing.kind == FRAMING_CONTAINER) {
        self->container = self->wiring->value->factory->declared.decoding_format->container;
    }
    self->window = weir_buffer_make();
    self->tracker = tracker_make();
    self->bytes = unwrapper_create(source_of(owner), owner->parts.connector.instance);
    if (!self->bytes) {
        destroy(&self->base);
        return NULL;
    }
    return &self->base;
}
