/* Writers take the place to write at and return the next, or NULL if they fail. */
#include "writer.h"

#include "plain_copy.h"

#include <math.h>
#include <weir/private/json.h>
#include <weir/util/base64.h>
#include <weir/util/calendar.h>
#include <weir/util/compare.h>

/* A separator, and any scalar of a bounded size with its quotes and zone, or a short string. */
enum { ITEM_ROOM = 1 + WEIR_FORMAT_MAX + 3 };
_Static_assert(1 + JSON_LONGEST_PLAIN_COPY + 2 <= ITEM_ROOM, "a short string fits");

/* What lasts for one object. The buffer's size is brought up to date only where it is needed. */
typedef struct {
    const json_writer *writer;
    weir_buffer *out;
    char *end; /* of the buffer's room */
    weir_error *error;
    weir_status failure; /* WEIR_OK where it is the buffer that has failed */
} writing;

static char *write_row(writing *work, char *at, const json_node *row, const weir_value *values);
static char *write_array(writing *work, char *at, const json_node *array, weir_value value);
static char *write_map(writing *work, char *at, const json_node *map, weir_value value);

static weir_buffer *buffer_up_to(const writing *work, const char *at)
{
    work->out->size = (size_t)(at - work->out->data);
    return work->out;
}

/* Goes on at the buffer's end, with room for `size` bytes. */
JSON_NO_INLINE static char *resume(writing *work, size_t size)
{
    char *at = weir_reserve(work->out, size);
    if (!at || work->out->failed) {
        return NULL;
    }
    work->end = work->out->data + work->out->capacity;
    return at;
}

static JSON_ALWAYS_INLINE char *make_room(writing *work, char *at, size_t size)
{
    if (__builtin_expect(size < (size_t)(work->end - at), true)) {
        return at;
    }
    (void)buffer_up_to(work, at);
    return resume(work, size);
}

/* Puts quotes around the `size` bytes at `room` + 1, and returns the size with them. */
static size_t quote(char *room, size_t size)
{
    room[0] = room[size + 1] = '"';
    return size + 2;
}

static size_t format_real(char *room, const weir_type *type, double real)
{
    if (!isfinite(real)) {
        return quote(room, weir_format_double(room + 1, real));
    }
    return type->id == WEIR_TYPE_FLOAT ? weir_format_float(room, (float)real)
                                       : weir_format_double(room, real);
}

static size_t format_timestamp(char *room, const weir_type *type, weir_value value, char separator)
{
    size_t size = weir_format_timestamp(room + 1, value, separator, WEIR_DIGITS_FEWEST);
    if (type->id == WEIR_TYPE_TIMESTAMP_LTZ) {
        room[++size] = 'Z';
    }
    return quote(room, size);
}

static size_t format_scalar(const json_writer *writer, char *room, const weir_type *type,
                            weir_value value)
{
    switch (type->id) {
    case WEIR_TYPE_FLOAT:
    case WEIR_TYPE_DOUBLE:
        return format_real(room, type, value.real);
    case WEIR_TYPE_DECIMAL:
        return weir_format_decimal(room, weir_unscaled(value), type->scale, writer->decimal_style);
    case WEIR_TYPE_DATE:
        return quote(room, weir_format_date(room + 1, value.integer));
    case WEIR_TYPE_TIME:
        value.integer = weir_truncate_nanos(value.integer, type->precision);
        return quote(room, weir_format_time(room + 1, value.integer, WEIR_DIGITS_FEWEST));
    default: /* either kind of timestamp */
        return format_timestamp(room, type, value, writer->timestamp_separator);
    }
}

static char *write_other_scalar(writing *work, char *at, const weir_type *type, weir_value value)
{
    if (!weir_type_is_binary(type)) {
        return at + format_scalar(work->writer, at, type, value);
    }
    at = make_room(work, at, weir_base64_encoded_size(weir_size(value)) + 2);
    return at ? at + quote(at, weir_base64_encode(at + 1, value.bytes, weir_size(value))) : NULL;
}

JSON_NO_INLINE static char *write_any_string(writing *work, char *at, weir_value text)
{
    weir_json_append_string(buffer_up_to(work, at), text, WEIR_JSON_BELOW_FOUR_BYTE_CHARACTERS,
                            work->writer->use_avx2);
    return resume(work, 0);
}

static JSON_ALWAYS_INLINE char *write_string(writing *work, char *at, weir_value text)
{
    if (work->writer->use_avx2 && json_copy_plain(at + 1, text.bytes, weir_size(text))) {
        return at + quote(at, weir_size(text));
    }
    return write_any_string(work, at, text);
}

/* Needs what is left of ITEM_ROOM after a separator. */
static JSON_ALWAYS_INLINE char *write_value(writing *work, char *at, const json_node *node,
                                            weir_value value)
{
    if (weir_is_null(value)) {
        return mempcpy(at, "null", strlen("null"));
    }
    if (node->kind == JSON_STRING) {
        return write_string(work, at, value);
    }
    switch (node->kind) {
    case JSON_INTEGER:
        return at + weir_format_integer(at, value.integer);
    case JSON_BOOLEAN:
        memcpy(at, value.integer ? "true " : "false", sizeof "false");
        return at + strlen("false") - (value.integer != 0);
    case JSON_ROW:
        return write_row(work, at, node, value.items);
    case JSON_ARRAY:
        return write_array(work, at, node, value);
    case JSON_MAP:
        return write_map(work, at, node, value);
    default:
        return write_other_scalar(work, at, node->type, value);
    }
}

