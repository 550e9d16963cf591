/* How far a damaged record reaches, and what to say about it. */
#ifndef JSON_DAMAGE_H
#define JSON_DAMAGE_H

#include <weir/error.h>
#include <weir/private/json.h>

/* The first CR or LF, or `end`. */
const char *json_line_end(const char *at, const char *end);

/* Whether a line is how Kafka's console consumer prints a message without a value. */
static inline bool json_is_tombstone(const char *at, const char *line_end)
{
    return line_end - at == 4 && memcmp(at, "null", 4) == 0;
}

/*
 * Where the damaged record at `start` is taken to end: with its first line, so that a record that
 * was cut off spares the next, unless its layout shows that it goes on. `margin` is how far its
 * line is indented. `end` if the input so far does not show that.
 */
const char *json_damaged_record_end(const char *start, const char *end, size_t margin);

/* Words the scanner's fault in the record at `start`. Keeps the field that `error` names. */
void json_explain_damage(const weir_json_scanner *scanner, const char *start, weir_error *error);

/* Adds to those words how much is skipped, if more objects lie between the fault and `end`. */
void json_explain_loss(const weir_json_scanner *scanner, const char *start, const char *end,
                       weir_error *error);

#endif
