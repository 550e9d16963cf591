/* What the values at one place of a sample have been, and the type that holds them all. */
#ifndef JSON_SHAPE_H
#define JSON_SHAPE_H

#include <weir/private/json.h>
#include <weir/type.h>

/* An object with more distinct keys than this is a MAP, whatever they look like. */
enum { JSON_MOST_FIELDS = 1000 };

typedef struct json_shape {
    unsigned kinds; /* a bit for each kind of value that is not null */
    size_t count;   /* of values, null or not */
    size_t whole_digits;
    size_t scale; /* digits after the point, of a number or a second */

    struct json_shape *element; /* of arrays */
    size_t object_count;
    struct json_shape *fields; /* of objects: a list, in order of first sight */
    size_t field_count;
    struct json_shape *other_fields; /* all that came past JSON_MOST_FIELDS, as one */

    weir_value name; /* of a field; a NUL follows it */
    struct json_shape *next;
} json_shape;

/* Adds the value at `at`, which the scanner has passed already. NULL when memory is out. */
const char *json_shape_add(json_shape *shape, weir_json_scanner *scanner, const char *at,
                           weir_arena *arena);

/* NULL if the objects have had no such key. */
const json_shape *json_shape_field(const json_shape *object, const char *name);

/* Whether SQL can spell a field's name. */
bool json_shape_is_nameable(const json_shape *field);

/* A ROW of the nameable fields, or NULL when memory is out. It may merge what lies below. */
const weir_type *json_shape_row_type(json_shape *object, weir_arena *arena);

#endif
