/*
 * Readers return the position after what they read, or NULL to give up. A single value that is
 * unusual, such as a string with escapes, is handed to the plain reader.
 */
#include "quick.h"

#include <stdlib.h>

#ifdef __x86_64__

#include "convert.h"
#include "quick_scan.h"
#include "values.h"

#include <weir/private/cpu.h>
#include <weir/util/compare.h>

/* Skipping recurses here, so what lies deeper is left to the plain reader. */
enum { DEEPEST_SKIP = 32 };

/* Where records keep failing, as long ones do, only some are tried. */
enum { PATIENCE = 16, RETRY_INTERVAL = 16 };

/* What followed a row's brace, or one of its values, the last time: all up to the next value. */
typedef struct guess {
    char text[JSON_REACH]; /* such as `,"name":` */
    uint32_t size;
    json_kind kind;
    const json_field *field; /* NULL if the row has none of that name */
    struct guess *next;
    size_t index;
} guess;

struct json_quick {
    json_line line;
    json_reader *reader;
    guess *guesses;      /* for each slot of the plan */
    size_t most_to_take; /* of a line, which may hold many records */
    size_t failures;     /* in a row */
};

JSON_AVX2 static const char *read_row(json_quick *quick, const json_node *row, const char *at,
                                      weir_value *values);
JSON_AVX2 static const char *read_container(json_quick *quick, const json_node *node,
                                            const char *at, weir_value *value);
JSON_AVX2 static const char *skip_container(json_quick *quick, const char *at, size_t depth);

JSON_NO_INLINE static const char *read_plainly(json_quick *quick, const json_node *node,
                                               const char *at, weir_value *value)
{
    const char *start = json_line_in_input(&quick->line, at);
    const char *after = json_read_value(quick->reader, node, start, value);
    return after && after <= quick->line.input + quick->line.size ? at + (after - start) : NULL;
}

JSON_NO_INLINE static const char *skip_plainly(json_quick *quick, const char *at, size_t depth)
{
    const json_node unused = {.kind = JSON_UNUSED, .depth = depth};
    weir_value nothing;
    return read_plainly(quick, &unused, at, &nothing);
}

static const char *read_string_plainly(json_quick *quick, const char *at, weir_value *value)
{
    static const json_node string = {.kind = JSON_STRING};
    return read_plainly(quick, &string, at, value);
}

/* From the opening quote. */
JSON_AVX2_INLINE const char *read_string(json_quick *quick, const char *at, weir_value *value)
{
    const char *stop = json_line_next_stop(&quick->line, at + 1);
    if (__builtin_expect(*stop != '"', false)) {
        return read_string_plainly(quick, at, value);
    }
    value->bytes = json_line_in_input(&quick->line, at + 1);
    value->size = stop - (at + 1);
    return stop + 1;
}

JSON_AVX2_INLINE const char *skip_string(json_quick *quick, const char *at)
{
    const char *stop = json_line_next_stop(&quick->line, at + 1);
    return __builtin_expect(*stop == '"', true) ? stop + 1 : skip_plainly(quick, at, 0);
}

/* After a key or value, unless the reader has given up. Moves past any blanks. */
static inline bool is_at(const char **at, char separator)
{
    return *at && (**at == separator || *(*at = json_pass_blanks(*at)) == separator);
}

/* From a key to its value. */
JSON_AVX2_INLINE const char *read_key(json_quick *quick, const char *at, weir_value *key)
{
    at = *at == '"' ? read_string(quick, at, key) : NULL;
    return is_at(&at, ':') ? json_pass_blanks(at + 1) : NULL;
}

JSON_AVX2_INLINE const char *skip_value(json_quick *quick, const char *at, size_t depth)
{
    if (*at == '"') {
        return skip_string(quick, at);
    }
    if (*at == '{' || *at == '[') {
        return skip_container(quick, at, depth);
    }
    if (json_is_null_word(at)) {
        return at + strlen("null");
    }
    const char *after = *at <= '9' ? json_quick_double(at, NULL) : json_quick_boolean(at, NULL);
    return after ? after : skip_plainly(quick, at, depth);
}

/* Passes strings for as long as only `*separator` stands between them, and then one more. In an
 * object, colons and commas take turns, which `turn` brings about. */
JSON_AVX2_INLINE const char *skip_strings(json_quick *quick, const char *at, uint32_t *separator,
                                          uint32_t turn)
{
    json_stops stops = json_line_stops_from(&quick->line, at + 1);
    const char *stop = json_first_stop(stops);
    while (json_three_bytes(stop) == *separator) {
        *separator ^= turn;
        at = stop + 2;
        stops.bits = _blsr_u64(_blsr_u64(stops.bits));
        if (stops.bits == 0) {
            stops = json_line_stops_from(&quick->line, at + 1);
        }
        stop = json_first_stop(stops);
    }
    return __builtin_expect(*stop == '"', true) ? stop + 1 : skip_plainly(quick, at, 0);
}

