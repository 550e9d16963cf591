#include "support.h"
#include <weir/util/text.h>

typedef struct {
    weir_type_id id;
    int32_t precision;
    int32_t scale;
    const char *text;
    const char *expected; /* as it is written back, or the message */
} example;

static const char *read_and_write(const example *given, weir_status wanted, weir_buffer *out)
{
    weir_type type = {sizeof type, given->id, false, given->precision, given->scale};
    weir_value value;
    weir_error error;
    weir_error_init(&error);
    assert_true(weir_type_has_text(&type));
    assert_int_equal(
        weir_parse_value(&type, fenced_text(given->text), strlen(given->text), &value, &error),
        wanted);
    out->size = 0;
    if (wanted == WEIR_OK) {
        weir_append_value(out, &type, value);
    } else {
        weir_append_text(out, error.message);
    }
    return weir_buffer_text(out);
}

static void check_all(const example *examples, size_t count, weir_status wanted)
{
    weir_buffer out = weir_buffer_make();
    for (size_t i = 0; i < count; i++) {
        assert_string_equal(read_and_write(&examples[i], wanted, &out), examples[i].expected);
    }
    weir_buffer_free(&out);
}

static void values_read_back_in_their_usual_spelling(void **state)
{
    (void)state;
    static const example examples[] = {
        {WEIR_TYPE_BOOLEAN, 0, 0, "TRUE", "true"},
        {WEIR_TYPE_BOOLEAN, 0, 0, "false", "false"},
        {WEIR_TYPE_TINYINT, 0, 0, "-128", "-128"},
        {WEIR_TYPE_BIGINT, 0, 0, "+9223372036854775807", "9223372036854775807"},
        {WEIR_TYPE_DECIMAL, 5, 2, "-12.495", "-12.50"},
        {WEIR_TYPE_FLOAT, 0, 0, "0.1", "0.1"},
        {WEIR_TYPE_DOUBLE, 0, 0, "0.0000001", "1.0E-7"},
        {WEIR_TYPE_VARCHAR, WEIR_MAX_LENGTH, 0, "", ""},
        {WEIR_TYPE_DATE, 0, 0, "2024-02-29", "2024-02-29"},
        {WEIR_TYPE_TIME, 3, 0, "13:05:00.12345", "13:05:00.123"},
        {WEIR_TYPE_TIMESTAMP, 3, 0, "1969-12-31T23:59:59.2509", "1969-12-31 23:59:59.25"},
        {WEIR_TYPE_TIMESTAMP_LTZ, 0, 0, "2024-03-01 00:30:00+01:00", "2024-02-29 23:30:00Z"},
    };
    check_all(examples, WEIR_COUNT_OF(examples), WEIR_OK);
}

static void what_does_not_fit_is_a_bad_record(void **state)
{
    (void)state;
    static const example examples[] = {
        {WEIR_TYPE_BOOLEAN, 0, 0, "tru", "\"tru\" is not a valid BOOLEAN"},
        {WEIR_TYPE_TINYINT, 0, 0, "128", "\"128\" is out of range for TINYINT"},
        {WEIR_TYPE_INT, 0, 0, "", "\"\" is not a valid INT"},
        {WEIR_TYPE_DECIMAL, 3, 2, "9.995", "\"9.995\" is out of range for DECIMAL(3, 2)"},
        {WEIR_TYPE_FLOAT, 0, 0, "1e39", "\"1e39\" is out of range for FLOAT"},
        {WEIR_TYPE_VARCHAR, WEIR_MAX_LENGTH, 0, "\xff", "\"\\xff\" is not a valid STRING"},
        {WEIR_TYPE_DATE, 0, 0, "2023-02-29", "\"2023-02-29\" is out of range for DATE"},
        {WEIR_TYPE_TIMESTAMP, 0, 0, "2024-02-29 13:05:00Z",
         "\"2024-02-29 13:05:00Z\" is not a valid TIMESTAMP(0)"},
        {WEIR_TYPE_TIMESTAMP_LTZ, 0, 0, "2024-02-29 13:05:00",
         "\"2024-02-29 13:05:00\" is not a valid TIMESTAMP_LTZ(0)"},
    };
    check_all(examples, WEIR_COUNT_OF(examples), WEIR_BAD_RECORD);
}

static void bytes_and_containers_have_no_text(void **state)
{
    (void)state;
    static const weir_type_id ids[] = {WEIR_TYPE_NULL,      WEIR_TYPE_BINARY,
                                       WEIR_TYPE_VARBINARY, WEIR_TYPE_INTERVAL_MONTHS,
                                       WEIR_TYPE_ARRAY,     WEIR_TYPE_ROW + 1};
    for (size_t i = 0; i < WEIR_COUNT_OF(ids); i++) {
        assert_false(weir_type_has_text(&(weir_type){sizeof(weir_type), ids[i]}));
    }
}

static void a_type_without_text_is_no_records_fault(void **state)
{
    (void)state;
    static const weir_type element = {sizeof element, WEIR_TYPE_INT, true};
    static const weir_type array = {sizeof array, WEIR_TYPE_ARRAY, true, .element = &element};
    weir_value value;
    weir_error error;
    weir_error_init(&error);
    assert_int_equal(weir_parse_value(&array, "true", 4, &value, &error), WEIR_FATAL);
    assert_string_equal(error.message, "cannot read ARRAY<INT> from text");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_read_back_in_their_usual_spelling),
        cmocka_unit_test(what_does_not_fit_is_a_bad_record),
        cmocka_unit_test(a_type_without_text_is_no_records_fault),
        cmocka_unit_test(bytes_and_containers_have_no_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
