#include "runtime/stream_position.h"

#include "runtime/patience.h"

#include <inttypes.h>
#include <stdlib.h>
#include <zlib.h>

enum { SAMPLE_SIZE = 4096, NUMBER_COUNT = 6 };

stream_tracker tracker_make(void)
{
    return (stream_tracker){.id = weir_buffer_make(),
                            .now.container = weir_buffer_make(),
                            .batch_start = weir_buffer_make()};
}

void tracker_free(stream_tracker *self)
{
    weir_buffer_free(&self->id);
    weir_buffer_free(&self->now.container);
    weir_buffer_free(&self->batch_start);
    json_decref(self->moved);
}

static uint32_t add_to_hash(uint32_t hash, const char *bytes, size_t size)
{
    return size > 0 ? (uint32_t)crc32_z(hash, (const Bytef *)bytes, size) : hash;
}

static uint32_t hash_record(weir_value record)
{
    return add_to_hash(0, record.bytes, weir_is_null(record) ? 0 : weir_size(record));
}

/* Of the stream's first `size` bytes. Unlike a time, it survives a copy to another disk. */
static weir_status take_fingerprint(task *owner, int64_t size, uint32_t *fingerprint)
{
    char sample[SAMPLE_SIZE];
    int64_t count = size < SAMPLE_SIZE ? size : SAMPLE_SIZE;
    const int64_t offsets[] = {0, size - count};
    patience waiting = {.callee = &owner->parts.connector};
    *fingerprint = 0;
    for (size_t i = 0; source_of(owner)->read_at && i < WEIR_COUNT_OF(offsets); i++) {
        do {
            waiting.status =
                source_of(owner)->read_at(enter(waiting.callee), offsets[i], sample, (size_t)count,
                                          call_deadline(), &owner->error);
        } while (must_repeat(owner, &waiting));
        if (ok_or_fatal(owner, &waiting) != WEIR_OK) {
            return WEIR_FATAL;
        }
        *fingerprint = add_to_hash(*fingerprint, sample, (size_t)count);
    }
    return WEIR_OK;
}

/* "SIZE FINGERPRINT DONE RECORDS LAST FROM CONTAINER": text takes far less memory than JSON would.
 */
static json_t *format_position(const stream_position *position)
{
    json_t *container = ledger_pack_bytes(&position->container);
    json_t *text = container ? json_sprintf("%" PRId64 " %" PRIu32 " %d %" PRIu64 " %" PRIu32
                                            " %" PRIu64 " %s",
                                            position->size, position->fingerprint,
                                            position->is_done, position->records, position->last,
                                            position->from, json_string_value(container))
                             : NULL;
    json_decref(container);
    return text;
}

static bool parse_position(const char *text, stream_position *position)
{
    uint64_t numbers[NUMBER_COUNT];
    for (size_t i = 0; i < NUMBER_COUNT; i++) {
        char *end = NULL;
        numbers[i] = strtoull(text, &end, 10);
        if (end == text || *end != ' ' || numbers[i] > INT64_MAX) {
            return false;
        }
        text = end + 1;
    }
    *position = (stream_position){(int64_t)numbers[0], (uint32_t)numbers[1], numbers[2] != 0,
                                  numbers[3],          (uint32_t)numbers[4], numbers[5],
                                  position->container};
    return position->from <= position->records && ledger_unpack_bytes(text, &position->container);
}

/* A file's name need not be UTF-8, as a JSON key must. */
static const char *spell_id(weir_buffer *out, const char *id)
{
    out->size = 0;
    for (const unsigned char *at = (const unsigned char *)id; *at; at++) {
        weir_append_printf(out, *at < ' ' || *at > '~' || *at == '%' ? "%%%02X" : "%c", *at);
    }
    return weir_buffer_text(out);
}

static weir_status refuse_change(task *owner, const weir_stream *stream, uint64_t records)
{
    weir_error_set(&owner->error,
                   "cannot resume: the first %" PRIu64 " records of \"%.600s\" are not those that "
                   "were delivered from it",
                   records, stream->name);
    weir_error_hint(&owner->error,
                    "They were changed, or the last was cut short when it was read. Put them back, "
                    "and mend only what follows them. To have the file read from its start, give "
                    "it another name, or run \"weir reset\".");
    return task_fail(owner, &owner->parts.connector);
}

static weir_status refuse_rewrite(task *owner, const weir_stream *stream, uint64_t records)
{
    weir_error_set(&owner->error,
                   "cannot resume: \"%.600s\" has changed since %" PRIu64 " of its records were "
                   "delivered, and its format cannot show that those are the same",
                   stream->name, records);
    weir_error_hint(&owner->error,
                    "Remove it, and put the other records in a file of another name.");
    return task_fail(owner, &owner->parts.connector);
}

