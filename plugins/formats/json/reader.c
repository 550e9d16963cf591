#include "reader.h"

#include "convert.h"
#include "simple.h"
#include "values.h"

#include <stdio.h>
#include <stdlib.h>
#include <weir/private/cpu.h>
#include <weir/util/compare.h>

/* The room that it takes to find the repeats among an object's keys. */
enum { VALUES_PER_KEY = 4 };

/* One step of the way to a value. It lives on the stack of the call that reads `container`. */
typedef struct json_place {
    const struct json_place *outer;
    const json_node *container;
    weir_value key; /* of a ROW or MAP */
    size_t index;   /* of an ARRAY */
} json_place;

static const char *read_row(json_reader *reader, const json_node *row, const char *at,
                            weir_value *values);
static const char *read_array(json_reader *reader, const json_node *array, const char *at,
                              weir_value *value);
static const char *read_map(json_reader *reader, const json_node *map, const char *at,
                            weir_value *value);

static void name_place(const json_place *place, weir_error *error)
{
    for (; place; place = place->outer) {
        if (place->container->kind == JSON_ARRAY) {
            weir_error_in_element(error, place->index);
            continue;
        }
        weir_snippet key = weir_quote(place->key.bytes, weir_size(place->key));
        char step[sizeof key.text + 2];
        if (place->container->kind == JSON_MAP) {
            (void)snprintf(step, sizeof step, "[%s]", key.text);
        } else {
            int size = (int)(strrchr(key.text, '"') - key.text) - 1;
            (void)snprintf(step, sizeof step, "%.*s", size, key.text + 1);
        }
        weir_error_in_field(error, step);
    }
}

static JSON_ALWAYS_INLINE const char *read_string(json_reader *reader, const char *at,
                                                  weir_value *value)
{
    bool has_escapes = false;
    const char *after = weir_json_scan_string(&reader->scanner, at, &has_escapes);
    if (!after) {
        return NULL;
    }
    const char *text = at + 1;
    size_t size = (size_t)(after - text) - 1;
    if (has_escapes) {
        char *plain = weir_alloc(reader->arena, size);
        if (!plain) {
            return weir_json_fail(&reader->scanner, WEIR_JSON_NO_MEMORY, at);
        }
        size = weir_json_unescape(plain, text, size);
        text = plain;
    }
    *value = weir_bytes(text, size);
    return after;
}

static bool compact(json_reader *reader, weir_value *text)
{
    size_t allowed = reader->values_left / VALUES_PER_KEY + 1;
    reader->compactor.keys_left = allowed;
    bool is_done = json_compact(&reader->compactor, &reader->scanner, reader->arena, text);
    reader->is_exhausted = reader->compactor.keys_left == 0;
    return is_done &&
           json_spend_values(reader, (allowed - reader->compactor.keys_left) * VALUES_PER_KEY);
}

/* Any value as text: a string's content, and else its spelling. */
static const char *read_text(json_reader *reader, const json_node *node, const char *at,
                             weir_value *text)
{
    weir_json_scanner *scanner = &reader->scanner;
    char first = weir_json_peek(scanner, at);
    if (first == '"') {
        return read_string(reader, at, text);
    }
    const char *after = weir_json_skip_value(scanner, at, node->depth);
    if (!after) {
        return NULL;
    }
    *text = weir_bytes(at, (size_t)(after - at));
    if (node->kind == JSON_STRING && (first == '{' || first == '[') && !compact(reader, text)) {
        return weir_json_fail(scanner, WEIR_JSON_NO_MEMORY, at);
    }
    return after;
}

/* Takes any value for any type, and is the one place where the two can fail to fit. */
static const char *read_by_conversion(json_reader *reader, const json_node *node, const char *at,
                                      weir_value *value)
{
    weir_value text;
    const char *after = read_text(reader, node, at, &text);
    if (!after || *at == 'n') {
        *value = weir_null();
        return after;
    }
    json_token token = {*at, text.bytes, weir_size(text)};
    weir_status status = json_convert(node, token, reader->arena, value, reader->error);
    if (status == WEIR_OK) {
        return after;
    }
    if (status != WEIR_BAD_RECORD) {
        return weir_json_fail(&reader->scanner, WEIR_JSON_NO_MEMORY, at);
    }
    if (!reader->forgiving_host) {
        reader->misfit = node;
        return weir_json_fail(&reader->scanner, WEIR_JSON_MISMATCH, at);
    }
    name_place(reader->place, reader->error);
    reader->forgiving_host->skipped(reader->forgiving_host, reader->error);
    *value = weir_null();
    return after;
}

static const char *read_nested_row(json_reader *reader, const json_node *row, const char *at,
                                   weir_value *value)
{
    weir_value *values = json_make_values(reader, row->type->field_count);
    if (!values) {
        return weir_json_fail(&reader->scanner, WEIR_JSON_NO_MEMORY, at);
    }
    *value = weir_items(values, row->type->field_count);
    return read_row(reader, row, at, values);
}