JSON_AVX2 static const char *skip_container(json_quick *quick, const char *at, size_t depth)
{
    if (depth >= DEEPEST_SKIP || depth >= quick->reader->scanner.max_depth) {
        return skip_plainly(quick, at, depth);
    }
    char closer = *at == '{' ? '}' : ']';
    const char *inside = json_pass_blanks(at + 1);
    if (*inside == closer) {
        return inside + 1;
    }
    const uint32_t comma = json_three_bytes("\",\"");
    uint32_t separator = *at == '{' ? json_three_bytes("\":\"") : comma; /* after the next item */
    uint32_t turn = separator ^ comma;
    for (;; separator ^= turn) {
        at = json_pass_blanks(at + 1);
        if (*at == '"') {
            at = skip_strings(quick, at, &separator, turn);
        } else {
            at = separator == comma ? skip_value(quick, at, depth + 1) : NULL;
        }
        if (!is_at(&at, (char)(separator >> 8))) {
            return at && *at == closer && separator == comma ? at + 1 : NULL;
        }
    }
}

/* For a string or number that json_convert() is to make a time, a DECIMAL or the like of. */
JSON_AVX2 JSON_NO_INLINE static const char *
read_by_conversion(json_quick *quick, const json_node *node, const char *at, weir_value *value)
{
    bool is_string = *at == '"';
    const char *end =
        is_string ? json_line_next_stop(&quick->line, at + 1) : json_quick_double(at, NULL);
    if (!end || (is_string && *end != '"')) {
        return NULL;
    }
    const char *text = is_string ? at + 1 : at;
    json_token token = {*at, json_line_in_input(&quick->line, text), (size_t)(end - text)};
    if (json_convert(node, token, quick->reader->arena, value, quick->reader->error) != WEIR_OK) {
        return NULL;
    }
    return is_string ? end + 1 : end;
}

JSON_AVX2_INLINE const char *read_value(json_quick *quick, json_kind kind, const json_node *node,
                                        const char *at, weir_value *value)
{
    const char *after = NULL;
    if (kind == JSON_STRING) {
        if (*at == '"') {
            return read_string(quick, at, value);
        }
    } else if (kind == JSON_INTEGER) {
        after = json_quick_integer(at, node->max, value);
    } else if (kind >= JSON_ARRAY) {
        if (*at == (kind == JSON_ARRAY ? '[' : '{')) {
            return read_container(quick, node, at, value);
        }
    } else if (kind == JSON_DOUBLE) {
        after = json_quick_double(at, value);
    } else if (kind == JSON_BOOLEAN) {
        after = json_quick_boolean(at, value);
    } else if (kind == JSON_OTHER_SCALAR) {
        after = read_by_conversion(quick, node, at, value);
    }
    if (!after && json_is_null_word(at)) {
        *value = weir_null();
        return at + strlen("null");
    }
    return after ? after : read_plainly(quick, node, at, value);
}

JSON_AVX2_INLINE bool is_right(const guess *guessed, const char *at)
{
    return _tzcnt_u32(~json_same_bytes(at, guessed->text)) >= guessed->size;
}

/* Reads from a brace or comma to the next value, and notes that as the guess for next time. */
JSON_AVX2 JSON_NO_INLINE static bool correct(json_quick *quick, const json_node *row,
                                             const char *at, guess *guessed, size_t unknown_keys)
{
    weir_value key;
    const char *value = read_key(quick, json_pass_blanks(json_pass_blanks(at) + 1), &key);
    if (!value || value - at >= UINT32_MAX) {
        return false;
    }
    const json_field *field = json_find_field(row, key);
    size_t spare = unknown_keys < JSON_SPARE_SLOTS ? unknown_keys + 1 : JSON_SPARE_SLOTS;
    memcpy(guessed->text, at, sizeof guessed->text);
    guessed->size = (uint32_t)(value - at);
    guessed->kind = field ? field->node.kind : JSON_UNUSED;
    guessed->field = field;
    guessed->next = &quick->guesses[field ? field->slot : row->slot + spare];
    guessed->index = field ? field->index : 0;
    if (field && !quick->reader->predicted[row->slot]) {
        quick->reader->predicted[row->slot] = field; /* for json_has_matched() */
    }
    return true;
}

static bool lacks_field(const json_node *row, const weir_value *values)
{
    for (size_t i = 0; i < row->type->field_count; i++) {
        if (json_is_absent(values[i])) {
            return true;
        }
    }
    return false;
}

static inline const char *end_row(const json_quick *quick, const json_node *row, const char *brace,
                                  const weir_value *values)
{
    return quick->reader->requires_fields && lacks_field(row, values) ? NULL : brace + 1;
}

