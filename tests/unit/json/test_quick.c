/* Whatever the quick reader takes, the plain one must take too, and to the same values. */
#include "codec.h"
#include "quick.h"

#include <stdlib.h>
#include <weir/private/cpu.h>
#include <weir/util/compare.h>

enum { FIELDS = 9, ROUNDS = 30000, LONGEST_TEXT = 1024 };

/* The quick reader is meant to take all of these. */
static const char *const samples[] = {
    "{\"id\":12,\"s\":\"text\",\"d\":1.25,\"ok\":true,\"at\":\"2024-01-31 10:00:00.123\","
    "\"tags\":[\"a\",\"b\",\"c\",\"d\",\"e\"],\"m\":{\"k\":1,\"l\":2,\"k\":3},"
    "\"r\":{\"id\":-7,\"s\":\"São Paulo, 上海\"},\"a_name_that_is_too_long_for_a_guess\":10.5}",
    "{\"id\": -2147483648, \"s\": \"a\\n\\u00e9\\\"\", \"d\": -0.0, \"ok\": false, \"at\": null, "
    "\"tags\": [ \"a\" , 1 ], \"m\": { \"\\t\" : 1 , \"é\": null }, \"r\": { }, \"id\": \"5\" }",
    "{\"x\":{\"a\":\"b\",\"c\":\"d\\\\\",\"e\":[\"f\",\"g\",{\"h\":[[],{}]}],\"i\":1e5},\"y\":[0,"
    "-1.5,true,false,null,12345678901234567890],\"\\u0069d\":1,\"tags\":[],\"m\":{},\"z\":\"\"}",
    "{\"s\":{\"raw\": [1, 2]},\"d\":123456789012345.6,\"r\":{\"x\":1,\"s\":\"longer than the bits "
    "of one word can tell of, which are fifty-seven or a few more\"},\"d\":999999999999999}",
    "{}",
};

typedef struct {
    weir_arena *arena;
    const weir_type *type;
    json_plan plan;
    json_reader plain;
    json_reader under_quick;
    json_quick *quick;
    weir_error error;
} readers;

static size_t below(uint64_t *state, size_t limit)
{
    *state = *state * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return (size_t)(*state >> 33) % limit;
}

static const weir_type *make_type(weir_arena *arena)
{
    static const char *const names[FIELDS] = {
        "id", "s", "d", "ok", "at", "tags", "m", "r", "a_name_that_is_too_long_for_a_guess"};
    static const weir_type_id ids[FIELDS] = {
        WEIR_TYPE_INT,     WEIR_TYPE_VARCHAR,   WEIR_TYPE_DOUBLE,
        WEIR_TYPE_BOOLEAN, WEIR_TYPE_TIMESTAMP, WEIR_TYPE_ARRAY,
        WEIR_TYPE_MAP,     WEIR_TYPE_ROW,       WEIR_TYPE_DECIMAL};
    static weir_type *types[FIELDS];
    for (size_t i = 0; i < FIELDS; i++) {
        types[i] = weir_type_create(arena, ids[i]);
        assert_non_null(types[i]);
    }
    types[8]->precision = 10;
    types[8]->scale = 2;
    types[5]->element = types[6]->key = types[1];
    types[6]->element = types[0];
    types[7]->field_count = 2;
    types[7]->field_names = names;
    types[7]->field_types = (const weir_type *const *)types;
    static weir_type row;
    row = *types[7];
    row.field_count = FIELDS;
    return &row;
}

static void open_readers(readers *both, const weir_usage *used, size_t max_depth,
                         bool requires_fields)
{
    if (!weir_use_avx2()) {
        skip();
    }
    both->arena = weir_arena_create();
    assert_non_null(both->arena);
    both->type = make_type(both->arena);
    weir_error_init(&both->error);
    assert_int_equal(json_plan_make(&both->plan, both->type, used, both->arena, &both->error),
                     WEIR_OK);
    assert_true(json_reader_init(&both->plain, &both->plan, max_depth, requires_fields));
    assert_true(json_reader_init(&both->under_quick, &both->plan, max_depth, requires_fields));
    assert_true(json_quick_create(&both->under_quick, &both->quick));
    both->plain.arena = both->under_quick.arena = both->arena;
    both->plain.error = both->under_quick.error = &both->error;
}

static void close_readers(readers *both)
{
    json_quick_destroy(both->quick);
    json_reader_free(&both->plain);
    json_reader_free(&both->under_quick);
    weir_arena_destroy(both->arena);
}

