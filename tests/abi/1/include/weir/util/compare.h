/* Order and equality of values. */
#ifndef WEIR_UTIL_COMPARE_H
#define WEIR_UTIL_COMPARE_H

#include <weir/type.h>

WEIR_BEGIN_DECLS

/*
 * Below, at or above zero. The order is total: NULL is first and equals NULL, NaN is last and
 * equals NaN, -0.0 is below 0.0, and strings go by their bytes. Maps are equal whatever the order
 * of their entries, and otherwise have no meaningful order.
 */
int weir_compare(const weir_type *type, weir_value left, weir_value right);

/* The same for values that compare as equal. Not stable between releases. */
uint64_t weir_hash(const weir_type *type, weir_value value);

/* The value for `key` in a MAP that is not NULL, or a null pointer. */
const weir_value *weir_map_find(const weir_type *key_type, weir_value map, weir_value key);

/*
 * Makes the keys of `*count` entries distinct, in place and in linear time: a key keeps its first
 * place and takes its last value. False when memory is out.
 */
bool weir_map_merge_keys(const weir_type *key_type, weir_value *entries, size_t *count,
                         weir_arena *scratch);

WEIR_END_DECLS

#endif
