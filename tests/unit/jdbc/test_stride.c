#include "stride.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>

#include <cmocka.h>

enum { ROW_COUNT = 12 };

/* Writes rows of which those with a bit in `bad` are refused, and returns the ones it blamed. */
static unsigned find_bad_rows(unsigned bad, size_t most)
{
    stride self = {.most = most, .length = most};
    unsigned blamed = 0;
    for (size_t next = 0; next < ROW_COUNT;) {
        size_t count = stride_next(&self, ROW_COUNT - next);
        assert_in_range(count, 1, most < ROW_COUNT - next ? most : ROW_COUNT - next);
        if ((bad >> next & ((1U << count) - 1)) == 0) {
            stride_note_written(&self, count);
            next += count;
        } else if (stride_note_refused(&self, count)) {
            blamed |= 1U << next++;
        }
    }
    assert_int_equal(self.suspects, 0);
    return blamed;
}

static void finds_just_the_bad_rows_in_every_pattern(void **state)
{
    (void)state;
    for (unsigned bad = 0; bad < 1U << ROW_COUNT; bad++) {
        assert_int_equal(find_bad_rows(bad, 1), bad);
        assert_int_equal(find_bad_rows(bad, 5), bad);
        assert_int_equal(find_bad_rows(bad, SIZE_MAX), bad);
    }
}

static void regains_its_length_after_a_bad_row(void **state)
{
    (void)state;
    stride self = {.most = 100, .length = 100};
    assert_true(stride_note_refused(&self, 1));
    for (size_t expected = 1; expected <= 64; expected *= 2) {
        assert_int_equal(stride_next(&self, 512), expected);
        stride_note_written(&self, expected);
    }
    assert_int_equal(stride_next(&self, 512), 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(finds_just_the_bad_rows_in_every_pattern),
        cmocka_unit_test(regains_its_length_after_a_bad_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
