#include "expr/types.h"

#include "base/text.h"

#include <weir/util/decimal.h>

#define PLAIN(type_id, digits) [type_id] = {sizeof(weir_type), type_id, true, .precision = (digits)}

const weir_type *type_plain(weir_type_id id)
{
    static const weir_type plain[] = {
        PLAIN(WEIR_TYPE_NULL, 0),
        PLAIN(WEIR_TYPE_BOOLEAN, 0),
        PLAIN(WEIR_TYPE_TINYINT, 0),
        PLAIN(WEIR_TYPE_SMALLINT, 0),
        PLAIN(WEIR_TYPE_INT, 0),
        PLAIN(WEIR_TYPE_BIGINT, 0),
        PLAIN(WEIR_TYPE_DECIMAL, 10),
        PLAIN(WEIR_TYPE_FLOAT, 0),
        PLAIN(WEIR_TYPE_DOUBLE, 0),
        PLAIN(WEIR_TYPE_CHAR, 1),
        PLAIN(WEIR_TYPE_VARCHAR, WEIR_MAX_LENGTH),
        PLAIN(WEIR_TYPE_BINARY, 1),
        PLAIN(WEIR_TYPE_VARBINARY, WEIR_MAX_LENGTH),
        PLAIN(WEIR_TYPE_DATE, 0),
        PLAIN(WEIR_TYPE_TIME, 0),
        PLAIN(WEIR_TYPE_TIMESTAMP, 6),
        PLAIN(WEIR_TYPE_TIMESTAMP_LTZ, 6),
        PLAIN(WEIR_TYPE_INTERVAL_MONTHS, 0),
        PLAIN(WEIR_TYPE_INTERVAL_MILLIS, 0),
    };
    return &plain[id];
}

const weir_type *type_sized(weir_arena *pool, weir_type_id id, int32_t precision, int32_t scale)
{
    weir_type *type = pool_type(pool, id);
    type->precision = precision;
    type->scale = scale;
    return type;
}

const weir_type *type_array(weir_arena *pool, const weir_type *element)
{
    weir_type *type = pool_type(pool, WEIR_TYPE_ARRAY);
    type->element = element;
    return type;
}

const weir_type *type_map(weir_arena *pool, const weir_type *key, const weir_type *value)
{
    weir_type *type = pool_type(pool, WEIR_TYPE_MAP);
    type->key = key;
    type->element = value;
    return type;
}

const weir_type *type_row(weir_arena *pool, const char *const *names, const weir_type *const *types,
                          size_t count)
{
    if (!names) {
        const char **numbered = pool_alloc(pool, count, sizeof *numbered);
        for (size_t i = 0; i < count; i++) {
            numbered[i] = pool_printf(pool, "EXPR$%zu", i);
        }
        names = numbered;
    }
    weir_type *type = pool_type(pool, WEIR_TYPE_ROW);
    type->field_count = count;
    type->field_names = names;
    type->field_types = types;
    return type;
}

const weir_type *type_with_nullability(weir_arena *pool, const weir_type *type, bool nullable)
{
    if (type->nullable == nullable) {
        return type;
    }
    weir_type *copy = pool_type(pool, type->id);
    *copy = *type;
    copy->nullable = nullable;
    return copy;
}

static const weir_type *copy_older(weir_arena *pool, const weir_type *made)
{
    if (!made || made->struct_size >= sizeof *made) {
        return made;
    }
    /* One that forgot its size has what ABI 1 began with. */
    size_t first_size = offsetof(weir_type, field_types) + sizeof made->field_types;
    weir_type *own = memcpy(pool_alloc(pool, 1, sizeof *own), made,
                            made->struct_size ? made->struct_size : first_size);
    const weir_type **fields = pool_alloc(pool, own->field_count, sizeof *fields);
    for (size_t i = 0; own->field_types && i < own->field_count; i++) {
        fields[i] = copy_older(pool, own->field_types[i]);
    }
    own->struct_size = sizeof *own;
    own->key = copy_older(pool, own->key);
    own->element = copy_older(pool, own->element);
    own->field_types = fields;
    return own;
}

/* Types may share their parts, so it looks at no more than `*parts_left` of them. */
static bool is_whole(const weir_type *type, size_t *parts_left)
{
    if (!type || type->id > WEIR_TYPE_ROW ||
        (type->field_count > 0 && !(type->field_names && type->field_types))) {
        return false;
    }
    for (size_t i = 0; i < type_part_count(type) && *parts_left > 0; i++) {
        --*parts_left;
        if ((type->id == WEIR_TYPE_ROW && !type->field_names[i]) ||
            !is_whole(type_part(type, i), parts_left)) {
            return false;
        }
    }
    return true;
}

const weir_type *type_adopt(weir_arena *pool, const weir_type *made)
{
    const weir_type *own = copy_older(pool, made);
    return is_whole(own, &(size_t){10000}) ? own : NULL;
}

size_t type_part_count(const weir_type *type)
{
    if (weir_type_is_map(type)) {
        return 2;
    }
    return type->id == WEIR_TYPE_ARRAY ? 1 : type->field_count;
}

const weir_type *type_part(const weir_type *type, size_t index)
{
    if (type->id == WEIR_TYPE_ROW) {
        return type->field_types[index];
    }
    return weir_type_is_map(type) && index == 0 ? type->key : type->element;
}

const weir_type *type_with_parts(weir_arena *pool, const weir_type *shape, const weir_type **parts)
{
    if (shape->id == WEIR_TYPE_ROW) {
        return type_row(pool, shape->field_names, parts, shape->field_count);
    }
    weir_type *type = pool_type(pool, shape->id);
    type->key = weir_type_is_map(shape) ? parts[0] : NULL;
    type->element = parts[weir_type_is_map(shape) ? 1 : 0];
    return type;
}

