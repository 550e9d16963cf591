/* Flink's logical types. */
#ifndef WEIR_TYPE_H
#define WEIR_TYPE_H

#include <weir/memory.h>

WEIR_BEGIN_DECLS

/* A later host may have more, so refuse in `plan` an id that you do not know. */
typedef enum weir_type_id {
    WEIR_TYPE_NULL, /* of a bare NULL literal; never a column's type */
    WEIR_TYPE_BOOLEAN,
    WEIR_TYPE_TINYINT,
    WEIR_TYPE_SMALLINT,
    WEIR_TYPE_INT,
    WEIR_TYPE_BIGINT,
    WEIR_TYPE_DECIMAL,
    WEIR_TYPE_FLOAT,
    WEIR_TYPE_DOUBLE,
    WEIR_TYPE_CHAR,
    WEIR_TYPE_VARCHAR, /* STRING is VARCHAR(WEIR_MAX_LENGTH) */
    WEIR_TYPE_BINARY,
    WEIR_TYPE_VARBINARY, /* BYTES is VARBINARY(WEIR_MAX_LENGTH) */
    WEIR_TYPE_DATE,
    WEIR_TYPE_TIME,
    WEIR_TYPE_TIMESTAMP,
    WEIR_TYPE_TIMESTAMP_LTZ,
    WEIR_TYPE_INTERVAL_MONTHS,
    WEIR_TYPE_INTERVAL_MILLIS,
    WEIR_TYPE_ARRAY,
    WEIR_TYPE_MAP,
    WEIR_TYPE_MULTISET, /* a MAP from each element to its count, an INT */
    WEIR_TYPE_ROW,
} weir_type_id;

#define WEIR_MAX_LENGTH INT32_MAX

/* Types are immutable and live as long as the job. */
typedef struct weir_type {
    size_t struct_size;
    weir_type_id id;
    /* NOT NULL is enforced on a table's columns. Deeper down it is a declaration, so be ready for
     * a NULL there, and call it a bad record if it cannot be written. */
    bool nullable;
    int32_t precision; /* DECIMAL: digits; times: digits of a second; strings and bytes: length */
    int32_t scale;     /* DECIMAL */
    const struct weir_type *key;     /* MAP, MULTISET */
    const struct weir_type *element; /* ARRAY; the value of a MAP or MULTISET */
    size_t field_count;              /* ROW */
    const char *const *field_names;
    const struct weir_type *const *field_types;
} weir_type;

static inline bool weir_type_is_integer(const weir_type *type)
{
    return type->id >= WEIR_TYPE_TINYINT && type->id <= WEIR_TYPE_BIGINT;
}

static inline bool weir_type_is_real(const weir_type *type)
{
    return type->id == WEIR_TYPE_FLOAT || type->id == WEIR_TYPE_DOUBLE;
}

static inline bool weir_type_is_number(const weir_type *type)
{
    return type->id >= WEIR_TYPE_TINYINT && type->id <= WEIR_TYPE_DOUBLE;
}

static inline bool weir_type_is_string(const weir_type *type)
{
    return type->id == WEIR_TYPE_CHAR || type->id == WEIR_TYPE_VARCHAR;
}

static inline bool weir_type_is_binary(const weir_type *type)
{
    return type->id == WEIR_TYPE_BINARY || type->id == WEIR_TYPE_VARBINARY;
}

static inline bool weir_type_is_timestamp(const weir_type *type)
{
    return type->id == WEIR_TYPE_TIMESTAMP || type->id == WEIR_TYPE_TIMESTAMP_LTZ;
}

static inline bool weir_type_is_map(const weir_type *type)
{
    return type->id == WEIR_TYPE_MAP || type->id == WEIR_TYPE_MULTISET;
}

/* The largest value of an integer type. The smallest is its negative less one. */
int64_t weir_type_max(const weir_type *type);

/*
 * A nullable type in `arena`, for the caller to complete, or NULL. It starts as SQL's type of that
 * name without parameters, but that VARCHAR is STRING and VARBINARY is BYTES.
 */
weir_type *weir_type_create(weir_arena *arena, weir_type_id id);

/* The index of a ROW's field, or -1. */
ptrdiff_t weir_type_find_field(const weir_type *row, const char *name);

/* Appends the type as a CREATE TABLE would spell it. */
void weir_append_type(weir_buffer *out, const weir_type *type);

/* The same, cut to fit a message: printf("%s", weir_type_name(type).text). */
typedef struct weir_type_text {
    char text[160];
} weir_type_text;
weir_type_text weir_type_name(const weir_type *type);

/*
 * Which fields of a ROW a job reads. A decoder may leave the others NULL and skip their bytes; one
 * that ignores this is slower but right.
 */
typedef struct weir_usage {
    size_t struct_size;
    /* NULL: the whole value is read. Else an entry for each field, NULL where it is not read. */
    const struct weir_usage *const *fields;
} weir_usage;

/* How field `index` is used, or NULL if it is not. */
static inline const weir_usage *weir_field_usage(const weir_usage *row, size_t index)
{
    return row && row->fields ? row->fields[index] : row;
}

WEIR_END_DECLS

#endif
