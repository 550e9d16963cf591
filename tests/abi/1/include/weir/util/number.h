/* Integers and floating-point numbers as text, spelt as Java spells them, whatever the locale. */
#ifndef WEIR_UTIL_NUMBER_H
#define WEIR_UTIL_NUMBER_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

/* Room enough for any weir_format_ function of the SDK. They return the size and add no NUL. */
enum { WEIR_FORMAT_MAX = 64 };

size_t weir_format_integer(char *out, int64_t value);
/* As Double.toString: the fewest digits that read back, "1.0", "1.0E7", "NaN", "-Infinity". */
size_t weir_format_double(char *out, double value);
size_t weir_format_float(char *out, float value);

/* Those digits as a number: digits * 10^exponent, with no zeros at the end of `digits`. */
typedef struct weir_digits {
    uint64_t digits;
    int exponent;
} weir_digits;

/* For a finite value; the sign is ignored, and zero is {0, 0}. */
weir_digits weir_shortest_double(double value);
weir_digits weir_shortest_float(float value);

typedef enum weir_parse_result {
    WEIR_PARSED,
    WEIR_MALFORMED,
    WEIR_OUT_OF_RANGE,
} weir_parse_result;

/* The SDK's parsers take the whole text, without spaces around it, and read no byte past it. */

/* An optional sign, then digits. */
weir_parse_result weir_parse_integer(const char *text, size_t size, int64_t *value);
/* An optional sign, then digits with an optional point and exponent, or "NaN" or "Infinity".
 * Rounds correctly. For a number too large it gives an infinity and WEIR_OUT_OF_RANGE. */
weir_parse_result weir_parse_double(const char *text, size_t size, double *value);
weir_parse_result weir_parse_float(const char *text, size_t size, float *value);

/* Takes bytes up to the space character off both ends, as Java's String.trim does. */
void weir_trim(const char **text, size_t *size);

WEIR_END_DECLS

#endif
