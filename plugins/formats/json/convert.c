#include "convert.h"

#include <strings.h>
#include <weir/private/json.h>
#include <weir/util/base64.h>
#include <weir/util/calendar.h>
#include <weir/util/decimal.h>

/* One conversion, with all that its refusal must name. */
typedef struct {
    const json_node *node;
    json_token token;
    weir_value *value;
    weir_error *error;
} conversion;

static bool is_string(json_token token)
{
    return token.first == '"';
}

static bool is_number(json_token token)
{
    return token.first == '-' || weir_json_is_digit(token.first);
}

static const char *kind_name(json_token token)
{
    if (is_string(token) || is_number(token)) {
        return is_string(token) ? "string" : "number";
    }
    if (token.first == '{' || token.first == '[') {
        return token.first == '{' ? "object" : "array";
    }
    return "boolean";
}

/* `reason` may be NULL. */
static weir_status refuse(const conversion *asked, const char *reason, const char *hint)
{
    weir_error_set(asked->error, "cannot read the %s %s as %s%s%s", kind_name(asked->token),
                   weir_quote(asked->token.text, asked->token.size).text,
                   weir_type_name(asked->node->type).text, reason ? ": " : "",
                   reason ? reason : "");
    weir_error_hint(asked->error, "%s", hint);
    return WEIR_BAD_RECORD;
}

static weir_status refuse_number(const conversion *asked, weir_parse_result result)
{
    if (result == WEIR_OUT_OF_RANGE) {
        return refuse(asked, "it is out of range", "Declare a type that holds larger numbers.");
    }
    if (is_string(asked->token) && memchr(asked->token.text, ',', asked->token.size)) {
        return refuse(asked, NULL,
                      "A number has no decimal comma or thousands separators. "
                      "Declare the field as STRING and convert it: "
                      "CAST(REPLACE(REPLACE(field, '.', ''), ',', '.') AS DOUBLE) for 1.234,5, or "
                      "CAST(REPLACE(field, ',', '') AS DOUBLE) for 1,234.5.");
    }
    return refuse(asked, NULL,
                  "A number has no thousands separators, unit or decimal comma. "
                  "Declare the field as STRING and convert it; TRY_CAST makes NULL of this value.");
}

static bool is_word(json_token token, const char *word)
{
    return token.size == strlen(word) && strncasecmp(token.text, word, token.size) == 0;
}

static weir_status to_boolean(const conversion *asked)
{
    bool truth = asked->token.first == 't' || is_word(asked->token, "true");
    if (!truth && asked->token.first != 'f' && !is_word(asked->token, "false")) {
        return refuse(asked, NULL,
                      "Only true and false are read. For other spellings, declare the field as "
                      "STRING and compare it.");
    }
    *asked->value = weir_boolean(truth);
    return WEIR_OK;
}

/* Whether a JSON number has only zeros after its point, once its exponent has moved that. */
static bool is_whole(json_token number)
{
    const char *end = number.text + number.size;
    const char *at = number.text;
    int64_t decimals = 0; /* up to the last digit that is not zero; negative for 100 */
    int64_t past_point = 0;
    bool is_zero = true;
    for (bool has_point = false; at < end && (*at | 0x20) != 'e'; at++) {
        has_point = has_point || *at == '.';
        past_point += has_point && *at != '.' ? 1 : 0;
        if (*at >= '1' && *at <= '9') {
            decimals = past_point;
            is_zero = false;
        } else if (!has_point) {
            decimals--;
        }
    }
    int64_t exponent = 0;
    if (at < end && weir_parse_integer(at + 1, (size_t)(end - at - 1), &exponent) != WEIR_PARSED) {
        return is_zero || at[1] != '-';
    }
    return is_zero || exponent >= decimals;
}

static weir_status to_integer(const conversion *asked)
{
    json_token token = asked->token;
    int64_t integer = 0;
    weir_parse_result result = weir_parse_integer(token.text, token.size, &integer);
    weir_int128 wide = integer;
    if (result == WEIR_MALFORMED && is_number(token)) {
        if (!is_whole(token)) {
            return refuse(
                asked, "it has a fraction",
                "Declare the field as DECIMAL or DOUBLE; CAST can then drop the fraction.");
        }
        result = weir_parse_decimal(token.text, token.size, WEIR_DECIMAL_MAX_PRECISION, 0, &wide);
    }
    if (result == WEIR_PARSED && (wide > asked->node->max || wide < -asked->node->max - 1)) {
        result = WEIR_OUT_OF_RANGE;
    }
    *asked->value = weir_integer((int64_t)wide);
    return result == WEIR_PARSED ? WEIR_OK : refuse_number(asked, result);
}

static weir_status to_real(const conversion *asked)
{
    json_token token = asked->token;
    double real = 0;
    weir_parse_result result;
    if (asked->node->type->id == WEIR_TYPE_DOUBLE) {
        result = weir_parse_double(token.text, token.size, &real);
    } else {
        float narrow = 0;
        result = weir_parse_float(token.text, token.size, &narrow);
        real = narrow;
    }
    *asked->value = weir_real(real);
    return result == WEIR_PARSED ? WEIR_OK : refuse_number(asked, result);
}

