/*
 * Short cuts for scalars in their usual spelling. Each returns the position after the value, or
 * NULL to leave it to json_convert(), which would give the same result for all that these take.
 */
#ifndef JSON_SIMPLE_H
#define JSON_SIMPLE_H

#include "plan.h"

#include <weir/private/json.h>

enum {
    JSON_INTEGER_DIGITS = 18, /* so many fit an int64_t, whatever they are */
    JSON_DOUBLE_DIGITS = 15,  /* and so many a double, exactly */
};

static const uint64_t json_powers_of_ten[JSON_DOUBLE_DIGITS + 1] = {
    1,
    10,
    100,
    1000,
    10000,
    100000,
    1000000,
    10000000,
    100000000,
    1000000000,
    10000000000,
    100000000000,
    1000000000000,
    10000000000000,
    100000000000000,
    1000000000000000,
};

/* The number that the first 1 to 8 digits spell. Neighbours are joined, in three rounds. */
static inline uint64_t json_digits_value(uint64_t word, unsigned count)
{
    uint64_t digits = (word & weir_json_in_each_byte(0x0f)) << 8 * (WEIR_JSON_WORD_SIZE - count);
    uint64_t pairs = (digits * 10 + (digits >> 8)) & UINT64_C(0x00ff00ff00ff00ff);
    uint64_t fours = (pairs * 100 + (pairs >> 16)) & UINT64_C(0x0000ffff0000ffff);
    return (fours * 10000 + (fours >> 32)) & UINT64_C(0xffffffff);
}

/* Appends the digits at `at` to `*number`, which wraps if they are too many. */
static JSON_ALWAYS_INLINE const char *json_add_digits(const weir_json_scanner *scanner,
                                                      const char *at, uint64_t *number)
{
    while (scanner->end - at >= WEIR_JSON_WORD_SIZE) {
        uint64_t word = weir_json_load_word(at);
        unsigned count = weir_json_count_digits(word);
        if (count > 0) {
            *number = *number * json_powers_of_ten[count] + json_digits_value(word, count);
        }
        if (count < WEIR_JSON_WORD_SIZE) {
            return at + count;
        }
        at += WEIR_JSON_WORD_SIZE;
    }
    for (; weir_json_is_digit(weir_json_peek(scanner, at)); at++) {
        *number = *number * 10 + (uint64_t)(*at - '0');
    }
    return at;
}

/* Whether these digits may stand before a number's point. */
static inline bool json_is_whole_part(const char *digits, const char *end)
{
    return end > digits && (*digits != '0' || end == digits + 1);
}

static JSON_ALWAYS_INLINE const char *json_simple_integer(const weir_json_scanner *scanner,
                                                          const char *at, int64_t max,
                                                          weir_value *value)
{
    bool is_negative = weir_json_peek(scanner, at) == '-';
    const char *digits = is_negative ? at + 1 : at;
    uint64_t magnitude = 0;
    at = json_add_digits(scanner, digits, &magnitude);
    char next = weir_json_peek(scanner, at);
    if (!json_is_whole_part(digits, at) || at - digits > JSON_INTEGER_DIGITS || next == '.' ||
        (next | 0x20) == 'e' || magnitude > (uint64_t)max) {
        return NULL;
    }
    *value = weir_integer(is_negative ? -(int64_t)magnitude : (int64_t)magnitude);
    return at;
}

/* The quotient of two exact doubles is rounded correctly. */
static inline const char *json_simple_double(const weir_json_scanner *scanner, const char *at,
                                             weir_value *value)
{
    bool is_negative = weir_json_peek(scanner, at) == '-';
    const char *digits = is_negative ? at + 1 : at;
    uint64_t unscaled = 0;
    const char *point = json_add_digits(scanner, digits, &unscaled);
    at = weir_json_peek(scanner, point) == '.' ? json_add_digits(scanner, point + 1, &unscaled)
                                               : point;
    ptrdiff_t scale = at > point ? at - point - 1 : 0;
    if (!json_is_whole_part(digits, point) || at == point + 1 ||
        point - digits + scale > JSON_DOUBLE_DIGITS ||
        (weir_json_peek(scanner, at) | 0x20) == 'e') {
        return NULL;
    }
    double magnitude = (double)(int64_t)unscaled / (double)(int64_t)json_powers_of_ten[scale];
    *value = weir_real(is_negative ? -magnitude : magnitude);
    return at;
}

/* Does not branch on which of the two it is, since no processor can predict that. */
static inline const char *json_simple_boolean(const weir_json_scanner *scanner, const char *at,
                                              weir_value *value)
{
    if (scanner->end - at < WEIR_JSON_WORD_SIZE) {
        return NULL;
    }
    uint64_t word = weir_json_load_word(at);
    bool is_true = (word & UINT64_C(0xffffffff)) == weir_json_load_word("true\0\0\0");
    bool is_false = (word & UINT64_C(0xffffffffff)) == weir_json_load_word("false\0\0");
    if (is_true == is_false) {
        return NULL;
    }
    *value = weir_boolean(is_true);
    return at + strlen("true") + is_false;
}

#endif
