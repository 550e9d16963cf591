/* Reads a source of rows, or makes the one empty row of a query without a table. */
#include "runtime/task.h"

#include "runtime/dead_letters.h"
#include "runtime/state.h"

#include <stdlib.h>

typedef struct {
    reader base;
    size_t rows_before; /* this batch */
    size_t limit;
    /* For the state directory: where the source stood before this batch, and how many of the rows
     * from there on are delivered. */
    weir_buffer position;
    uint64_t delivered;
    uint64_t given; /* by the source since then; less than `delivered` after a restart */
} row_reader;

static weir_status read_one_row(reader *base, task *owner, weir_deadline deadline)
{
    (void)base, (void)deadline;
    owner->record_count = 1;
    return owner->input.shared.add(&owner->input.shared, WEIR_INSERT) ? WEIR_END
                                                                      : task_out_of_memory(owner);
}

static bool keeps_position(const task *owner)
{
    return owner->store.text[0] && source_of(owner)->save;
}

static void note_position(row_reader *self, const task *owner)
{
    self->position.size = 0;
    source_of(owner)->save(enter(&owner->parts.connector), &self->position);
    self->delivered -= self->given;
    self->given = 0;
}

/* No row that the source has added may be lost in silence, whatever it answers. */
static weir_status settle_rows(task *owner, weir_status status)
{
    row_list *rows = &owner->input.list;
    if (status == WEIR_BAD_RECORD && rows->count > 1) {
        weir_error_set(&owner->error, "its connector gave rows and a bad record in one call: %s",
                       owner->error.message);
        weir_error_hint(&owner->error, "This is a fault in the plugin. Tell its authors.");
        status = WEIR_FATAL;
    }
    rows->count = status < WEIR_RETRY ? rows->count : 0;
    return status == WEIR_AGAIN && rows->count > 0 ? WEIR_OK : status;
}

static weir_status read_rows(reader *base, task *owner, weir_deadline deadline)
{
    row_reader *self = (row_reader *)base;
    const part *source = &owner->parts.connector;
    row_list *rows = &owner->input.list;
    if (keeps_position(owner)) {
        note_position(self, owner);
    }
    bool is_rereading = self->delivered > self->given;
    size_t limit = is_rereading && self->delivered < self->limit ? self->delivered : self->limit;
    weir_status status = source_of(owner)->read_rows(enter(source), &owner->input.shared, limit,
                                                     deadline, &owner->error);
    status = settle_rows(owner, status);
    size_t count = status == WEIR_BAD_RECORD ? 1 : rows->count;
    self->given += count;
    self->limit = next_batch_size(self->limit, weir_arena_used(owner->arena));
    if (status == WEIR_FATAL) {
        return task_fail(owner, source);
    }
    if (status == WEIR_BAD_RECORD && !is_rereading) {
        task_reject(owner, 0, STAGE_DECODE, NULL, NULL);
    }
    owner->record_count = is_rereading ? 0 : count;
    for (uint32_t i = 0; i < rows->count; i++) {
        rows->origins[i] = i;
    }
    return status == WEIR_BAD_RECORD ? WEIR_OK : status;
}

static void advance(reader *base, task *owner, size_t count)
{
    (void)owner;
    row_reader *self = (row_reader *)base;
    self->rows_before += count;
    self->delivered += count;
}

static bool save(reader *base, task *owner, json_t *update)
{
    row_reader *self = (row_reader *)base;
    if (!keeps_position(owner)) {
        return true;
    }
    /* Passing over rows by their count is for when there is no other way: they may have changed. */
    if (self->given > 0 && self->delivered >= self->given) {
        note_position(self, owner);
    }
    return state_add_position(owner, update, &self->position, self->delivered);
}

static void name_record(reader *base, task *owner, size_t record, weir_buffer *out)
{
    (void)owner;
    weir_append_printf(out, "row %zu", ((row_reader *)base)->rows_before + record + 1);
}

static void destroy(reader *base)
{
    weir_buffer_free(&((row_reader *)base)->position);
    free(base);
}

reader *row_reader_create(const task *owner)
{
    row_reader *self = malloc(sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (row_reader){{owner->source->wiring ? read_rows : read_one_row, advance, name_record,
                          NULL, save, destroy},
                         .limit = FIRST_BATCH_RECORDS,
                         .position = weir_buffer_make(),
                         .delivered = owner->saved.skip};
    if (keeps_position(owner)) {
        note_position(self, owner);
    }
    return &self->base;
}