static weir_status to_decimal(const conversion *asked)
{
    const weir_type *type = asked->node->type;
    weir_int128 unscaled = 0;
    weir_parse_result result = weir_parse_decimal(asked->token.text, asked->token.size,
                                                  type->precision, type->scale, &unscaled);
    *asked->value = weir_decimal(unscaled);
    return result == WEIR_PARSED ? WEIR_OK : refuse_number(asked, result);
}

static weir_status to_bytes(const conversion *asked, weir_arena *arena)
{
    char *bytes = weir_alloc(arena, asked->token.size);
    if (!bytes) {
        return weir_out_of_memory(asked->error);
    }
    size_t size;
    if (!is_string(asked->token) ||
        !weir_base64_decode(bytes, &size, asked->token.text, asked->token.size)) {
        return refuse(asked, "it is not a Base64 string",
                      "To take it as it stands, declare the field as STRING.");
    }
    *asked->value = weir_bytes(bytes, size);
    return WEIR_OK;
}

static weir_status refuse_time(const conversion *asked, weir_parse_result result,
                               const char *spelling_hint)
{
    if (is_number(asked->token)) {
        return refuse(asked, "its unit is unknown",
                      "Declare the field as BIGINT and convert it: TO_TIMESTAMP_LTZ(field, 3) for "
                      "milliseconds since 1970, TO_TIMESTAMP_LTZ(field, 0) for seconds.");
    }
    if (result == WEIR_OUT_OF_RANGE) {
        return refuse(asked, "there is no such day or time", "");
    }
    return refuse(asked, NULL, spelling_hint);
}

static weir_status to_date(const conversion *asked)
{
    int64_t days = 0;
    weir_parse_result result = weir_parse_date(asked->token.text, asked->token.size, &days);
    if (result != WEIR_PARSED) {
        return refuse_time(asked, result,
                           "A DATE is written 2024-01-31. For another spelling, declare the field "
                           "as STRING and use TO_DATE(field, format).");
    }
    *asked->value = weir_integer(days);
    return WEIR_OK;
}

static weir_status to_time(const conversion *asked)
{
    int64_t nanos = 0;
    weir_parse_result result = weir_parse_time(asked->token.text, asked->token.size, &nanos);
    if (result != WEIR_PARSED) {
        return refuse_time(asked, result, "A TIME is written 23:59:58.");
    }
    *asked->value = weir_integer(weir_truncate_nanos(nanos, asked->node->type->precision));
    return WEIR_OK;
}

/* As in Flink, digits of a second past the type's precision are kept. */
static weir_status to_timestamp(const conversion *asked)
{
    weir_parsed_timestamp parsed;
    weir_parse_result result = weir_parse_timestamp(asked->token.text, asked->token.size, &parsed);
    if (result != WEIR_PARSED) {
        return refuse_time(asked, result,
                           "A timestamp is written 2024-01-31 23:59:58.123, or with a T for the "
                           "space. For another spelling, declare the field as STRING and use "
                           "TO_TIMESTAMP(field, format).");
    }
    bool is_instant = asked->node->type->id == WEIR_TYPE_TIMESTAMP_LTZ;
    int32_t offset = parsed.has_offset ? parsed.offset_seconds : 0;
    if (is_instant && !parsed.has_offset) {
        return refuse(asked, "it has no time zone",
                      "It needs Z or an offset such as +02:00 at its end. For local times, declare "
                      "the field as TIMESTAMP.");
    }
    if (!is_instant && offset != 0) {
        return refuse(asked, "its offset from UTC would be lost",
                      "Declare the field as TIMESTAMP_LTZ.");
    }
    *asked->value = weir_timestamp(parsed.local.integer - offset, parsed.local.nanos);
    return WEIR_OK;
}

static weir_status refuse_container(const conversion *asked)
{
    return refuse(asked,
                  asked->node->kind == JSON_ARRAY ? "it is not an array" : "it is not an object",
                  "To take any value, declare the field as STRING.");
}

weir_status json_convert(const json_node *node, json_token token, weir_arena *arena,
                         weir_value *value, weir_error *error)
{
    if (is_string(token) && node->kind != JSON_STRING) {
        weir_trim(&token.text, &token.size);
    }
    conversion asked = {node, token, value, error};
    switch (node->type->id) {
    case WEIR_TYPE_CHAR:
    case WEIR_TYPE_VARCHAR:
        *value = weir_bytes(token.text, token.size);
        return WEIR_OK;
    case WEIR_TYPE_BOOLEAN:
        return to_boolean(&asked);
    case WEIR_TYPE_FLOAT:
    case WEIR_TYPE_DOUBLE:
        return to_real(&asked);
    case WEIR_TYPE_DECIMAL:
        return to_decimal(&asked);
    case WEIR_TYPE_BINARY:
    case WEIR_TYPE_VARBINARY:
        return to_bytes(&asked, arena);
    case WEIR_TYPE_DATE:
        return to_date(&asked);
    case WEIR_TYPE_TIME:
        return to_time(&asked);
    case WEIR_TYPE_TIMESTAMP:
    case WEIR_TYPE_TIMESTAMP_LTZ:
        return to_timestamp(&asked);
    default:
        return node->kind == JSON_INTEGER ? to_integer(&asked) : refuse_container(&asked);
    }
}
