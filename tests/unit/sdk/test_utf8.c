#include "support.h"
#include <iconv.h>
#include <stdlib.h>
#include <weir/private/cpu.h>
#include <weir/util/utf8.h>

#include "utf8_check.h"

#define FFFD "\xef\xbf\xbd"

enum { LONGEST_TEXT = 200 };

/* The bytes at which the rules of UTF-8 change. */
static const char edges[] = "\x00\x7f\x80\x8f\x90\x9f\xa0\xbf\xc0\xc1\xc2\xdf\xe0\xe1\xed\xef"
                            "\xf0\xf1\xf4\xf5\xff";
enum { EDGE_COUNT = sizeof edges - 1 };

static bool is_valid_for_libc(iconv_t converter, char *text, size_t size)
{
    char converted[4 * LONGEST_TEXT];
    char *out = converted;
    size_t room = sizeof converted;
    return iconv(converter, &text, &size, &out, &room) == 0;
}

static void check_both_twins(const char *bytes, size_t size, bool expected)
{
    const char *text = fenced(bytes, size);
    assert_int_equal(weir_utf8_is_valid(text, size), expected);
    assert_int_equal(weir_utf8_check_portable(text, size), expected);
}

static void the_vector_path_is_used_unless_turned_off(void **state)
{
    (void)state;
    const char *setting = getenv("WEIR_SIMD");
    bool expected = false;
#ifdef __x86_64__
    expected = __builtin_cpu_supports("avx2");
#endif
    assert_int_equal(weir_use_avx2(), expected && !(setting && strcmp(setting, "off") == 0));
}

/* At the start, across the seams between blocks, and at the end. */
static void every_four_edge_bytes_are_judged_as_by_libc(void **state)
{
    (void)state;
    static const size_t places[] = {0, 14, 29, 30, 31, 36, 62, 66};
    iconv_t converter = iconv_open("UTF-32LE", "UTF-8");
    for (size_t n = 0; n < (size_t)EDGE_COUNT * EDGE_COUNT * EDGE_COUNT * EDGE_COUNT; n++) {
        char four[4];
        for (size_t i = 0, rest = n; i < sizeof four; i++, rest /= EDGE_COUNT) {
            four[i] = edges[rest % EDGE_COUNT];
        }
        bool expected = is_valid_for_libc(converter, four, sizeof four);
        char text[70];
        memset(text, 'a', sizeof text);
        memcpy(text + places[random_below(WEIR_COUNT_OF(places))], four, sizeof four);
        check_both_twins(text, sizeof text, expected);
    }
    assert_int_equal(iconv_close(converter), 0);
}

/* Writes `count` characters, and the offset of each one's end. Returns the size. */
static size_t write_random_text(char *text, size_t count, size_t *ends)
{
    static const size_t limits[] = {0x80, 0x800, 0xd800, 0x110000};
    size_t ascii_share = random_below(20);
    size_t size = 0;
    for (size_t i = 0; i < count; i++) {
        size_t code_point =
            random_below(random_below(ascii_share + 1) ? 0x80 : limits[random_below(4)]);
        bool is_surrogate = code_point >= 0xd800 && code_point <= 0xdfff;
        size += weir_utf8_encode(text + size, is_surrogate ? 0xe000 : (uint32_t)code_point);
        ends[i] = size;
    }
    return size;
}

static void damaged_and_cut_text_is_judged_as_by_libc(void **state)
{
    iconv_t converter = iconv_open("UTF-32LE", "UTF-8");
    for (int i = 0; i < 30000; i++) {
        char text[LONGEST_TEXT];
        size_t ends[LONGEST_TEXT / 4];
        size_t size = write_random_text(text, 1 + random_below(WEIR_COUNT_OF(ends)), ends);
        check_both_twins(text, size, true);
        if (i % 2) {
            text[random_below(size)] = edges[random_below(EDGE_COUNT)];
        } else {
            size = random_below(size);
        }
        check_both_twins(text, size, is_valid_for_libc(converter, text, size));

        weir_value repaired;
        assert_true(weir_utf8_repair(fenced(text, size), size, *state, &repaired));
        assert_true(weir_utf8_is_valid(repaired.bytes, weir_size(repaired)));
    }
    assert_int_equal(iconv_close(converter), 0);
}

