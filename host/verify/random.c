#include "verify/random.h"

#include "expr/types.h"

#include <float.h>
#include <math.h>
#include <weir/util/calendar.h>
#include <weir/util/compare.h>
#include <weir/util/decimal.h>

enum { FIRST_DAY = -719162, LAST_DAY = 2932896 }; /* of the years 1 and 9999 */
enum { USUAL_LENGTH = 12, GREATEST_LENGTH = 300, LONGEST_CHARACTER = 4, MOST_ITEMS = 4 };

/* SplitMix64. */
static uint64_t random_bits(uint64_t *state)
{
    uint64_t bits = *state += UINT64_C(0x9e3779b97f4a7c15);
    bits = (bits ^ bits >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ bits >> 27) * UINT64_C(0x94d049bb133111eb);
    return bits ^ bits >> 31;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    return random_bits(state) % bound;
}

static int64_t random_between(uint64_t *state, int64_t least, int64_t most)
{
    return least + (int64_t)random_below(state, (uint64_t)(most - least) + 1);
}

static int64_t random_integer(uint64_t *state, int64_t most, bool is_wild)
{
    if (!is_wild) {
        return random_between(state, 1, 100);
    }
    int64_t magnitude = (int64_t)(random_bits(state) >> random_below(state, 64)) & most;
    const int64_t choices[] = {0, most, -most - 1, magnitude, -magnitude, magnitude};
    return choices[random_below(state, WEIR_COUNT_OF(choices))];
}

static double random_real(uint64_t *state, bool is_float, bool is_wild)
{
    if (!is_wild) {
        return (double)random_between(state, 1, 4000) / 4;
    }
    int range = is_float ? FLT_MAX_EXP : DBL_MAX_EXP;
    double fraction = (double)(random_bits(state) >> 11) / 0x1p53;
    double any = ldexp(fraction, (int)random_between(state, -range, range - 1));
    const double choices[] = {0,   any,       -any, 0.1, fraction, is_float ? FLT_MAX : DBL_MAX,
                              NAN, -INFINITY, any};
    double real = choices[random_below(state, WEIR_COUNT_OF(choices))];
    return is_float ? (float)real : real;
}

static weir_value random_decimal(uint64_t *state, int precision, bool is_wild)
{
    int digits = is_wild ? (int)random_between(state, 0, precision) : 1;
    weir_uint128 bound = (weir_uint128)weir_power_of_ten(digits);
    weir_uint128 bits = (weir_uint128)random_bits(state) << 64;
    bits |= random_bits(state);
    weir_int128 magnitude = (weir_int128)(random_below(state, 4) ? bits % bound : bound - 1);
    return weir_decimal(is_wild && random_below(state, 2) ? -magnitude : magnitude);
}

static size_t random_length(uint64_t *state, const weir_type *type, bool is_wild)
{
    if (type->id == WEIR_TYPE_CHAR || type->id == WEIR_TYPE_BINARY) {
        return (size_t)type->precision;
    }
    int64_t most = is_wild && random_below(state, 8) == 0 ? GREATEST_LENGTH : USUAL_LENGTH;
    most = most < type->precision ? most : type->precision;
    return (size_t)random_between(state, is_wild || most == 0 ? 0 : 1, most);
}

static weir_value random_bytes(uint64_t *state, weir_arena *pool, const weir_type *type,
                               bool is_wild)
{
    static const char *const odd[] = {"é", "日", "😀", " ", "\"", "'", "\\", ",",  ";",  "|",   "=",
                                      ":", "%",  "{", "<", "0",  "-", "\t", "\n", "\r", "\x01"};
    size_t length = random_length(state, type, is_wild);
    char *bytes = pool_alloc(pool, length + 1, LONGEST_CHARACTER);
    char *end = bytes;
    for (size_t i = 0; i < length; i++) {
        if (is_wild && weir_type_is_binary(type)) {
            *end++ = (char)random_bits(state);
        } else if (is_wild && random_below(state, 6) == 0) {
            end = stpcpy(end, odd[random_below(state, WEIR_COUNT_OF(odd))]);
        } else {
            *end++ = (char)random_between(state, 'a', 'z');
        }
    }
    return weir_bytes(bytes, (size_t)(end - bytes));
}