JSON_AVX2 static const char *read_row(json_quick *quick, const json_node *row, const char *at,
                                      weir_value *values)
{
    guess *first = &quick->guesses[row->slot];
    size_t unknown_keys = 0;
    json_clear_row(quick->reader, row, values);
    for (guess *guessed = first;; guessed = guessed->next) {
        if (__builtin_expect(!is_right(guessed, at), false)) {
            const char *mark = json_pass_blanks(guessed == first ? at + 1 : at);
            if (*mark == '}') {
                return end_row(quick, row, mark, values);
            }
            if ((guessed != first && *mark != ',') ||
                !correct(quick, row, at, guessed, unknown_keys)) {
                return NULL;
            }
        }
        at += guessed->size;
        if (guessed->kind == JSON_UNUSED) {
            unknown_keys += !guessed->field;
            at = skip_value(quick, at, row->depth + 1);
        } else {
            at = read_value(quick, guessed->kind, &guessed->field->node, at,
                            &values[guessed->index]);
        }
        if (!at) {
            return NULL;
        }
    }
}

JSON_AVX2_INLINE const char *read_array(json_quick *quick, const json_node *element, const char *at,
                                        weir_value *value)
{
    json_value_list list = {0};
    do {
        weir_value *item = json_extend(&list, 1, quick->reader);
        at =
            item ? read_value(quick, element->kind, element, json_pass_blanks(at + 1), item) : NULL;
    } while (is_at(&at, ','));
    *value = weir_items(list.items, list.count);
    return at && *at == ']' ? at + 1 : NULL;
}

JSON_AVX2_INLINE const char *read_map(json_quick *quick, const json_node *map, const char *at,
                                      weir_value *value)
{
    json_value_list list = {0};
    do {
        weir_value *entry = json_extend(&list, 2, quick->reader);
        at = entry ? read_key(quick, json_pass_blanks(at + 1), entry) : NULL;
        at = at ? read_value(quick, map->element->kind, map->element, at, entry + 1) : NULL;
    } while (is_at(&at, ','));
    size_t count = list.count / 2;
    if (!at || *at != '}' ||
        !weir_map_merge_keys(map->type->key, list.items, &count, quick->reader->arena)) {
        return NULL;
    }
    *value = weir_items(list.items, count);
    return at + 1;
}

/* From the bracket that suits the node. */
JSON_AVX2 static const char *read_container(json_quick *quick, const json_node *node,
                                            const char *at, weir_value *value)
{
    if (node->depth >= quick->reader->scanner.max_depth) {
        return NULL;
    }
    if (node->kind == JSON_ROW) {
        weir_value *values = json_make_values(quick->reader, node->type->field_count);
        *value = weir_items(values, node->type->field_count);
        return values ? read_row(quick, node, at, values) : NULL;
    }
    const char *inside = json_pass_blanks(at + 1);
    if (*inside == (node->kind == JSON_ARRAY ? ']' : '}')) {
        *value = weir_items(value, 0); /* an empty list may point anywhere */
        return inside + 1;
    }
    return node->kind == JSON_ARRAY ? read_array(quick, node->element, at, value)
                                    : read_map(quick, node, at, value);
}

static const char *read_line(json_quick *quick, const char *at, weir_value *values)
{
    const json_reader *reader = quick->reader;
    size_t left = (size_t)(reader->scanner.end - at);
    size_t size = left < quick->most_to_take ? left : quick->most_to_take;
    bool is_tried = quick->failures < PATIENCE || quick->failures % RETRY_INTERVAL == 0;
    if (!is_tried || reader->scanner.max_depth == 0 || !json_line_take(&quick->line, at, size)) {
        return NULL;
    }
    return read_row(quick, &reader->plan->root, quick->line.text, values);
}

const char *json_quick_read(json_quick *quick, const char *at, weir_value *values)
{
    size_t values_left = quick->reader->values_left;
    const char *after = read_line(quick, at, values);
    if (!after) {
        quick->reader->values_left = values_left;
        quick->failures++;
        size_t more = 2 * quick->most_to_take;
        quick->most_to_take = more < JSON_LONGEST_LINE ? more : JSON_LONGEST_LINE;
        return NULL;
    }
    size_t size = (size_t)(after - quick->line.text);
    if (quick->line.size > 4 * size) {
        quick->most_to_take = 4 * size;
    }
    quick->failures = 0;
    json_forget_faults(quick->reader);
    return at + size;
}

bool json_quick_create(json_reader *reader, json_quick **quick)
{
    *quick = NULL;
    if (!weir_use_avx2()) {
        return true;
    }
    size_t count = reader->plan->slot_count;
    json_quick *made = calloc(1, sizeof *made);
    guess *guesses = calloc(count, sizeof *guesses);
    if (!made || !guesses) {
        free(made);
        free(guesses);
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        guesses[i].size = UINT32_MAX; /* never right */
    }
    made->most_to_take = JSON_LONGEST_LINE;
    made->reader = reader;
    made->guesses = guesses;
    *quick = made;
    return true;
}

void json_quick_destroy(json_quick *quick)
{
    if (quick) {
        free(quick->guesses);
        free(quick);
    }
}

#else

bool json_quick_create(json_reader *reader, json_quick **quick)
{
    (void)reader;
    *quick = NULL;
    return true;
}

void json_quick_destroy(json_quick *quick)
{
    (void)quick;
}

const char *json_quick_read(json_quick *quick, const char *at, weir_value *values)
{
    (void)quick;
    (void)at;
    (void)values;
    return NULL;
}

#endif
