/* The 16-byte value. It carries no tag: its type is known from planning. */
#ifndef WEIR_VALUE_H
#define WEIR_VALUE_H

#include <weir/base.h>

/*
 *   type                        first word                     second word
 *   BOOLEAN                     integer: 0 or 1                0
 *   TINYINT to BIGINT           integer                        0
 *   FLOAT, DOUBLE               real (a FLOAT, widened)        0
 *   DECIMAL                     low, high: the unscaled number in two's complement
 *   CHAR, VARCHAR               bytes: valid UTF-8             size in bytes
 *   BINARY, VARBINARY           bytes                          size in bytes
 *   DATE                        integer: days since 1970       0
 *   TIME                        integer: nanoseconds of day    0
 *   TIMESTAMP, TIMESTAMP_LTZ    integer: seconds since 1970    nanos: 0 to 999,999,999
 *   INTERVAL YEAR TO MONTH      integer: months                0
 *   INTERVAL DAY TO SECOND      integer: milliseconds          0
 *   ARRAY                       items                          size: elements
 *   MAP, MULTISET               items: key, value, key, ...    size: entries, with distinct keys
 *   ROW                         items                          size: fields
 *
 * NULL of any type has WEIR_NULL_MARK as its second word, which no 38-digit decimal can have.
 * `bytes` is no C string: it need not end in a NUL, and may hold some. It is never a null pointer,
 * but `items` may be one for size 0. One key of a map may be NULL, and keys are distinct as
 * weir_compare() has it. A value owns nothing and is never changed by those it is handed to. This
 * layout is frozen.
 */
typedef struct weir_value {
    union {
        int64_t integer;
        double real;
        const char *bytes;
        const struct weir_value *items;
        uint64_t low;
    };
    union {
        int64_t size;
        int64_t nanos;
        int64_t high;
    };
} weir_value;

#define WEIR_NULL_MARK INT64_MIN

static inline bool weir_is_null(weir_value value)
{
    return value.size == WEIR_NULL_MARK;
}

static inline weir_value weir_null(void)
{
    weir_value value = {{0}, {WEIR_NULL_MARK}};
    return value;
}

static inline weir_value weir_integer(int64_t integer)
{
    weir_value value = {{integer}, {0}};
    return value;
}

static inline weir_value weir_boolean(bool truth)
{
    return weir_integer(truth ? 1 : 0);
}

static inline weir_value weir_real(double real)
{
    weir_value value = {{0}, {0}};
    value.real = real;
    return value;
}

static inline weir_value weir_timestamp(int64_t seconds, int64_t nanos)
{
    weir_value value = {{seconds}, {nanos}};
    return value;
}

/* A string or binary value that points at `bytes`. */
static inline weir_value weir_bytes(const char *bytes, size_t size)
{
    weir_value value = {{0}, {(int64_t)size}};
    value.bytes = bytes ? bytes : "";
    return value;
}

/* An ARRAY or ROW of `size` items, or a MAP of `size` entries. */
static inline weir_value weir_items(const weir_value *items, size_t size)
{
    weir_value value = {{0}, {(int64_t)size}};
    value.items = items;
    return value;
}

/* The size of a string, binary, ARRAY, MAP or ROW value that is not NULL. */
static inline size_t weir_size(weir_value value)
{
    return (size_t)value.size;
}

#endif
