#include "literal.h"

#include <stdlib.h>
#include <weir/util/calendar.h>
#include <weir/util/decimal.h>

bool literal_supports(const weir_type *type)
{
    if (type->id == WEIR_TYPE_ARRAY) {
        return literal_supports(type->element);
    }
    return type->id == WEIR_TYPE_BOOLEAN || weir_type_is_number(type) ||
           weir_type_is_string(type) || weir_type_is_binary(type) || type->id == WEIR_TYPE_DATE ||
           type->id == WEIR_TYPE_TIME || weir_type_is_timestamp(type);
}

static void append_number(weir_buffer *out, const weir_type *type, weir_value value)
{
    char text[WEIR_FORMAT_MAX];
    size_t size;
    if (type->id == WEIR_TYPE_DECIMAL) {
        size = weir_format_decimal(text, weir_unscaled(value), type->scale, WEIR_DECIMAL_PLAIN);
    } else if (weir_type_is_real(type)) {
        size = type->id == WEIR_TYPE_FLOAT ? weir_format_float(text, (float)value.real)
                                           : weir_format_double(text, value.real);
        size -= memcmp(text + size - 2, ".0", 2) == 0 ? 2 : 0; /* as PostgreSQL spells it */
    } else {
        size = weir_format_integer(text, value.integer);
    }
    weir_append(out, text, size);
}

static void append_hex(weir_buffer *out, weir_value value)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < weir_size(value); i++) {
        unsigned char byte = (unsigned char)value.bytes[i];
        weir_append(out, (char[]){digits[byte >> 4], digits[byte & 15]}, 2);
    }
}

/* PostgreSQL's years have no sign and no zero. Returns the era, which ends the whole literal. */
static const char *append_day(weir_buffer *out, int64_t days)
{
    weir_date date = weir_date_of_days(days);
    if (date.year >= 1 && date.year <= 9999) {
        char text[WEIR_FORMAT_MAX];
        weir_append(out, text, weir_format_date(text, days));
    } else {
        long long year = date.year < 1 ? 1 - date.year : date.year;
        weir_append_printf(out, "%04lld-%02d-%02d", year, date.month, date.day);
    }
    return date.year < 1 ? " BC" : "";
}

static void append_time(weir_buffer *out, int64_t nanos_of_day)
{
    char text[WEIR_FORMAT_MAX];
    weir_append(out, text, weir_format_time(text, nanos_of_day, WEIR_DIGITS_FEWEST));
}

/* With both the wall-clock time and its offset, one text suits a column with or without a zone. */
static void append_timestamp(weir_buffer *out, weir_value local, int32_t offset)
{
    const char *era = append_day(out, weir_floor_div(local.integer, WEIR_SECONDS_PER_DAY));
    int64_t second = weir_floor_mod(local.integer, WEIR_SECONDS_PER_DAY);
    weir_append_byte(out, ' ');
    append_time(out, second * WEIR_NANOS_PER_SECOND + local.nanos);
    weir_append_byte(out, offset < 0 ? '-' : '+');
    char text[WEIR_FORMAT_MAX];
    weir_append(out, text,
                weir_format_time(text, abs(offset) * WEIR_NANOS_PER_SECOND, WEIR_DIGITS_SHORT));
    weir_append_text(out, era);
}

/* For a time that the clocks skip, this is the offset before the change, as in java.time. */
static int32_t offset_of_local(const weir_zone *zone, weir_value local)
{
    return (int32_t)(local.low - weir_zone_moment(zone, local).low);
}

static void append_element(weir_buffer *out, const weir_type *type, weir_value value,
                           const weir_zone *zone)
{
    if (weir_is_null(value)) {
        weir_append_text(out, "NULL");
        return;
    }
    const char *quote = type->id == WEIR_TYPE_ARRAY ? "" : "\"";
    weir_append_text(out, quote);
    if (weir_type_is_string(type)) {
        for (size_t i = 0; i < weir_size(value); i++) {
            if (value.bytes[i] == '"' || value.bytes[i] == '\\') {
                weir_append_byte(out, '\\');
            }
            weir_append_byte(out, value.bytes[i]);
        }
    } else {
        weir_append_text(out, weir_type_is_binary(type) ? "\\" : ""); /* for the one in \x */
        literal_append(out, type, value, zone);
    }
    weir_append_text(out, quote);
}

static void append_array(weir_buffer *out, const weir_type *type, weir_value array,
                         const weir_zone *zone)
{
    weir_append_byte(out, '{');
    for (size_t i = 0; i < weir_size(array); i++) {
        weir_append_text(out, i > 0 ? "," : "");
        append_element(out, type->element, array.items[i], zone);
    }
    weir_append_byte(out, '}');
}

void literal_append(weir_buffer *out, const weir_type *type, weir_value value,
                    const weir_zone *zone)
{
    switch (type->id) {
    case WEIR_TYPE_BOOLEAN:
        weir_append_text(out, value.integer ? "true" : "false");
        break;
    case WEIR_TYPE_CHAR:
    case WEIR_TYPE_VARCHAR:
        weir_append(out, value.bytes, weir_size(value));
        break;
    case WEIR_TYPE_BINARY:
    case WEIR_TYPE_VARBINARY:
        weir_append_text(out, "\\x");
        append_hex(out, value);
        break;
    case WEIR_TYPE_DATE:
        weir_append_text(out, append_day(out, value.integer));
        break;
    case WEIR_TYPE_TIME:
        append_time(out, value.integer);
        break;
    case WEIR_TYPE_TIMESTAMP:
        append_timestamp(out, value, offset_of_local(zone, value));
        break;
    case WEIR_TYPE_TIMESTAMP_LTZ:
        append_timestamp(out, weir_zone_local(zone, value), weir_zone_offset(zone, value.integer));
        break;
    case WEIR_TYPE_ARRAY:
        append_array(out, type, value, zone);
        break;
    default:
        append_number(out, type, value);
    }
}
