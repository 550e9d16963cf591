/* DECIMAL values: unscaled 128-bit integers of up to 38 digits. Rounding is half away from zero. */
#ifndef WEIR_UTIL_DECIMAL_H
#define WEIR_UTIL_DECIMAL_H

#include <weir/util/number.h>
#include <weir/value.h>

WEIR_BEGIN_DECLS

__extension__ typedef __int128 weir_int128;
__extension__ typedef unsigned __int128 weir_uint128;

enum { WEIR_DECIMAL_MAX_PRECISION = 38 };

static inline weir_int128 weir_unscaled(weir_value value)
{
    return (weir_int128)((weir_uint128)(uint64_t)value.high << 64 | value.low);
}

static inline weir_value weir_decimal(weir_int128 unscaled)
{
    weir_value value = {{0}, {(int64_t)(unscaled >> 64)}};
    value.low = (uint64_t)unscaled;
    return value;
}

/* For 0 to 38. */
weir_int128 weir_power_of_ten(int exponent);
bool weir_decimal_fits(weir_int128 unscaled, int precision);

/* From any scale, negative too, to DECIMAL(precision, scale). False if it does not fit. */
bool weir_decimal_rescale(weir_int128 unscaled, int from_scale, int precision, int scale,
                          weir_int128 *result);

/* An optional sign, then any number of digits with an optional point and exponent. */
weir_parse_result weir_parse_decimal(const char *text, size_t size, int precision, int scale,
                                     weir_int128 *unscaled);

/* By the double's shortest digits, as BigDecimal.valueOf. False if not finite or too large. */
bool weir_decimal_from_double(double value, int precision, int scale, weir_int128 *unscaled);
/* Rounds correctly. */
double weir_decimal_to_double(weir_int128 unscaled, int scale);

typedef enum weir_decimal_style {
    WEIR_DECIMAL_PLAIN,      /* BigDecimal.toPlainString: 0.00000012, 100.00 */
    WEIR_DECIMAL_SCIENTIFIC, /* toString: 1.2E-7, 100.00, 0E-10 */
    WEIR_DECIMAL_STRIPPED,   /* stripTrailingZeros, then toString: 1.2E-7, 1E+2, 0 */
} weir_decimal_style;

/* `scale` is from 0 to 38. */
size_t weir_format_decimal(char *out, weir_int128 unscaled, int scale, weir_decimal_style style);

WEIR_END_DECLS

#endif
