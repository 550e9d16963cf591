/* The vector search, the portable one and the rule that both follow must agree. */
#include "codec.h"

#include <stdlib.h>
#include <weir/private/cpu.h>
#include <weir/private/json.h>

static const weir_json_ceiling ceilings[] = {
    WEIR_JSON_BELOW_NON_ASCII, WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS, WEIR_JSON_BELOW_NON_UTF8};

static void expect_stop(const char *text, size_t size, weir_json_ceiling ceiling, size_t stop)
{
    assert_ptr_equal(weir_json_plain_end(text, text + size, ceiling, false), text + stop);
    assert_ptr_equal(weir_json_plain_end(text, text + size, ceiling, weir_use_avx2()), text + stop);
}

static void check_each_byte_at(char *text, size_t size, size_t place, weir_json_ceiling ceiling)
{
    char before = text[place];
    for (unsigned byte = 0; byte < 256; byte++) {
        bool stops = byte < ' ' || byte == '"' || byte == '\\' || byte >= ceiling;
        text[place] = (char)byte;
        expect_stop(text, size, ceiling, stops ? place : size);
    }
    text[place] = before;
}

static void every_byte_in_every_place_of_every_size(void **unused)
{
    (void)unused;
    for (size_t size = 1; size <= 2 * WEIR_JSON_VECTOR_SIZE + 3; size++) {
        char *text = malloc(size);
        assert_non_null(text);
        for (size_t i = 0; text && i < WEIR_COUNT_OF(ceilings); i++) {
            memset(text, (int)ceilings[i] - 1, size);
            for (size_t place = 0; place < size; place++) {
                check_each_byte_at(text, size, place, ceilings[i]);
            }
        }
        free(text);
    }
}

static void the_first_of_several_stops_counts(void **unused)
{
    (void)unused;
    char text[100];
    for (size_t first = 0; first < sizeof text; first++) {
        memset(text, ' ', first);
        memset(text + first, '"', sizeof text - first);
        expect_stop(text, sizeof text, WEIR_JSON_BELOW_NON_ASCII, first);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_byte_in_every_place_of_every_size),
        cmocka_unit_test(the_first_of_several_stops_counts),
    };
    return cmocka_run_group_tests_name("json plain text", tests, NULL, NULL);
}
