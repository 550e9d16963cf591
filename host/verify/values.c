#include "verify/values.h"

#include "expr/types.h"

#include <math.h>
#include <weir/util/calendar.h>
#include <weir/util/compare.h>
#include <weir/util/decimal.h>
#include <weir/util/text.h>
#include <weir/util/utf8.h>

enum { TRAY_SIZE = 256 * 1024 * 1024, LONGEST_TEXT = 300, RUBBISH = 0xdb };

static const char layout_rule[] =
    "<weir/value.h> has each type's layout. Input that does not fit "
    "its column is a bad record. And a value must not point into memory that a later call reuses.";

static size_t item_count(const weir_type *type, weir_value value)
{
    return weir_size(value) * (weir_type_is_map(type) ? 2 : 1);
}

static const weir_type *item_type(const weir_type *type, size_t index)
{
    return type_part(type, index % type_part_count(type));
}

static bool is_in_range(const weir_type *type, int64_t integer)
{
    if (type->id == WEIR_TYPE_BOOLEAN || type->id == WEIR_TYPE_TIME) {
        int64_t bound =
            type->id == WEIR_TYPE_TIME ? WEIR_SECONDS_PER_DAY * WEIR_NANOS_PER_SECOND : 2;
        return integer >= 0 && integer < bound;
    }
    return !weir_type_is_integer(type) ||
           (integer <= weir_type_max(type) && integer >= -weir_type_max(type) - 1);
}

/* These give what is wrong, or NULL. */

static const char *fault_of_scalar(const weir_type *type, weir_value value)
{
    if (type->id == WEIR_TYPE_DECIMAL) {
        return weir_decimal_fits(weir_unscaled(value), type->precision) ? NULL
                                                                        : "has too many digits";
    }
    if (weir_type_is_timestamp(type)) {
        return value.nanos >= 0 && value.nanos < WEIR_NANOS_PER_SECOND ? NULL
                                                                       : "has nanos out of range";
    }
    if (value.size != 0) {
        return "has a second word that is not 0";
    }
    if (type->id == WEIR_TYPE_FLOAT) {
        return isnan(value.real) || (float)value.real == value.real ? NULL : "no float can hold";
    }
    return is_in_range(type, value.integer) ? NULL : "is out of range";
}

static const char *fault_of_bytes(const weir_type *type, weir_value value)
{
    if (!value.bytes || value.size < 0) {
        return "has a null pointer or a negative size";
    }
    /* It is done for bytes too, to touch them all. */
    bool is_text = weir_utf8_is_valid(value.bytes, weir_size(value));
    return is_text || weir_type_is_binary(type) ? NULL : "is not valid UTF-8";
}

static const char *fault_of_container(trial *self, const weir_type *type, weir_value value)
{
    if (value.size < 0 || (value.size > 0 && !value.items) ||
        (type->id == WEIR_TYPE_ROW && weir_size(value) != type->field_count)) {
        return "has a null pointer or a wrong size";
    }
    size_t count = item_count(type, value);
    for (size_t i = 0; i < count; i++) {
        value_check(self, item_type(type, i), value.items[i]);
    }
    if (!weir_type_is_map(type) || value.size < 2) {
        return NULL;
    }
    weir_value *merged =
        memcpy(pool_alloc(self->pool, count, sizeof *merged), value.items, count * sizeof *merged);
    size_t distinct = weir_size(value);
    must(weir_map_merge_keys(type->key, merged, &distinct, self->pool) ? merged : NULL);
    return distinct == weir_size(value) ? NULL : "has a key twice";
}

void value_check(trial *self, const weir_type *type, weir_value value)
{
    if (weir_is_null(value)) {
        return;
    }
    bool is_bytes = weir_type_is_string(type) || weir_type_is_binary(type);
    const char *fault = type_is_container(type) ? fault_of_container(self, type, value)
                        : is_bytes              ? fault_of_bytes(type, value)
                                                : fault_of_scalar(type, value);
    if (fault) {
        trial_fail(self, layout_rule, "it made a value of type %s that %s", type_label(type).text,
                   fault);
    }
}

static void append_value(weir_buffer *out, const weir_type *type, weir_value value)
{
    if (weir_is_null(value)) {
        weir_append_text(out, "NULL");
    } else if (weir_type_is_string(type) || weir_type_is_binary(type)) {
        weir_append_text(out, weir_quote(value.bytes, weir_size(value)).text);
    } else if (weir_type_has_text(type)) {
        weir_append_value(out, type, value);
    } else if (!type_is_container(type)) {
        weir_append_printf(out, "%lld", (long long)value.integer);
    } else {
        weir_append_text(out, type->id == WEIR_TYPE_ROW ? "(" : type->key ? "MAP[" : "ARRAY[");
        for (size_t i = 0; i < item_count(type, value); i++) {
            weir_append_text(out, i > 0 ? ", " : "");
            if (out->size > LONGEST_TEXT) {
                weir_append_text(out, "...");
                break;
            }
            append_value(out, item_type(type, i), value.items[i]);
        }
        weir_append_text(out, type->id == WEIR_TYPE_ROW ? ")" : "]");
    }
}

const char *value_text(weir_arena *pool, const weir_type *type, weir_value value)
{
    weir_buffer text = weir_buffer_make();
    append_value(&text, type, value);
    return pool_take(pool, &text);
}

void tray_init(tray *self, const weir_type *row_type, unsigned row_kinds)
{
    *self = (tray){.row_type = row_type, .row_kinds = row_kinds, .memory = fence_make(TRAY_SIZE)};
    self->arena = fence_as_arena(&self->memory);
    tray_clear(self);
}

void tray_check(tray *self, trial *trial)
{
    const row_list *list = &self->collector.list;
    for (size_t i = 0; i < list->count; i++) {
        unsigned kind = list->kinds[i];
        if ((kind & (kind - 1)) || !(kind & self->row_kinds)) {
            trial_fail(trial, "Its plan's row_kinds must hold every kind that it makes.",
                       "it made a row of kind %u, which it has not announced", kind);
        }
        value_check(trial, self->row_type, row_value(self->row_type, list->rows[i]));
    }
}

void tray_clear(tray *self)
{
    memset(self->memory.bytes, RUBBISH, (size_t)(self->arena.next - self->memory.bytes));
    self->arena = fence_as_arena(&self->memory);
    self->collector = collector_make(&self->arena, self->row_type->field_count);
}

void tray_free(tray *self)
{
    fence_free(&self->memory);
}

bool ran_out_of_memory(weir_status status, const weir_error *error)
{
    weir_error usual;
    weir_error_init(&usual);
    return status == weir_out_of_memory(&usual) && strcmp(error->message, usual.message) == 0;
}
