/*
 * Avro's binary encoding. Each reader takes the bytes from `at` to the input's end, and returns
 * where it stopped, or NULL with the error set.
 */
#ifndef AV_WIRE_H
#define AV_WIRE_H

#include "schema.h"

#include <weir/private/words.h>

/* For the small steps of the per-record loops, which the compiler would leave as calls. */
#define AV_INLINE static inline __attribute__((always_inline))

enum {
    AV_LONGEST_VARINT = 10,
    /* Items that take no bytes, such as nulls, cannot be counted against the bytes that remain. */
    AV_MOST_EMPTY_ITEMS = 1 << 16,
    AV_MOST_EMPTY_FIELDS = 1 << 24,
};

typedef struct {
    const uint8_t *end;
    weir_error *error;
    size_t levels_left;
    size_t empty_items; /* so far */
    size_t empty_fields;
    bool checks_text; /* a string that is skipped must be UTF-8 too */
} av_input;

/* These set an error and return NULL, out of the readers' way. */
__attribute__((cold)) const uint8_t *av_report_length(av_input *in, const uint8_t *at,
                                                      int64_t length);
__attribute__((cold)) const uint8_t *av_report_index(av_input *in, const av_schema *schema,
                                                     int64_t index);

AV_INLINE int64_t av_unzigzag(uint64_t bits)
{
    return (int64_t)(bits >> 1) ^ -(int64_t)(bits & 1);
}

typedef struct {
    const uint8_t *after; /* NULL with the error set */
    int64_t value;
} av_long;

av_long av_read_any_long(av_input *in, const uint8_t *at);

AV_INLINE const uint8_t *av_read_long(av_input *in, const uint8_t *at, int64_t *value)
{
    if (__builtin_expect(at < in->end && at[0] < 0x80, true)) {
        *value = av_unzigzag(at[0]);
        return at + 1;
    }
    av_long read = av_read_any_long(in, at);
    *value = read.value;
    return read.after;
}

AV_INLINE const uint8_t *av_read_fixed(av_input *in, const uint8_t *at, int64_t size,
                                       weir_value *bytes)
{
    *bytes = weir_bytes((const char *)at, (size_t)size);
    if ((uint64_t)size > (uint64_t)(in->end - at)) {
        av_report_length(in, at, size);
        return NULL;
    }
    return at + size;
}

AV_INLINE const uint8_t *av_read_bytes(av_input *in, const uint8_t *at, weir_value *bytes)
{
    if (__builtin_expect(at < in->end && (at[0] & 0x81) == 0, true)) { /* from 0 to 63 */
        return av_read_fixed(in, at + 1, at[0] / 2, bytes);
    }
    int64_t size;
    at = av_read_long(in, at, &size);
    return at ? av_read_fixed(in, at, size, bytes) : NULL;
}

/* Reads which branch of a union or symbol of an enum follows. */
AV_INLINE const uint8_t *av_read_index(av_input *in, const uint8_t *at, const av_schema *schema,
                                       int64_t *index)
{
    at = av_read_long(in, at, index);
    if (at && (uint64_t)*index >= schema->count) {
        av_report_index(in, schema, *index);
        return NULL;
    }
    return at;
}

/* Reads the start of a block of an array or map. The last has no items. */
const uint8_t *av_read_count(av_input *in, const uint8_t *at, const av_schema *collection,
                             size_t *count);
bool av_check_text(av_input *in, weir_value text);

/* Passes over one value. */
const uint8_t *av_skip(av_input *in, const uint8_t *at, const av_schema *schema);

/* Needs room for AV_LONGEST_VARINT bytes. Returns how many it took. */
AV_INLINE size_t av_put_long(char *room, int64_t value)
{
    uint64_t bits = (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0);
    size_t size = 0;
    for (; bits >= 0x80; bits >>= 7) {
        room[size++] = (char)(bits | 0x80);
    }
    room[size] = (char)bits;
    return size + 1;
}

AV_INLINE void av_append_long(weir_buffer *out, int64_t value)
{
    char *room = weir_reserve(out, AV_LONGEST_VARINT);
    if (room) {
        out->size += av_put_long(room, value);
    }
}

AV_INLINE void av_append_bytes(weir_buffer *out, const char *bytes, size_t size)
{
    char *room = weir_reserve(out, AV_LONGEST_VARINT + size);
    if (room) {
        size_t head = av_put_long(room, (int64_t)size);
        weir_copy_short(room + head, size > 0 ? bytes : "", size);
        out->size += head + size;
    }
}

/* `kind` is AV_FLOAT or AV_DOUBLE. */
void av_append_real(weir_buffer *out, av_kind kind, double real);

#endif
