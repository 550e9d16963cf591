#include "numeral.h"

#include <weir/private/json.h>
#include <weir/util/number.h>

enum { LEAST_PLAIN_EXPONENT = -6 };

/* Past any BigDecimal's, and far from overflow. */
static const int64_t huge_exponent = INT64_C(1) << 40;

typedef struct {
    int sign;
    const char *digits; /* from the first that is not zero; "0" for zero */
    int64_t count;      /* of digits */
    int64_t point_at;   /* how many of them come before a point in the text */
    int64_t exponent;   /* of the first digit */
} numeral;

bool is_numeral(weir_value text)
{
    double real;
    return text.size > 0 && text.bytes[text.size - 1] <= '9' && /* not NaN or Infinity */
           weir_parse_double(text.bytes, weir_size(text), &real) != WEIR_MALFORMED;
}

/* From the letter E, if there is one. */
static int64_t read_exponent(const char *at, const char *end)
{
    int64_t sign = 1;
    int64_t magnitude = 0;
    for (; at < end && magnitude < huge_exponent; at++) {
        if (*at == '-') {
            sign = -1;
        } else if (weir_json_is_digit(*at)) {
            magnitude = magnitude * 10 + (*at - '0');
        }
    }
    return sign * (magnitude < huge_exponent ? magnitude : huge_exponent);
}

static numeral read_numeral(weir_value text)
{
    numeral number = {.digits = "0", .point_at = INT64_MAX};
    const char *at = text.bytes;
    const char *end = at + text.size;
    bool in_fraction = false;
    int64_t scale = 0;
    for (; at < end && (*at | 0x20) != 'e'; at++) {
        if (*at == '.') {
            in_fraction = true;
            number.point_at = number.count > 0 ? number.count : INT64_MAX;
        } else if (weir_json_is_digit(*at)) {
            number.digits = number.count == 0 ? at : number.digits;
            number.count += number.count > 0 || *at != '0' ? 1 : 0;
            scale += in_fraction ? 1 : 0;
        }
    }
    if (number.count == 0) {
        number.count = 1;
    } else {
        number.sign = text.bytes[0] == '-' ? -1 : 1;
    }
    number.exponent = read_exponent(at, end) - scale + number.count - 1;
    return number;
}

/* Zeros lie on both sides of the digits. */
static char digit_at(const numeral *number, int64_t index)
{
    if (index < 0 || index >= number->count) {
        return '0';
    }
    return number->digits[index < number->point_at ? index : index + 1];
}

/* The digits from `first` on, with a point after the one at `last_whole` if more follow. */
static void append_digits(weir_buffer *out, const numeral *number, int64_t first,
                          int64_t last_whole)
{
    for (int64_t i = first; i < number->count; i++) {
        if (i == last_whole + 1) {
            weir_append_byte(out, '.');
        }
        weir_append_byte(out, digit_at(number, i));
    }
}

void append_numeral(weir_buffer *out, weir_value text)
{
    numeral number = read_numeral(text);
    int64_t exponent = number.exponent;
    if (exponent > INT32_MAX || exponent < INT32_MIN) {
        weir_append(out, text.bytes, weir_size(text));
        return;
    }
    if (number.sign < 0) {
        weir_append_byte(out, '-');
    }
    if (exponent < number.count && exponent >= LEAST_PLAIN_EXPONENT) {
        append_digits(out, &number, exponent < 0 ? exponent : 0, exponent);
        return;
    }
    append_digits(out, &number, 0, 0);
    weir_append_text(out, exponent < 0 ? "E" : "E+");
    char digits[WEIR_FORMAT_MAX];
    weir_append(out, digits, weir_format_integer(digits, exponent));
}

static int compare_magnitudes(const numeral *left, const numeral *right)
{
    if (left->exponent != right->exponent) {
        return left->exponent < right->exponent ? -1 : 1;
    }
    int order = 0;
    for (int64_t i = 0; order == 0 && (i < left->count || i < right->count); i++) {
        order = digit_at(left, i) - digit_at(right, i);
    }
    return order;
}

int compare_numerals(weir_value left, weir_value right)
{
    numeral first = read_numeral(left);
    numeral second = read_numeral(right);
    if (first.sign != second.sign) {
        return first.sign - second.sign;
    }
    return first.sign * compare_magnitudes(&first, &second);
}