static void start_afresh(stream_position *position)
{
    position->container.size = 0;
    *position = (stream_position){.container = position->container};
}

static weir_status compare_with_stored(stream_position *stored, task *owner,
                                       const weir_stream *stream)
{
    uint32_t fingerprint = 0;
    if (stream->size >= stored->size && take_fingerprint(owner, stored->size, &fingerprint)) {
        return WEIR_FATAL;
    }
    if (stream->size >= stored->size && fingerprint == stored->fingerprint) {
        return stored->is_done && stream->size == stored->size ? WEIR_END : WEIR_OK;
    }
    if (stored->is_done) {
        service_point_warn(&owner->parts.connector.binding->services,
                           "\"%s\" is no longer what was read under that name, and is read from "
                           "its start",
                           stream->name);
        start_afresh(stored);
    }
    /* Else it may have been mended, which its last record delivered will tell, if it has bytes. */
    return stored->container.size > 0 ? refuse_rewrite(owner, stream, stored->records) : WEIR_OK;
}

static weir_status find_position(stream_tracker *self, task *owner, const weir_stream *stream)
{
    weir_buffer stored = weir_buffer_make();
    ledger_find_stream(owner->run->ledger, owner->source, spell_id(&self->id, stream->id), &stored);
    const char *text = weir_buffer_text(&stored);
    weir_status status = stored.failed || self->id.failed ? task_out_of_memory(owner) : WEIR_OK;
    if (status == WEIR_OK && *text && !parse_position(text, &self->now)) {
        weir_error_set(&owner->error, "the checkpoint of \"%.600s\" is damaged", stream->name);
        weir_error_hint(&owner->error, "Restore the state directory, or run \"weir reset\".");
        status = task_fail(owner, &owner->parts.connector);
    } else if (status == WEIR_OK && *text) {
        status = compare_with_stored(&self->now, owner, stream);
    }
    weir_buffer_free(&stored);
    return status;
}

weir_status tracker_begin(stream_tracker *self, task *owner, const weir_stream *stream)
{
    start_afresh(&self->now);
    self->is_active = self->has_moved = false;
    if (owner->source->store != STORE_IN_STATE_DIR || !owner->source->resumes) {
        return WEIR_OK;
    }
    if (!stream->id || stream->size < 0) {
        weir_error_set(&owner->error, "\"%.600s\" cannot be read again, so it has no position",
                       stream->name);
        weir_error_hint(&owner->error, "To write it exactly once, save it to a file first.");
        if (task_transaction_outlet(owner)) {
            return task_fail(owner, &owner->parts.connector);
        }
        service_point_warn(&owner->parts.connector.binding->services, "%s", owner->error.message);
        return WEIR_OK;
    }
    weir_status status = find_position(self, owner, stream);
    self->is_active = status == WEIR_OK;
    self->now.is_done = false;
    self->now.size = stream->size;
    return status != WEIR_OK ? status
                             : take_fingerprint(owner, stream->size, &self->now.fingerprint);
}

weir_status tracker_verify(stream_tracker *self, task *owner, const weir_stream *stream,
                           const weir_value *last)
{
    return last && hash_record(*last) == self->now.last
               ? WEIR_OK
               : refuse_change(owner, stream, self->now.records);
}

void tracker_advance(stream_tracker *self, uint64_t first, size_t count, weir_value last)
{
    weir_buffer spare = self->now.container;
    self->now.container = self->batch_start;
    self->batch_start = spare;
    self->now.from = self->now.container.size > 0 ? first : 0;
    self->now.records = first + count;
    self->now.last = hash_record(last);
    self->has_moved = true;
}

static bool note_move(stream_tracker *self)
{
    self->moved = self->moved ? self->moved : json_object();
    self->has_moved = false;
    return json_object_set_new(self->moved, weir_buffer_text(&self->id),
                               format_position(&self->now)) == 0;
}

bool tracker_finish(stream_tracker *self)
{
    if (!self->is_active) {
        return true;
    }
    self->is_active = false;
    self->now.is_done = true;
    self->now.from = self->now.container.size = 0;
    return note_move(self);
}

bool tracker_save(stream_tracker *self, json_t *streams)
{
    if (self->has_moved && !note_move(self)) {
        return false;
    }
    return !self->moved ||
           (json_object_update(streams, self->moved) == 0 && json_object_clear(self->moved) == 0);
}
