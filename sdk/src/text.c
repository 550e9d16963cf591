#include <weir/util/text.h>

#include <strings.h>
#include <weir/util/calendar.h>
#include <weir/util/decimal.h>
#include <weir/util/utf8.h>

bool weir_type_has_text(const weir_type *type)
{
    return type->id >= WEIR_TYPE_BOOLEAN && type->id <= WEIR_TYPE_TIMESTAMP_LTZ &&
           !weir_type_is_binary(type);
}

static size_t format_value(char *out, const weir_type *type, weir_value value)
{
    switch (type->id) {
    case WEIR_TYPE_DECIMAL:
        return weir_format_decimal(out, weir_unscaled(value), type->scale, WEIR_DECIMAL_PLAIN);
    case WEIR_TYPE_FLOAT:
        return weir_format_float(out, (float)value.real);
    case WEIR_TYPE_DOUBLE:
        return weir_format_double(out, value.real);
    case WEIR_TYPE_DATE:
        return weir_format_date(out, value.integer);
    case WEIR_TYPE_TIME:
        return weir_format_time(out, value.integer, WEIR_DIGITS_FEWEST);
    case WEIR_TYPE_TIMESTAMP:
    case WEIR_TYPE_TIMESTAMP_LTZ:
        return weir_format_timestamp(out, value, ' ', WEIR_DIGITS_FEWEST);
    default:
        return weir_format_integer(out, value.integer);
    }
}

void weir_append_value(weir_buffer *out, const weir_type *type, weir_value value)
{
    if (weir_type_is_string(type)) {
        weir_append(out, value.bytes, weir_size(value));
    } else if (type->id == WEIR_TYPE_BOOLEAN) {
        weir_append_text(out, value.integer ? "true" : "false");
    } else {
        char text[WEIR_FORMAT_MAX];
        weir_append(out, text, format_value(text, type, value));
        weir_append_text(out, type->id == WEIR_TYPE_TIMESTAMP_LTZ ? "Z" : "");
    }
}

static bool is_word(const char *text, size_t size, const char *word)
{
    return size == strlen(word) && strncasecmp(text, word, size) == 0;
}

static weir_parse_result parse_number(const weir_type *type, const char *text, size_t size,
                                      weir_value *value)
{
    weir_parse_result result;
    if (type->id == WEIR_TYPE_DECIMAL) {
        weir_int128 unscaled = 0;
        result = weir_parse_decimal(text, size, type->precision, type->scale, &unscaled);
        *value = weir_decimal(unscaled);
    } else if (type->id == WEIR_TYPE_FLOAT) {
        float real = 0;
        result = weir_parse_float(text, size, &real);
        value->real = real;
    } else if (type->id == WEIR_TYPE_DOUBLE) {
        result = weir_parse_double(text, size, &value->real);
    } else {
        result = weir_parse_integer(text, size, &value->integer);
        int64_t most = weir_type_max(type);
        if (result == WEIR_PARSED && (value->integer > most || value->integer < -most - 1)) {
            result = WEIR_OUT_OF_RANGE;
        }
    }
    return result;
}

static weir_parse_result parse_timestamp(const weir_type *type, const char *text, size_t size,
                                         weir_value *value)
{
    weir_parsed_timestamp parsed = {0};
    weir_parse_result result = weir_parse_timestamp(text, size, &parsed);
    /* Either mix-up would shift the time by some zone's offset, in silence. */
    if (result == WEIR_PARSED && parsed.has_offset != (type->id == WEIR_TYPE_TIMESTAMP_LTZ)) {
        return WEIR_MALFORMED;
    }
    *value = weir_timestamp(parsed.local.integer - parsed.offset_seconds,
                            weir_truncate_nanos(parsed.local.nanos, type->precision));
    return result;
}

static weir_parse_result parse(const weir_type *type, const char *text, size_t size,
                               weir_value *value)
{
    *value = weir_integer(0);
    if (weir_type_is_string(type)) {
        *value = weir_bytes(text, size);
        return weir_utf8_is_valid(text, size) ? WEIR_PARSED : WEIR_MALFORMED;
    }
    if (weir_type_is_number(type)) {
        return parse_number(type, text, size, value);
    }
    if (weir_type_is_timestamp(type)) {
        return parse_timestamp(type, text, size, value);
    }
    if (type->id == WEIR_TYPE_DATE) {
        weir_parse_result result = weir_parse_date(text, size, &value->integer);
        bool fits = value->integer >= INT32_MIN && value->integer <= INT32_MAX;
        return result == WEIR_PARSED && !fits ? WEIR_OUT_OF_RANGE : result;
    }
    if (type->id == WEIR_TYPE_TIME) {
        weir_parse_result result = weir_parse_time(text, size, &value->integer);
        value->integer = weir_truncate_nanos(value->integer, type->precision);
        return result;
    }
    value->integer = is_word(text, size, "true");
    return value->integer || is_word(text, size, "false") ? WEIR_PARSED : WEIR_MALFORMED;
}

weir_status weir_parse_value(const weir_type *type, const char *text, size_t size,
                             weir_value *value, weir_error *error)
{
    if (!weir_type_has_text(type)) {
        return WEIR_FAIL(error, WEIR_FATAL, "cannot read %s from text", weir_type_name(type).text);
    }
    weir_parse_result result = parse(type, text, size, value);
    if (result == WEIR_PARSED) {
        return WEIR_OK;
    }
    weir_type plain = {sizeof plain, type->id, true, type->precision, type->scale};
    weir_error_set(error, "%s is %s %s", weir_quote(text, size).text,
                   result == WEIR_OUT_OF_RANGE ? "out of range for" : "not a valid",
                   weir_type_name(&plain).text);
    if (weir_type_is_string(type)) {
        weir_error_hint(error, "Text must be in UTF-8.");
    } else if (weir_type_is_timestamp(type)) {
        weir_error_hint(error, "A TIMESTAMP is like 2024-02-29 13:05:00, and a TIMESTAMP_LTZ has Z "
                               "or an offset after that.");
    }
    return WEIR_BAD_RECORD;
}