bool type_is_within(const weir_type *type, size_t depth, size_t *parts_left)
{
    for (size_t i = 0; i < type_part_count(type); i++) {
        if (depth == 0 || (*parts_left)-- == 0 ||
            !type_is_within(type_part(type, i), depth - 1, parts_left)) {
            return false;
        }
    }
    return true;
}

int32_t type_digits(const weir_type *type)
{
    static const int32_t integer_digits[] = {3, 5, 10, 19};
    return weir_type_is_integer(type) ? integer_digits[type->id - WEIR_TYPE_TINYINT]
                                      : type->precision;
}

static bool same_shape(const weir_type *left, const weir_type *right)
{
    return left->id == right->id && left->field_count == right->field_count;
}

bool type_equals(const weir_type *left, const weir_type *right)
{
    if (left == right) {
        return true;
    }
    bool equal = same_shape(left, right) && left->precision == right->precision &&
                 left->scale == right->scale;
    for (size_t i = 0; equal && i < type_part_count(left); i++) {
        equal = type_equals(type_part(left, i), type_part(right, i)) &&
                (left->id != WEIR_TYPE_ROW || text_is(left->field_names[i], right->field_names[i]));
    }
    return equal;
}

static int32_t greater(int32_t left, int32_t right)
{
    return left > right ? left : right;
}

/* `wide` has the higher id. */
static const weir_type *common_number(weir_arena *pool, const weir_type *narrow,
                                      const weir_type *wide)
{
    if (wide->id != WEIR_TYPE_DECIMAL) {
        return type_plain(narrow->id == WEIR_TYPE_DECIMAL ? WEIR_TYPE_DOUBLE : wide->id);
    }
    int32_t whole = greater(type_digits(narrow) - narrow->scale, wide->precision - wide->scale);
    int32_t scale = greater(narrow->scale, wide->scale);
    if (whole + scale > WEIR_DECIMAL_MAX_PRECISION) {
        scale = WEIR_DECIMAL_MAX_PRECISION - whole;
    }
    return type_sized(pool, WEIR_TYPE_DECIMAL, whole + scale, scale);
}

static const weir_type *join_parts(weir_arena *pool, const weir_type *left, const weir_type *right,
                                   type_joiner *join)
{
    size_t count = type_part_count(left);
    const weir_type **parts = pool_alloc(pool, count, sizeof *parts);
    for (size_t i = 0; i < count; i++) {
        parts[i] = join(pool, type_part(left, i), type_part(right, i));
        if (!parts[i]) {
            return NULL;
        }
    }
    return type_with_parts(pool, left, parts);
}

const weir_type *type_common(weir_arena *pool, const weir_type *left, const weir_type *right)
{
    const weir_type *narrow = left->id <= right->id ? left : right;
    const weir_type *wide = left->id <= right->id ? right : left;
    int32_t precision = greater(left->precision, right->precision);
    if (narrow->id == WEIR_TYPE_NULL || type_equals(left, right)) {
        return type_with_nullability(pool, wide, true);
    }
    if (weir_type_is_number(left) && weir_type_is_number(right)) {
        return common_number(pool, narrow, wide);
    }
    if (weir_type_is_string(left) && weir_type_is_string(right)) {
        return type_sized(pool, WEIR_TYPE_VARCHAR, precision, 0);
    }
    if (weir_type_is_binary(left) && weir_type_is_binary(right)) {
        return type_sized(pool, WEIR_TYPE_VARBINARY, precision, 0);
    }
    bool is_dated = narrow->id == WEIR_TYPE_DATE || weir_type_is_timestamp(narrow);
    if ((is_dated && weir_type_is_timestamp(wide)) ||
        (narrow->id == WEIR_TYPE_TIME && wide->id == WEIR_TYPE_TIME)) {
        return type_sized(pool, wide->id, precision, 0);
    }
    return type_is_container(left) && same_shape(left, right)
               ? join_parts(pool, left, right, type_common)
               : NULL;
}

const weir_type *type_merged(weir_arena *pool, const weir_type *left, const weir_type *right)
{
    if (weir_type_is_real(left) && weir_type_is_real(right)) {
        return type_plain(left->id);
    }
    bool has_parts =
        type_is_container(left) && same_shape(left, right) && !type_equals(left, right);
    return has_parts ? join_parts(pool, left, right, type_merged) : type_common(pool, left, right);
}

bool type_is_assignable(const weir_type *from, const weir_type *to)
{
    if (from->id == WEIR_TYPE_NULL) {
        return true;
    }
    if (weir_type_is_number(from) && weir_type_is_number(to)) {
        return from->id <= to->id || to->id == WEIR_TYPE_DECIMAL;
    }
    if (weir_type_is_string(from) || weir_type_is_binary(from)) {
        return weir_type_is_string(from) ? weir_type_is_string(to) : weir_type_is_binary(to);
    }
    if (weir_type_is_timestamp(from)) {
        return from->id == WEIR_TYPE_TIMESTAMP ? type_is_temporal(to) : weir_type_is_timestamp(to);
    }
    bool assignable = same_shape(from, to);
    for (size_t i = 0; assignable && i < type_part_count(from); i++) {
        assignable = type_is_assignable(type_part(from, i), type_part(to, i));
    }
    return assignable;
}

weir_type_text type_label(const weir_type *type)
{
    weir_type shown =
        *(type->id == WEIR_TYPE_CHAR && !type->nullable ? type_plain(WEIR_TYPE_VARCHAR) : type);
    shown.nullable = true;
    return weir_type_name(&shown);
}
