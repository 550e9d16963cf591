/* Copies a short string and looks for what needs an escape in one go, with few branches. */
#ifndef JSON_PLAIN_COPY_H
#define JSON_PLAIN_COPY_H

#include "plan.h"

#include <weir/private/json.h>

typedef uint8_t json_bytes __attribute__((vector_size(16)));
typedef uint32_t json_quarters __attribute__((vector_size(16)));
typedef uint64_t json_halves __attribute__((vector_size(16)));

enum { JSON_LONGEST_PLAIN_COPY = 4 * sizeof(json_bytes) };

static inline json_bytes json_find_escapes(json_bytes bytes)
{
    /* Control characters wrap around, so one comparison finds both ends of the range. */
    return (json_bytes)((bytes - ' ' >= WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS - ' ') |
                        (bytes == '"') | (bytes == '\\'));
}

static inline uint32_t json_copy_quarter(char *to, const char *from, size_t offset)
{
    uint32_t quarter;
    memcpy(&quarter, from + offset, sizeof quarter);
    memcpy(to + offset, &quarter, sizeof quarter);
    return quarter;
}

static inline json_bytes json_copy_vector(char *to, const char *from, size_t offset)
{
    json_bytes bytes;
    memcpy(&bytes, from + offset, sizeof bytes);
    memcpy(to + offset, &bytes, sizeof bytes);
    return json_find_escapes(bytes);
}

/* Four pieces that overlap cover any size from one piece to four. False if the text is empty or too
 * long, or is not all plain. */
static JSON_ALWAYS_INLINE bool json_copy_plain(char *to, const char *from, size_t size)
{
    json_bytes escapes;
    if (size >= 4 && size <= 16) {
        size_t step = size / 8 * 4;
        escapes = json_find_escapes((json_bytes)(json_quarters){
            json_copy_quarter(to, from, 0), json_copy_quarter(to, from, step),
            json_copy_quarter(to, from, size - 4 - step), json_copy_quarter(to, from, size - 4)});
    } else if (size > 16 && size <= JSON_LONGEST_PLAIN_COPY) {
        size_t step = size / 32 * 16;
        escapes = json_copy_vector(to, from, 0) | json_copy_vector(to, from, step) |
                  json_copy_vector(to, from, size - 16 - step) |
                  json_copy_vector(to, from, size - 16);
    } else if (size > 0 && size < 4) {
        to[0] = from[0];
        to[size / 2] = from[size / 2];
        to[size - 1] = from[size - 1];
        uint64_t word = weir_json_gather_word(from, size);
        escapes = json_find_escapes((json_bytes)(json_halves){word, word});
    } else {
        return false;
    }
    return (((json_halves)escapes)[0] | ((json_halves)escapes)[1]) == 0;
}

#endif
