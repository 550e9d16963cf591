/* The short cuts on whole words, against the same work done a byte at a time. */
#include "support.h"

#include <weir/private/words.h>

enum { LONGEST = 70 };

static void varints_of_up_to_eight_bytes_are_read(void **unused)
{
    (void)unused;
    for (unsigned shift = 0; shift < 64; shift++) {
        for (unsigned after = 0; after < 256; after += 51) {
            uint64_t number = UINT64_C(0xb5e3c9a7d1f86b4d) >> shift;
            uint8_t bytes[16];
            memset(bytes, (int)after, sizeof bytes);
            size_t size = 0;
            for (uint64_t rest = number; rest > 0; rest >>= 7) {
                bytes[size++] = (uint8_t)(rest >= 0x80 ? rest | 0x80 : rest);
            }
            uint64_t value = 0;
            assert_int_equal(weir_varint_in_word(weir_load_word(bytes), &value),
                             size <= 8 ? size : 0);
            assert_int_equal(value, size <= 8 ? number : 0);
        }
    }
}

static void no_byte_escapes_the_look_for_ascii(void **unused)
{
    (void)unused;
    enum { BEFORE = 16 };
    for (size_t size = 0; size <= LONGEST; size++) {
        uint8_t record[BEFORE + LONGEST + 1];
        memset(record, 0xff, sizeof record);
        uint8_t *text = memset(record + BEFORE, 'a', size);
        assert_int_equal(weir_is_short_ascii(record, text, size), size <= 64);
        assert_int_equal(weir_is_short_ascii(text, text, size), size >= 16 && size <= 64);
        for (size_t place = 0; place < size; place++) {
            text[place] = 0x80;
            assert_false(weir_is_short_ascii(record, text, size));
            text[place] = 'a';
        }
    }
}

static void a_short_copy_is_exact(void **unused)
{
    (void)unused;
    static const char letters[] = "abcdefghijklmnopqrstuvwxyz";
    for (size_t size = 0; size < sizeof letters; size++) {
        char copy[sizeof letters + 1] = {0};
        char expected[sizeof copy] = {0};
        weir_copy_short(copy + 1, letters, size);
        memcpy(expected + 1, letters, size);
        assert_memory_equal(copy, expected, sizeof copy);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(varints_of_up_to_eight_bytes_are_read),
        cmocka_unit_test(no_byte_escapes_the_look_for_ascii),
        cmocka_unit_test(a_short_copy_is_exact),
    };
    return cmocka_run_group_tests_name("words", tests, NULL, NULL);
}
