#include "compact.h"

#include <float.h>
#include <math.h>
#include <weir/private/json.h>
#include <weir/util/compare.h>
#include <weir/util/number.h>

/* Offsets into the text. An object's opening brace is noted as a member without a colon. */
typedef struct {
    size_t start;
    size_t colon;
} member;

typedef struct {
    weir_buffer *text;
    weir_buffer *members;
    weir_json_scanner *scanner;
    weir_arena *arena;
    size_t *keys_left;
    size_t last_string; /* where it starts in the text */
} rewrite;

static const char *copy_string(rewrite *work, const char *at)
{
    bool has_escapes = false;
    const char *after = weir_json_scan_string(work->scanner, at, &has_escapes);
    size_t size = (size_t)(after - at);
    work->last_string = work->text->size;
    if (!has_escapes) {
        weir_append(work->text, at, size);
        return after;
    }
    char *plain = weir_alloc(work->arena, size);
    if (!plain) {
        return NULL;
    }
    weir_json_append_string(work->text,
                            weir_bytes(plain, weir_json_unescape(plain, at + 1, size - 2)),
                            WEIR_JSON_BELOW_NON_UTF8, work->scanner->use_avx2);
    return after;
}

/* The digits from the first to the last that is not zero. */
static size_t significant_digits(const char *at, const char *end)
{
    size_t seen = 0;
    size_t significant = 0;
    for (; at < end && (*at | 0x20) != 'e'; at++) {
        if (*at >= '1' && *at <= '9') {
            significant = ++seen;
        } else if (*at == '0' && seen > 0) {
            seen++;
        }
    }
    return significant;
}

static bool is_integer(const char *at, const char *end)
{
    while (at < end && (weir_json_is_digit(*at) || *at == '-')) {
        at++;
    }
    return at == end;
}

/* Flink respells 1.50 and 1e3 by way of a double. A number that no double holds stays as it is. */
static const char *copy_number(rewrite *work, const char *at)
{
    const char *after = weir_json_scan_number(work->scanner, at);
    size_t size = (size_t)(after - at);
    size_t digits = significant_digits(at, after);
    double real;
    if (is_integer(at, after)) {
        weir_append(work->text, digits ? at : "0", digits ? size : 1);
    } else if (digits <= DBL_DECIMAL_DIG && weir_parse_double(at, size, &real) == WEIR_PARSED &&
               (digits == 0 || isnormal(real))) {
        char spelling[WEIR_FORMAT_MAX];
        weir_append(work->text, spelling, weir_format_double(spelling, real));
    } else {
        weir_append(work->text, at, size);
    }
    return after;
}

/* Writes the members again with each key once, if any is repeated. */
static bool merge_members(rewrite *work, const member *members, size_t count)
{
    static const weir_type key_type = {.struct_size = sizeof key_type, .id = WEIR_TYPE_VARCHAR};
    weir_buffer *text = work->text;
    weir_value *entries = weir_alloc_values(work->arena, 2 * count);
    if (!entries) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        member own = members[i];
        size_t end = i + 1 < count ? members[i + 1].start - 1 : text->size;
        entries[2 * i] = weir_bytes(text->data + own.start, own.colon - own.start);
        entries[2 * i + 1] = weir_bytes(text->data + own.colon, end - own.colon);
    }
    size_t kept = count;
    if (!weir_map_merge_keys(&key_type, entries, &kept, work->arena)) {
        return false;
    }
    if (kept == count) {
        return true;
    }
    size_t start = members[0].start;
    char *merged = weir_alloc(work->arena, text->size - start);
    if (!merged) {
        return false;
    }
    char *end = merged;
    for (size_t i = 0; i < 2 * kept; i++) {
        if (i > 0 && i % 2 == 0) {
            *end++ = ',';
        }
        end = mempcpy(end, entries[i].bytes, weir_size(entries[i]));
    }
    text->size = start;
    weir_append(text, merged, (size_t)(end - merged));
    return true;
}

static bool close_object(rewrite *work)
{
    if (work->members->failed || work->text->failed) {
        return false;
    }
    const member *end = (const member *)(work->members->data + work->members->size);
    const member *first = end;
    while (first[-1].colon != 0) {
        first--;
    }
    size_t count = (size_t)(end - first);
    work->members->size -= (count + 1) * sizeof(member);
    return count < 2 || merge_members(work, first, count);
}

/* Copies a string, a number, or one byte of anything else. */
static const char *copy_next(rewrite *work, const char *at)
{
    if (*at == '"') {
        return copy_string(work, at);
    }
    if (*at == '-' || weir_json_is_digit(*at)) {
        return copy_number(work, at);
    }
    if (*at == ':' && --*work->keys_left == 0) {
        return NULL;
    }
    if (*at == '{' || *at == ':') {
        member noted = {work->last_string, *at == ':' ? work->text->size : 0};
        weir_append(work->members, &noted, sizeof noted);
    } else if (*at == '}' && !close_object(work)) {
        return NULL;
    }
    if (!weir_json_is_space(*at)) {
        weir_append_byte(work->text, *at);
    }
    return at + 1;
}

bool json_compact(json_compactor *compactor, weir_json_scanner *scanner, weir_arena *arena,
                  weir_value *value)
{
    rewrite work = {
        &compactor->text, &compactor->members, scanner, arena, &compactor->keys_left, 0};
    weir_buffer *text = work.text;
    text->size = compactor->members.size = 0;
    const char *at = value->bytes;
    while (at && at < value->bytes + value->size) {
        at = copy_next(&work, at);
    }
    const char *copy = at && !text->failed ? weir_copy_text(arena, text->data, text->size) : NULL;
    if (copy) {
        *value = weir_bytes(copy, text->size);
    }
    return copy != NULL;
}
