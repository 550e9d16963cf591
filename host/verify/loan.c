#include "verify/loan.h"

#include "expr/types.h"

const void *lend_bytes(loan *self, const void *bytes, size_t size)
{
    APPEND(self->pool, self->fences, self->count, fence_copy(bytes, size));
    return self->fences[self->count - 1].bytes;
}

weir_value lend_value(loan *self, const weir_type *type, weir_value value)
{
    if (weir_is_null(value)) {
        return value;
    }
    if (weir_type_is_string(type) || weir_type_is_binary(type)) {
        value.bytes = lend_bytes(self, value.bytes, weir_size(value));
    } else if (type_is_container(type)) {
        size_t count = weir_size(value) * (weir_type_is_map(type) ? 2 : 1);
        weir_value *items = pool_alloc(self->pool, count, sizeof *items);
        for (size_t i = 0; i < count; i++) {
            items[i] = lend_value(self, type_part(type, i % type_part_count(type)), value.items[i]);
        }
        value.items = lend_bytes(self, items, count * sizeof *items);
    }
    return value;
}

const weir_value *lend_row(loan *self, const weir_type *row_type, const weir_value *row)
{
    return lend_value(self, row_type, weir_items(row, row_type->field_count)).items;
}

void loan_end(loan *self)
{
    for (size_t i = 0; i < self->count; i++) {
        fence_free(&self->fences[i]);
    }
    *self = (loan){self->pool};
}

void loan_revoke(loan *self)
{
    for (size_t i = 0; i < self->count; i++) {
        fence_revoke(&self->fences[i]);
    }
    *self = (loan){self->pool};
}
