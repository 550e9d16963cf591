/* Single values as text and back, for formats and connectors that have no spelling of their own. */
#ifndef WEIR_UTIL_TEXT_H
#define WEIR_UTIL_TEXT_H

#include <weir/error.h>
#include <weir/type.h>

WEIR_BEGIN_DECLS

/* The types that the two calls below take: BOOLEAN, numbers, strings, dates and times. */
bool weir_type_has_text(const weir_type *type);

/* Appends a value that is not NULL: true, -12.50, 1.0E-7, 2024-02-29, 2024-02-29 13:05:00.25, or a
 * string as it is. A TIMESTAMP_LTZ is in UTC, and ends in Z. */
void weir_append_value(weir_buffer *out, const weir_type *type, weir_value value);

/*
 * Reads what that writes, and also ISO 8601 with a T or, for a TIMESTAMP_LTZ, any offset. Digits
 * past a DECIMAL's scale are rounded, and those past a time's precision are dropped. A string
 * points into `text`. Any other text is WEIR_BAD_RECORD, and any other type WEIR_FATAL.
 */
weir_status weir_parse_value(const weir_type *type, const char *text, size_t size,
                             weir_value *value, weir_error *error);

WEIR_END_DECLS

#endif
