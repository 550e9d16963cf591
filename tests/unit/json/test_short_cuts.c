/* Values in their usual form take short cuts, which must end where the long way does. */
#include "codec.h"
#include "plain_copy.h"
#include "simple.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir/private/cpu.h>
#include <weir/private/json.h>

static uint64_t next_random(uint64_t *state)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *state ^ *state >> 32;
}

/* A number of up to 20 digits, with or without a point, and up to 9 bytes after it. */
static size_t make_number(char *text, size_t room, uint64_t *state)
{
    const char *sign = next_random(state) % 2 ? "-" : "";
    uint64_t whole = next_random(state);
    int size = snprintf(text, room, "%s%" PRIu64, sign, whole >> next_random(state) % 64);
    uint64_t decimals = next_random(state) % 2 ? next_random(state) % 16 : 0;
    for (uint64_t i = 0; i < decimals; i++) {
        if (i == 0) {
            text[size++] = '.';
        }
        text[size++] = (char)('0' + next_random(state) % 10);
    }
    memcpy(text + size, ",12345678", sizeof ",12345678");
    return (size_t)size + next_random(state) % 10;
}

static void numbers_agree_with_the_c_library(void **unused)
{
    (void)unused;
    uint64_t state = 1;
    size_t integers = 0;
    size_t doubles = 0;
    for (int i = 0; i < 100000; i++) {
        char text[64];
        weir_json_scanner scanner = {.end = text + make_number(text, sizeof text, &state)};
        weir_value value;
        const char *after = json_simple_integer(&scanner, text, INT64_MAX, &value);
        if (after) {
            assert_ptr_equal(after, strchr(text, ','));
            assert_int_equal(value.integer, strtoll(text, NULL, 10));
            integers++;
        }
        after = json_simple_double(&scanner, text, &value);
        if (after) {
            assert_ptr_equal(after, strchr(text, ','));
            assert_int_equal(value.low, weir_real(strtod(text, NULL)).low);
            doubles++;
        }
    }
    assert_true(integers > 30000 && doubles > 30000);
}

static void what_is_no_json_number_is_left_alone(void **unused)
{
    (void)unused;
    static const char *const texts[] = {"", "-", "01", "-00", "1.", "1.,       ", ".5", "+1", "1e"};
    for (size_t i = 0; i < WEIR_COUNT_OF(texts); i++) {
        weir_json_scanner scanner = {.end = texts[i] + strlen(texts[i])};
        weir_value value;
        assert_null(json_simple_integer(&scanner, texts[i], INT64_MAX, &value));
        assert_null(json_simple_double(&scanner, texts[i], &value));
    }
}

/* Writes `size` letters with `special` put in before the one at `place`. */
static void check_string(int size, int place, const char *special, const char *escaped)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ";
    weir_buffer expected = weir_buffer_make();
    weir_append_printf(&expected, "\"%.*s%s%.*s\"", place, letters, escaped, size - place,
                       letters + place);
    size_t total = (size_t)size + strlen(special);
    char *text = malloc(total > 0 ? total : 1);
    assert_non_null(text);
    if (text) {
        char *rest = mempcpy(mempcpy(text, letters, (size_t)place), special, strlen(special));
        memcpy(rest, letters + place, (size_t)(size - place));
    }
    weir_buffer out = weir_buffer_make();
    weir_json_append_string(&out, weir_bytes(text, total), WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS,
                            weir_use_avx2());
    assert_string_equal(weir_buffer_text(&out), weir_buffer_text(&expected));
    weir_buffer_free(&out);
    weir_buffer_free(&expected);
    free(text);
}

static void strings_are_escaped_at_any_size_and_place(void **unused)
{
    (void)unused;
    for (int size = 0; size <= 62; size++) {
        for (int place = 0; place <= size; place++) {
            check_string(size, place, "", "");
            check_string(size, place, "\"", "\\\"");
            check_string(size, place, "\x1f", "\\u001F");
            check_string(size, place, "中", "中");
            check_string(size, place, "😀", "\\uD83D\\uDE00");
        }
    }
}

static void a_plain_copy_misses_no_byte(void **unused)
{
    (void)unused;
    for (size_t size = 1; size <= JSON_LONGEST_PLAIN_COPY; size++) {
        for (size_t i = 0; i < 256 * size; i++) {
            char text[JSON_LONGEST_PLAIN_COPY];
            char copy[JSON_LONGEST_PLAIN_COPY] = {0};
            memset(text, 'a', size);
            text[i / 256] = (char)(i % 256);
            const char *stop = weir_json_plain_end_portable(text, text + size,
                                                            WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS);
            assert_int_equal(json_copy_plain(copy, text, size), stop == text + size);
            assert_memory_equal(copy, text, size);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_agree_with_the_c_library),
        cmocka_unit_test(what_is_no_json_number_is_left_alone),
        cmocka_unit_test(a_plain_copy_misses_no_byte),
        cmocka_unit_test(strings_are_escaped_at_any_size_and_place),
    };
    return cmocka_run_group_tests_name("json short cuts", tests, NULL, NULL);
}
