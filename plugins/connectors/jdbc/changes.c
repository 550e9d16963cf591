#include "changes.h"

#include "literal.h"

#include <weir/util/compare.h>

enum { ENOUGH_BYTES = 4 << 20 };
enum { LOOK_AHEAD = 1000 }; /* rows, so that the search for a +U stays linear */

bool changes_init(changes *self)
{
    *self = (changes){.arena = weir_arena_create(), .scratch = weir_buffer_make()};
    return self->arena != NULL;
}

void changes_free(changes *self)
{
    weir_arena_destroy(self->arena);
    weir_buffer_free(&self->scratch);
}

static bool has_same_key(const weir_table *table, const weir_value *one, const weir_value *other)
{
    bool is_same = true;
    for (size_t i = 0; is_same && i < table->primary_key_count; i++) {
        size_t key = table->primary_key[i];
        is_same = weir_compare(table->row_type->field_types[key], one[key], other[key]) == 0;
    }
    return is_same;
}

/* An update that keeps its key must not delete first: that would fire triggers and cascades, and
 * lose the columns that the job does not write. UNNEST makes of one update many -U, then many +U.
 */
static bool is_overwritten(const weir_table *table, const weir_batch *batch, size_t row)
{
    if (batch->kinds[row] != WEIR_UPDATE_BEFORE) {
        return false;
    }
    size_t end = batch->count - row > LOOK_AHEAD ? row + 1 + LOOK_AHEAD : batch->count;
    size_t next = row + 1;
    while (next < end && batch->kinds[next] == WEIR_UPDATE_BEFORE) {
        next++;
    }
    for (; next < end && batch->kinds[next] == WEIR_UPDATE_AFTER; next++) {
        if (has_same_key(table, batch->rows[row], batch->rows[next])) {
            return true;
        }
    }
    return false;
}

static weir_status spell(changes *self, const jdbc_plan *plan, const weir_value *row, size_t column,
                         const char **text, weir_error *error)
{
    if (weir_is_null(row[column])) {
        *text = NULL;
        return WEIR_OK;
    }
    const weir_type *row_type = plan->target.table->row_type;
    self->scratch.size = 0;
    literal_append(&self->scratch, row_type->field_types[column], row[column], plan->zone);
    const char *literal = weir_buffer_text(&self->scratch);
    *text = self->scratch.failed ? NULL : weir_copy_text(self->arena, literal, self->scratch.size);
    if (!*text) {
        return weir_out_of_memory(error);
    }
    if (strlen(*text) < self->scratch.size) {
        weir_error_set(error, "PostgreSQL cannot store the character U+0000 in text");
        weir_error_hint(error, "Take it out with REPLACE, or write the column as BYTES.");
        weir_error_in_field(error, row_type->field_names[column]);
        return WEIR_BAD_RECORD;
    }
    return WEIR_OK;
}

static weir_status add_change(changes *self, const jdbc_plan *plan, weir_row_kind kind,
                              const weir_value *row, weir_error *error)
{
    const weir_table *table = plan->target.table;
    bool is_delete = kind == WEIR_DELETE || kind == WEIR_UPDATE_BEFORE;
    size_t count = is_delete ? table->primary_key_count : table->row_type->field_count;
    const char **values = weir_alloc(self->arena, count * sizeof *values);
    weir_status status = values ? WEIR_OK : weir_out_of_memory(error);
    for (size_t i = 0; i < count && status == WEIR_OK; i++) {
        status = spell(self, plan, row, is_delete ? table->primary_key[i] : i, &values[i], error);
    }
    if (status == WEIR_OK) {
        self->items[self->count++] = (change){is_delete, values, count};
    }
    return status;
}

weir_status changes_take(changes *self, const jdbc_plan *plan, const weir_batch *batch,
                         size_t first, size_t most, weir_error *error)
{
    weir_arena_reset(self->arena);
    self->count = 0;
    self->row_count = 0;
    self->items = weir_alloc_zeroed(self->arena, most, sizeof *self->items);
    if (!self->items) {
        return weir_out_of_memory(error);
    }
    do {
        size_t row = first + self->row_count;
        if (!is_overwritten(plan->target.table, batch, row)) {
            weir_status status = add_change(self, plan, batch->kinds[row], batch->rows[row], error);
            if (status != WEIR_OK) {
                return status == WEIR_BAD_RECORD && row > first ? WEIR_OK : status;
            }
        }
        self->row_count++;
    } while (self->row_count < most && weir_arena_used(self->arena) < ENOUGH_BYTES);
    return WEIR_OK;
}