static weir_value random_time(uint64_t *state, const weir_type *type, bool is_wild)
{
    bool is_far = is_wild && random_below(state, 4) == 0;
    int64_t day = random_between(state,
                                 is_far    ? FIRST_DAY
                                 : is_wild ? -20000
                                           : 10000,
                                 is_far ? LAST_DAY : 24000);
    int64_t second = random_between(state, 0, WEIR_SECONDS_PER_DAY - 1);
    int64_t nanos = weir_truncate_nanos(random_between(state, 0, WEIR_NANOS_PER_SECOND - 1),
                                        type->id == WEIR_TYPE_DATE ? 0 : type->precision);
    if (weir_type_is_timestamp(type)) {
        return weir_timestamp(day * WEIR_SECONDS_PER_DAY + second, nanos);
    }
    return weir_integer(type->id == WEIR_TYPE_DATE ? day : second * WEIR_NANOS_PER_SECOND + nanos);
}

static weir_value random_present(uint64_t *state, weir_arena *pool, const weir_type *type,
                                 bool is_wild);

static weir_value random_container(uint64_t *state, weir_arena *pool, const weir_type *type,
                                   bool is_wild)
{
    size_t size = type->id == WEIR_TYPE_ROW
                      ? type->field_count
                      : (size_t)random_between(state, is_wild ? 0 : 1, MOST_ITEMS);
    bool is_map = weir_type_is_map(type);
    weir_value *items = pool_alloc(pool, 2 * size + 1, sizeof *items);
    for (size_t i = 0; i < size && !is_map; i++) {
        const weir_type *part = type->id == WEIR_TYPE_ROW ? type->field_types[i] : type->element;
        items[i] = random_value(state, pool, part, is_wild);
    }
    for (size_t i = 0; i < size && is_map; i++) {
        items[2 * i] = random_present(state, pool, type->key, is_wild);
        items[2 * i + 1] =
            random_value(state, pool, type->element, is_wild && type->id == WEIR_TYPE_MAP);
    }
    must(!is_map || weir_map_merge_keys(type->key, items, &size, pool) ? items : NULL);
    return weir_items(items, size);
}

static weir_value random_present(uint64_t *state, weir_arena *pool, const weir_type *type,
                                 bool is_wild)
{
    if (type_is_container(type)) {
        return random_container(state, pool, type, is_wild);
    }
    if (weir_type_is_string(type) || weir_type_is_binary(type)) {
        return random_bytes(state, pool, type, is_wild);
    }
    if (type_is_temporal(type)) {
        return random_time(state, type, is_wild);
    }
    if (weir_type_is_real(type)) {
        return weir_real(random_real(state, type->id == WEIR_TYPE_FLOAT, is_wild));
    }
    if (type->id == WEIR_TYPE_DECIMAL) {
        return random_decimal(state, type->precision, is_wild);
    }
    if (type->id == WEIR_TYPE_BOOLEAN) {
        return weir_boolean(random_below(state, 2));
    }
    return weir_integer(
        random_integer(state, type_is_interval(type) ? INT32_MAX : weir_type_max(type), is_wild));
}

weir_value random_value(uint64_t *state, weir_arena *pool, const weir_type *type, bool is_wild)
{
    bool is_null =
        type->id == WEIR_TYPE_NULL || (is_wild && type->nullable && random_below(state, 5) == 0);
    return is_null ? weir_null() : random_present(state, pool, type, is_wild);
}

const weir_value *random_row(uint64_t *state, weir_arena *pool, const weir_type *row_type,
                             size_t number)
{
    return random_container(state, pool, row_type, number % 2 == 1).items;
}

weir_row_kind random_kind(uint64_t *state, unsigned row_kinds)
{
    unsigned kind = 1U << random_below(state, 4);
    return (weir_row_kind)(kind & row_kinds ? kind : row_kinds & -row_kinds);
}