/* Each item follows a separator, which for the first is the opener. It may yet be due. */
static JSON_ALWAYS_INLINE char *write_closer(writing *work, char *at, char separator, char closer)
{
    at = make_room(work, at, 2);
    if (!at) {
        return NULL;
    }
    if (separator != ',') {
        *at++ = separator;
    }
    *at = closer;
    return at + 1;
}

static JSON_ALWAYS_INLINE char *write_separator(writing *work, char *at, char separator,
                                                size_t extra_room)
{
    at = make_room(work, at, ITEM_ROOM + extra_room);
    if (!at) {
        return NULL;
    }
    *at = separator;
    return at + 1;
}

static char *write_array(writing *work, char *at, const json_node *array, weir_value value)
{
    char separator = '[';
    for (size_t i = 0; i < weir_size(value); i++, separator = ',') {
        at = write_separator(work, at, separator, 0);
        at = at ? write_value(work, at, array->element, value.items[i]) : NULL;
        if (!at) {
            weir_error_in_element(work->error, i);
            return NULL;
        }
    }
    return write_closer(work, at, separator, ']');
}

static char *refuse_null_key(writing *work)
{
    weir_error *error = work->error;
    weir_error_set(error, "cannot write a map with a NULL key as JSON");
    weir_error_hint(error,
                    "Set 'json.map-null-key.mode' to 'DROP' to leave such entries out, or to "
                    "'LITERAL' to write 'json.map-null-key.literal' as their key.");
    work->failure = WEIR_BAD_RECORD;
    return NULL;
}

/*
 * The literal for a NULL key may be a key of the map too. The two are then one entry, in the first
 * one's place and with the last one's value. Gives the value to write for `own`, or NULL for none.
 */
static const weir_value *merge_with_literal(const json_writer *writer, const weir_type *key_type,
                                            weir_value map, const weir_value *own)
{
    weir_value key = own[-1];
    if (!weir_is_null(key) && weir_compare(key_type, key, writer->null_key_literal) != 0) {
        return own;
    }
    const weir_value *twin =
        weir_map_find(key_type, map, weir_is_null(key) ? writer->null_key_literal : weir_null());
    if (!twin) {
        return own;
    }
    return twin > own ? twin : NULL;
}

static char *write_map(writing *work, char *at, const json_node *map, weir_value value)
{
    const json_writer *writer = work->writer;
    char separator = '{';
    for (size_t i = 0; i < weir_size(value); i++) {
        weir_value key = value.items[2 * i];
        const weir_value *item = &value.items[2 * i + 1];
        if (writer->null_keys == JSON_NULL_KEYS_LITERAL) {
            item = merge_with_literal(writer, map->type->key, value, item);
            key = weir_is_null(key) ? writer->null_key_literal : key;
        }
        if (weir_is_null(key) && writer->null_keys == JSON_NULL_KEYS_FAIL) {
            return refuse_null_key(work);
        }
        if (weir_is_null(key) || !item) {
            continue;
        }
        at = write_separator(work, at, separator, 0);
        at = at ? write_string(work, at, key) : NULL;
        at = at ? write_separator(work, at, ':', 0) : NULL;
        at = at ? write_value(work, at, map->element, *item) : NULL;
        if (!at) {
            return NULL;
        }
        separator = ',';
    }
    return write_closer(work, at, separator, '}');
}

/* The last block may reach past the key, into the room for its value. */
static JSON_ALWAYS_INLINE char *write_key(char *at, const json_field *field)
{
    const char *key = field->key;
    size_t size = field->key_size;
    memcpy(at, key, JSON_KEY_BLOCK);
    for (size_t i = JSON_KEY_BLOCK; i < size; i += JSON_KEY_BLOCK) {
        memcpy(at + i, key + i, JSON_KEY_BLOCK);
    }
    return at + size;
}

static char *write_row(writing *work, char *at, const json_node *row, const weir_value *values)
{
    char separator = '{';
    const json_field *field = row->fields;
    for (const weir_value *end = values + row->type->field_count; values < end; values++, field++) {
        if (weir_is_null(*values) && work->writer->omits_null_fields) {
            continue;
        }
        at = write_separator(work, at, separator, field->key_size);
        at = at ? write_value(work, write_key(at, field), &field->node, *values) : NULL;
        if (!at) {
            weir_error_in_field(work->error, row->type->field_names[field->index]);
            return NULL;
        }
        separator = ',';
    }
    return write_closer(work, at, separator, '}');
}

weir_status json_write_object(const json_writer *writer, const json_node *row,
                              const weir_value *values, weir_buffer *out, weir_error *error)
{
    writing work = {.writer = writer, .out = out, .error = error, .failure = WEIR_OK};
    char *at = resume(&work, ITEM_ROOM);
    at = at ? write_row(&work, at, row, values) : NULL;
    if (at) {
        (void)buffer_up_to(&work, at);
    }
    return work.failure;
}
