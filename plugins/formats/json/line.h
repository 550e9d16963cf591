/*
 * A copy of one line of input, made so that the quick reader need not check for its end: a line
 * feed follows it, which no step passes, and JSON_REACH bytes may be read from there. Its UTF-8 is
 * sound, and where its strings may end is marked.
 */
#ifndef JSON_LINE_H
#define JSON_LINE_H

#include "plan.h"

#include <immintrin.h>
#include <weir/private/json.h>

#define JSON_AVX2 __attribute__((target("avx2,bmi,bmi2")))
#define JSON_AVX2_INLINE JSON_AVX2 static JSON_ALWAYS_INLINE

enum { JSON_REACH = 32, JSON_LINE_BLOCK = 64, JSON_LONGEST_LINE = 32 * 1024 };

typedef struct json_line {
    char text[JSON_LONGEST_LINE + 2 * JSON_LINE_BLOCK];
    /* A bit for each quote, backslash and control character. */
    char stops[(JSON_LONGEST_LINE + 2 * JSON_LINE_BLOCK) / 8];
    size_t size;
    const char *input;
} json_line;

/* Takes the bytes before a line feed, or all of them: at most JSON_LONGEST_LINE. False if they are
 * not UTF-8. */
JSON_AVX2 bool json_line_take(json_line *line, const char *input, size_t size);

static inline const char *json_line_in_input(const json_line *line, const char *at)
{
    return line->input + (at - line->text);
}

JSON_AVX2_INLINE __m256i json_load(const char *at)
{
    return _mm256_loadu_si256((const __m256i *)at);
}

/* Some of the stops from a place on: at least one. */
typedef struct {
    const char *from;
    uint64_t bits;
} json_stops;

/* Each string waits for the end of the one before. Bits tell that in half the time of a vector. */
JSON_AVX2_INLINE json_stops json_line_stops_from(const json_line *line, const char *at)
{
    enum { SURE_BITS = 56 };
    for (;; at += SURE_BITS) {
        size_t place = (size_t)(at - line->text);
        uint64_t bits = weir_json_load_word(&line->stops[place / 8]) >> place % 8;
        if (__builtin_expect(bits != 0, true)) {
            return (json_stops){at, bits};
        }
    }
}

JSON_AVX2_INLINE const char *json_first_stop(json_stops stops)
{
    return stops.from + _tzcnt_u64(stops.bits);
}

JSON_AVX2_INLINE const char *json_line_next_stop(const json_line *line, const char *at)
{
    return json_first_stop(json_line_stops_from(line, at));
}

#endif
