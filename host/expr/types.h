/* Making and relating types, by Flink's rules. Nullability plays no part in expressions. */
#ifndef HOST_EXPR_TYPES_H
#define HOST_EXPR_TYPES_H

#include "base/pool.h"

/* The nullable type without parameters: STRING for VARCHAR, and TIMESTAMP(6). Not for containers.
 */
const weir_type *type_plain(weir_type_id id);

const weir_type *type_sized(weir_arena *pool, weir_type_id id, int32_t precision, int32_t scale);
const weir_type *type_array(weir_arena *pool, const weir_type *element);
const weir_type *type_map(weir_arena *pool, const weir_type *key, const weir_type *value);
/* Keeps the two arrays. Without `names`, the fields are EXPR$0, EXPR$1 and so on. */
const weir_type *type_row(weir_arena *pool, const char *const *names, const weir_type *const *types,
                          size_t count);
const weir_type *type_with_nullability(weir_arena *pool, const weir_type *type, bool nullable);

/* A type that a plugin has made, with all of today's members. NULL if it lacks a part, such as a
 * field's name, or is NULL itself. */
const weir_type *type_adopt(weir_arena *pool, const weir_type *made);

static inline bool type_is_exact_number(const weir_type *type)
{
    return weir_type_is_integer(type) || type->id == WEIR_TYPE_DECIMAL;
}

/* DATE, TIME and both timestamps. */
static inline bool type_is_temporal(const weir_type *type)
{
    return type->id >= WEIR_TYPE_DATE && type->id <= WEIR_TYPE_TIMESTAMP_LTZ;
}

static inline bool type_is_interval(const weir_type *type)
{
    return type->id == WEIR_TYPE_INTERVAL_MONTHS || type->id == WEIR_TYPE_INTERVAL_MILLIS;
}

static inline bool type_is_container(const weir_type *type)
{
    return type->id >= WEIR_TYPE_ARRAY;
}

/* A container's parts: a ROW's fields, a MAP's key and value, an ARRAY's element. */
size_t type_part_count(const weir_type *type);
const weir_type *type_part(const weir_type *type, size_t index);

/* A container like `shape` with other parts. Keeps the array. */
const weir_type *type_with_parts(weir_arena *pool, const weir_type *shape, const weir_type **parts);
/* Whether it is nested at most `depth` deep, and has at most `*parts_left` parts at all depths. */
bool type_is_within(const weir_type *type, size_t depth, size_t *parts_left);

/* An exact number's digits as a DECIMAL. Its scale is right as it is. */
int32_t type_digits(const weir_type *type);

bool type_equals(const weir_type *left, const weir_type *right);

/* The narrowest type that holds both, or NULL. */
const weir_type *type_common(weir_arena *pool, const weir_type *left, const weir_type *right);
/* The same as Flink finds it for arithmetic, CASE, constructors and UNION ALL, where FLOAT and
 * DOUBLE rank alike and the left one wins: FLOAT + DOUBLE is a FLOAT. */
const weir_type *type_merged(weir_arena *pool, const weir_type *left, const weir_type *right);

typedef const weir_type *type_joiner(weir_arena *pool, const weir_type *left,
                                     const weir_type *right);

/* Whether a value goes into a sink's column without a CAST. */
bool type_is_assignable(const weir_type *from, const weir_type *to);

/* For messages: without NOT NULL, and a string literal as a STRING. */
weir_type_text type_label(const weir_type *type);

#endif