/* Recurses as deep as the type is, however deep the input. */
static JSON_ALWAYS_INLINE const char *read_value(json_reader *reader, const json_node *node,
                                                 const char *at, weir_value *value)
{
    weir_json_scanner *scanner = &reader->scanner;
    char first = weir_json_peek(scanner, at);
    if (node->kind == JSON_STRING && first == '"') {
        return read_string(reader, at, value);
    }
    const char *after = NULL;
    if (node->kind == JSON_INTEGER) {
        after = json_simple_integer(scanner, at, node->max, value);
    } else if (node->kind == JSON_UNUSED) {
        return weir_json_skip_value(scanner, at, node->depth);
    } else if (node->kind == JSON_DOUBLE) {
        after = json_simple_double(scanner, at, value);
    } else if (node->kind == JSON_BOOLEAN) {
        after = json_simple_boolean(scanner, at, value);
    } else if (node->kind == JSON_ROW && first == '{') {
        return read_nested_row(reader, node, at, value);
    } else if (node->kind == JSON_ARRAY && first == '[') {
        return read_array(reader, node, at, value);
    } else if (node->kind == JSON_MAP && first == '{') {
        return read_map(reader, node, at, value);
    }
    return after ? after : read_by_conversion(reader, node, at, value);
}

/* Passes a container's opening bracket. `*is_over` says whether its closer was passed too. */
static JSON_ALWAYS_INLINE const char *enter(weir_json_scanner *scanner, const json_node *container,
                                            const char *at, char closer, bool *is_over)
{
    if (container->depth >= scanner->max_depth) {
        return weir_json_fail(scanner, WEIR_JSON_TOO_DEEP, at);
    }
    at = weir_json_skip_space(scanner, at + 1);
    *is_over = weir_json_peek(scanner, at) == closer;
    return *is_over ? at + 1 : at;
}

/* Takes the outcome of reading the value at `place`, and passes the comma or closer after it. */
static JSON_ALWAYS_INLINE const char *leave_value(json_reader *reader, const json_place *place,
                                                  const char *at, char closer, bool *is_over)
{
    weir_json_scanner *scanner = &reader->scanner;
    if (!at) {
        name_place(reader->place, reader->error);
        reader->place = NULL; /* the containers around this one have nothing to add */
        return NULL;
    }
    reader->place = place->outer;
    if (weir_json_peek(scanner, at) != ',') {
        at = weir_json_skip_space(scanner, at);
    }
    char next = weir_json_peek(scanner, at);
    if (next == ',') {
        return weir_json_skip_space(scanner, at + 1);
    }
    *is_over = true;
    if (next == closer) {
        return at + 1;
    }
    return weir_json_fail(
        scanner, closer == '}' ? WEIR_JSON_WANTS_OBJECT_END : WEIR_JSON_WANTS_ARRAY_END, at);
}

/* Reads a key and its colon. */
static inline const char *read_key(json_reader *reader, const char *at, weir_value *key)
{
    if (weir_json_peek(&reader->scanner, at) != '"') {
        return weir_json_fail(&reader->scanner, WEIR_JSON_WANTS_KEY, at);
    }
    at = read_string(reader, at, key);
    return at ? weir_json_skip_colon(&reader->scanner, at) : NULL;
}

static inline bool starts_with_key(const char *at, const char *end, const json_field *field)
{
    size_t left = (size_t)(end - at);
    if (field->key_size > JSON_KEY_BLOCK || left < JSON_KEY_BLOCK) {
        return left >= field->key_size && memcmp(at, field->key, field->key_size) == 0;
    }
    uint64_t found[2];
    uint64_t wanted[2];
    memcpy(found, at, sizeof found);
    memcpy(wanted, field->key, sizeof wanted);
    return (((found[0] & field->key_mask[0]) ^ wanted[0]) |
            ((found[1] & field->key_mask[1]) ^ wanted[1])) == 0;
}

static const char *require_fields(json_reader *reader, const json_node *row, const char *after,
                                  const weir_value *values)
{
    for (size_t i = 0; i < row->type->field_count; i++) {
        if (json_is_absent(values[i])) {
            weir_error_set(reader->error, "the field is missing from the JSON object");
            weir_error_hint(reader->error, "Names are case-sensitive. Without the option "
                                           "'json.fail-on-missing-field', it would be NULL.");
            weir_error_in_field(reader->error, row->type->field_names[i]);
            return weir_json_fail(&reader->scanner, WEIR_JSON_MISMATCH, after);
        }
    }
    return after;
}