static void one_bad_byte_is_found_at_every_place(void **state)
{
    (void)state;
    char text[100];
    for (size_t size = 1; size <= sizeof text; size++) {
        for (size_t at = 0; at < size; at++) {
            memset(text, 'a', size);
            text[at] = '\xe4';
            check_both_twins(text, size, false);
        }
    }
}

static void every_character_reads_back(void **state)
{
    (void)state;
    uint32_t decoded = 0;
    assert_int_equal(weir_utf8_decode(fenced("", 0), 0, &decoded), 0);
    for (uint32_t code_point = 0; code_point <= 0x110000; code_point++) {
        char text[4];
        size_t size = weir_utf8_encode(text, code_point);
        bool exists = code_point < 0xd800 || (code_point > 0xdfff && code_point <= 0x10ffff);
        assert_int_equal(weir_utf8_decode(text, size, &decoded), exists ? size : 0);
        assert_true(!exists || decoded == code_point);
    }
}

/* The expected texts are those of Java's new String(bytes, UTF_8). */
static void repair_replaces_what_java_replaces(void **state)
{
    static const char *const cases[][2] = {
        {"\xed\xa0\x80", FFFD},           {"\xed\xa0-", FFFD "-"},
        {"\xe0\x80", FFFD FFFD},          {"\xe0\xa0", FFFD},
        {"\xf0\x9f\x98", FFFD},           {"\xf0\x9f\x98-", FFFD "-"},
        {"\xf0\x80\x80", FFFD FFFD FFFD}, {"\xf4\x90\x80\x80", FFFD FFFD FFFD FFFD},
        {"\xc0\x80", FFFD FFFD},          {"\xc3", FFFD},
        {"\xe4\xb8中", FFFD "中"},
    };
    weir_value string;
    for (size_t i = 0; i < WEIR_COUNT_OF(cases); i++) {
        assert_true(
            weir_utf8_repair(fenced_text(cases[i][0]), strlen(cases[i][0]), *state, &string));
        assert_int_equal(string.size, strlen(cases[i][1]));
        assert_memory_equal(string.bytes, cases[i][1], weir_size(string));
    }
    const char *valid = "中";
    assert_true(weir_utf8_repair(valid, strlen(valid), *state, &string));
    assert_ptr_equal(string.bytes, valid);
}

static void characters_are_counted(void **state)
{
    (void)state;
    for (int i = 0; i < 2000; i++) {
        char bytes[LONGEST_TEXT];
        size_t ends[LONGEST_TEXT / 4];
        size_t count = random_below(WEIR_COUNT_OF(ends));
        size_t size = write_random_text(bytes, count, ends);
        const char *text = fenced(bytes, size);
        assert_int_equal(weir_utf8_length(text, size), count);
        assert_int_equal(weir_utf8_prefix(text, size, 0), 0);
        assert_int_equal(weir_utf8_prefix(text, size, count + 1), size);
        for (size_t taken = 1; taken <= count; taken++) {
            assert_int_equal(weir_utf8_prefix(text, size, taken), ends[taken - 1]);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_vector_path_is_used_unless_turned_off),
        cmocka_unit_test(every_four_edge_bytes_are_judged_as_by_libc),
        cmocka_unit_test(damaged_and_cut_text_is_judged_as_by_libc),
        cmocka_unit_test(one_bad_byte_is_found_at_every_place),
        cmocka_unit_test(every_character_reads_back),
        cmocka_unit_test(repair_replaces_what_java_replaces),
        cmocka_unit_test(characters_are_counted),
    };
    return cmocka_run_group_tests(tests, create_arena, destroy_arena);
}
