/*
 * The wire format, without a schema. Each reader takes the bytes from `at` to `end` and returns
 * where it stopped, or NULL with the error set.
 */
#ifndef PB_WIRE_H
#define PB_WIRE_H

#include <endian.h>
#include <weir/error.h>
#include <weir/memory.h>
#include <weir/private/words.h>

/* For the small steps of the per-record loops, which the compiler would leave as calls. */
#define PB_INLINE static inline __attribute__((always_inline))

typedef enum {
    PB_WIRE_VARINT,
    PB_WIRE_FIXED64,
    PB_WIRE_DELIMITED,
    PB_WIRE_GROUP,
    PB_WIRE_GROUP_END,
    PB_WIRE_FIXED32,
} pb_wire_type;

enum { PB_LONGEST_VARINT = 10, PB_LARGEST_FIELD_NUMBER = (1 << 29) - 1 };

static inline uint32_t pb_tag(uint32_t number, pb_wire_type type)
{
    return number << 3 | type;
}

static inline uint64_t pb_tag_number(uint64_t tag)
{
    return tag >> 3;
}

static inline pb_wire_type pb_tag_type(uint64_t tag)
{
    return (pb_wire_type)(tag & 7);
}

/* The tag that closes the group which `tag` opens. */
static inline uint64_t pb_group_end(uint64_t tag)
{
    return tag + PB_WIRE_GROUP_END - PB_WIRE_GROUP;
}

/* These set an error, out of the readers' way. */
__attribute__((cold)) void pb_report_varint(size_t left, weir_error *error);
__attribute__((cold)) void pb_report_truncated(uint64_t wanted, size_t left, weir_error *error);
__attribute__((cold)) void pb_report_open_group(weir_error *error);
__attribute__((cold)) void pb_report_depth(weir_error *error);

typedef struct {
    const uint8_t *after; /* NULL with the error set */
    uint64_t value;
} pb_varint;

pb_varint pb_read_any_varint(const uint8_t *at, const uint8_t *end, weir_error *error);

PB_INLINE const uint8_t *pb_read_varint(const uint8_t *at, const uint8_t *end, uint64_t *value,
                                        weir_error *error)
{
    if (__builtin_expect(at < end && at[0] < 0x80, true)) {
        *value = at[0];
        return at + 1;
    }
    pb_varint read = pb_read_any_varint(at, end, error);
    *value = read.value;
    return read.after;
}

/* `size` is 4 or 8. */
static inline const uint8_t *pb_read_fixed(const uint8_t *at, const uint8_t *end, size_t size,
                                           uint64_t *value, weir_error *error)
{
    uint64_t little_endian = 0;
    *value = 0;
    if (size > (size_t)(end - at)) {
        pb_report_truncated(size, (size_t)(end - at), error);
        return NULL;
    }
    memcpy(&little_endian, at, size);
    *value = le64toh(little_endian);
    return at + size;
}

/* Reads a length, and checks that so many bytes follow. */
PB_INLINE const uint8_t *pb_read_length(const uint8_t *at, const uint8_t *end, size_t *size,
                                        weir_error *error)
{
    uint64_t length;
    at = pb_read_varint(at, end, &length, error);
    *size = (size_t)length;
    if (at && length > (size_t)(end - at)) {
        pb_report_truncated(length, (size_t)(end - at), error);
        return NULL;
    }
    return at;
}

/* Passes over the value that follows `tag`. Groups may nest `levels` deep. */
const uint8_t *pb_skip(const uint8_t *at, const uint8_t *end, uint64_t tag, size_t levels,
                       weir_error *error);

/* Needs room for PB_LONGEST_VARINT bytes. Returns where it stopped. */
static inline char *pb_put_varint(char *out, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *out++ = (char)(value | 0x80);
    }
    *out = (char)value;
    return out + 1;
}

#endif