/* Reads from a heap block of the exact size. Returns whether the quick reader took the text. */
static bool compare_readers(readers *both, const char *bytes, size_t size, size_t most_values)
{
    char *text = malloc(size);
    assert_non_null(text);
    if (!text) {
        return false;
    }
    both->plain.scanner.end = both->under_quick.scanner.end = mempcpy(text, bytes, size);
    both->plain.values_left = both->under_quick.values_left = most_values;
    weir_value quick[FIELDS];
    weir_value plain[FIELDS];
    const char *after = json_quick_read(both->quick, text, quick);
    if (after &&
        (after != json_read_object(&both->plain, text, plain) ||
         weir_compare(both->type, weir_items(quick, FIELDS), weir_items(plain, FIELDS)) != 0)) {
        fail_msg("the readers differ on %.*s", (int)size, bytes);
    }
    assert_int_equal(both->under_quick.values_left, both->plain.values_left);
    bool is_taken = after != NULL;
    free(text);
    return is_taken;
}

/* Replaces, adds or drops a byte after the first, or drops all the rest. Returns the new size. */
static size_t damage(char *text, size_t size, uint64_t *state)
{
    static const char bytes[] = "\"\"\",,::{}[]  \\\n\t\0-.e019tn\x7f\x80\xc3\xff";
    size_t at = 1 + below(state, size);
    size_t added = below(state, 3) > 0;
    size_t dropped = below(state, 20) == 0 ? size - at : at < size && below(state, 2);
    memmove(text + at + added, text + at + dropped, size - at - dropped);
    if (added) {
        text[at] = bytes[below(state, sizeof bytes - 1)];
    }
    return size + added - dropped;
}

static void compare_on_damage(const weir_usage *used, size_t max_depth, bool requires_fields)
{
    readers both;
    open_readers(&both, used, max_depth, requires_fields);
    uint64_t state = 1;
    size_t taken = 0;
    for (size_t i = 0; i < ROUNDS; i++) {
        char text[LONGEST_TEXT];
        /* A sample comes several times in a row, so that guesses are both right and wrong. */
        const char *sample = samples[i / 3 % WEIR_COUNT_OF(samples)];
        char *end = stpcpy(stpcpy(text, sample), below(&state, 2) ? "\n" : "");
        size_t size = (size_t)(stpcpy(end, below(&state, 2) ? sample : "") - text);
        for (size_t count = below(&state, 3); count > 0; count--) {
            size = damage(text, size, &state);
        }
        taken += compare_readers(&both, text, size, below(&state, 8) ? 1000 : below(&state, 24));
    }
    assert_true(taken > ROUNDS / 10);
    close_readers(&both);
}

static const weir_usage whole = {.struct_size = sizeof whole};
static const weir_usage *const first_field[FIELDS] = {&whole};
static const weir_usage only_id = {sizeof only_id, first_field};

static void both_readers_agree(void **unused)
{
    (void)unused;
    compare_on_damage(&whole, 100, false);
    compare_on_damage(&only_id, 100, false);
    compare_on_damage(&only_id, 100, true);
    compare_on_damage(&whole, 1, false);
    compare_on_damage(&whole, 5, false);
}

static void usual_records_are_taken(void **unused)
{
    (void)unused;
    const weir_usage *const usages[] = {&whole, &only_id};
    for (size_t i = 0; i < WEIR_COUNT_OF(usages); i++) {
        readers both;
        open_readers(&both, usages[i], 100, false);
        for (size_t j = 0; j < 2 * WEIR_COUNT_OF(samples); j++) {
            assert_true(compare_readers(&both, samples[j / 2], strlen(samples[j / 2]), 1000));
        }
        close_readers(&both);
    }
}

static void a_line_is_taken_up_to_a_limit(void **unused)
{
    (void)unused;
    enum { LIMIT = 32 * 1024 };
    readers both;
    open_readers(&both, &whole, 100, false);
    weir_buffer text = weir_buffer_make();
    for (int size = LIMIT - 70; size < LIMIT + 70; size++) {
        text.size = 0;
        weir_append_printf(&text, "{\"s\":\"%*s\"}", size - (int)strlen("{\"s\":\"\"}"), "é");
        assert_false(text.failed);
        assert_int_equal(compare_readers(&both, text.data, text.size, 1000), size <= LIMIT);
    }
    weir_buffer_free(&text);
    close_readers(&both);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_readers_agree),
        cmocka_unit_test(usual_records_are_taken),
        cmocka_unit_test(a_line_is_taken_up_to_a_limit),
    };
    return cmocka_run_group_tests_name("json quick reader", tests, NULL, NULL);
}