/* Producers keep their order of keys, so the one that came next last time is tried first. */
static const char *read_row(json_reader *reader, const json_node *row, const char *at,
                            weir_value *values)
{
    weir_json_scanner *scanner = &reader->scanner;
    json_place place = {.outer = reader->place, .container = row};
    const json_field **predicted = &reader->predicted[row->slot];
    bool is_over = false;
    json_clear_row(reader, row, values);
    at = enter(scanner, row, at, '}', &is_over);
    while (at && !is_over) {
        const json_field *field = *predicted;
        if (field && starts_with_key(at, scanner->end, field)) {
            place.key = field->name;
            at = weir_json_skip_space(scanner, at + field->key_size);
        } else {
            at = read_key(reader, at, &place.key);
            if (!at) {
                return NULL;
            }
            field = json_find_field(row, place.key);
        }
        reader->place = &place;
        if (field) {
            *predicted = field;
            predicted = &reader->predicted[field->slot];
            at = read_value(reader, &field->node, at, &values[field->index]);
        } else {
            at = weir_json_skip_value(scanner, at, row->depth + 1);
        }
        at = leave_value(reader, &place, at, '}', &is_over);
    }
    return at && reader->requires_fields ? require_fields(reader, row, at, values) : at;
}

static const char *read_array(json_reader *reader, const json_node *array, const char *at,
                              weir_value *value)
{
    json_place place = {.outer = reader->place, .container = array};
    json_value_list elements = {.items = value}; /* an empty list may point anywhere */
    bool is_over = false;
    at = enter(&reader->scanner, array, at, ']', &is_over);
    while (at && !is_over) {
        place.index = elements.count;
        weir_value *element = json_extend(&elements, 1, reader);
        if (!element) {
            return weir_json_fail(&reader->scanner, WEIR_JSON_NO_MEMORY, at);
        }
        reader->place = &place;
        at = read_value(reader, array->element, at, element);
        at = leave_value(reader, &place, at, ']', &is_over);
    }
    *value = weir_items(elements.items, elements.count);
    return at;
}

static const char *read_map(json_reader *reader, const json_node *map, const char *at,
                            weir_value *value)
{
    json_place place = {.outer = reader->place, .container = map};
    json_value_list entries = {.items = value};
    bool is_over = false;
    at = enter(&reader->scanner, map, at, '}', &is_over);
    while (at && !is_over) {
        weir_value *entry = json_extend(&entries, 2, reader);
        if (!entry) {
            return weir_json_fail(&reader->scanner, WEIR_JSON_NO_MEMORY, at);
        }
        at = read_key(reader, at, &place.key);
        if (!at) {
            return NULL;
        }
        entry[0] = weir_bytes(place.key.bytes, weir_size(place.key));
        reader->place = &place;
        at = read_value(reader, map->element, at, &entry[1]);
        at = leave_value(reader, &place, at, '}', &is_over);
    }
    size_t count = entries.count / 2;
    if (at && count > 1 &&
        !weir_map_merge_keys(map->type->key, entries.items, &count, reader->arena)) {
        return weir_json_fail(&reader->scanner, WEIR_JSON_NO_MEMORY, at);
    }
    *value = weir_items(entries.items, count);
    return at;
}

const char *json_read_object(json_reader *reader, const char *at, weir_value *values)
{
    json_forget_faults(reader);
    return read_row(reader, &reader->plan->root, at, values);
}

const char *json_read_value(json_reader *reader, const json_node *node, const char *at,
                            weir_value *value)
{
    reader->place = NULL;
    return read_value(reader, node, weir_json_skip_space(&reader->scanner, at), value);
}

static bool has_matched(const json_reader *reader, const json_node *node, const weir_type *row_type)
{
    if (node->kind != JSON_ROW) {
        return node->kind == JSON_ARRAY && has_matched(reader, node->element, row_type);
    }
    if (node->type == row_type) {
        return reader->predicted[node->slot] != NULL;
    }
    for (size_t i = 0; i < node->type->field_count; i++) {
        if (has_matched(reader, &node->fields[i].node, row_type)) {
            return true;
        }
    }
    return false;
}

bool json_has_matched(const json_reader *reader, const weir_type *row_type)
{
    return has_matched(reader, &reader->plan->root, row_type);
}

bool json_reader_init(json_reader *reader, const json_plan *plan, size_t max_depth,
                      bool requires_fields)
{
    *reader = (json_reader){
        .scanner = {.use_avx2 = weir_use_avx2(),
                    .max_depth = max_depth,
                    .closers = weir_buffer_make()},
        .plan = plan,
        .values_left = SIZE_MAX,
        .requires_fields = requires_fields,
        .predicted = calloc(plan->slot_count, sizeof *reader->predicted),
        .compactor = {.text = weir_buffer_make(), .members = weir_buffer_make()},
    };
    return reader->predicted != NULL;
}

void json_reader_free(json_reader *reader)
{
    free(reader->predicted);
    weir_buffer_free(&reader->scanner.closers);
    weir_buffer_free(&reader->compactor.text);
    weir_buffer_free(&reader->compactor.members);
}
