#include "utf8_check.h"
#include <weir/private/cpu.h>
#include <weir/util/utf8.h>

#define TOP_BITS UINT64_C(0x8080808080808080)

enum { WORD = sizeof(uint64_t), REPLACEMENT = 0xfffd, REPLACEMENT_SIZE = 3 };

static inline uint64_t load_word(const char *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return word;
}

static inline uint32_t load_half_word(const char *bytes)
{
    uint32_t half;
    memcpy(&half, bytes, sizeof half);
    return half;
}

/* Loads overlap where the size is not a multiple of theirs. */
static inline bool is_ascii(const char *text, size_t size)
{
    uint64_t seen = 0;
    if (size >= WORD) {
        for (size_t at = 0; at + WORD < size; at += WORD) {
            seen |= load_word(text + at);
        }
        seen |= load_word(text + size - WORD);
    } else if (size >= WORD / 2) {
        seen = load_half_word(text) | load_half_word(text + size - WORD / 2);
    } else if (size > 0) {
        seen = (uint8_t)(text[0] | text[size / 2] | text[size - 1]);
    }
    return (seen & TOP_BITS) == 0;
}

static inline bool is_continuation(char byte)
{
    return ((uint8_t)byte & 0xc0) == 0x80;
}

static inline uint32_t payload(char continuation)
{
    return (uint8_t)continuation & 0x3f;
}

static inline size_t decode(const char *text, size_t size, uint32_t *code_point)
{
    uint32_t lead = (uint8_t)text[0];
    if (lead < 0x80) {
        *code_point = lead;
        return 1;
    }
    if (lead < 0xc2 || size < 2 || !is_continuation(text[1])) {
        return 0;
    }
    if (lead < 0xe0) {
        *code_point = (lead & 0x1f) << 6 | payload(text[1]);
        return 2;
    }
    if (size < 3 || !is_continuation(text[2])) {
        return 0;
    }
    uint32_t value = (lead & 0x0f) << 12 | payload(text[1]) << 6 | payload(text[2]);
    if (lead < 0xf0) {
        *code_point = value;
        return value >= 0x800 && (value < 0xd800 || value > 0xdfff) ? 3 : 0;
    }
    if (size < 4 || !is_continuation(text[3])) {
        return 0;
    }
    *code_point = value << 6 | payload(text[3]);
    return *code_point >= 0x10000 && *code_point <= 0x10ffff ? 4 : 0;
}

size_t weir_utf8_decode(const char *text, size_t size, uint32_t *code_point)
{
    return size > 0 ? decode(text, size, code_point) : 0;
}

size_t weir_utf8_encode(char *out, uint32_t code_point)
{
    static const uint8_t lead_marks[] = {[1] = 0, [2] = 0xc0, [3] = 0xe0, [4] = 0xf0};
    size_t size = code_point < 0x80 ? 1 : code_point < 0x800 ? 2 : code_point < 0x10000 ? 3 : 4;
    for (size_t i = size - 1; i > 0; i--, code_point >>= 6) {
        out[i] = (char)(0x80 | (code_point & 0x3f));
    }
    out[0] = (char)(lead_marks[size] | code_point);
    return size;
}

/* The number of bytes before the first damage. */
static size_t valid_prefix(const char *text, size_t size)
{
    size_t at = 0;
    while (at < size) {
        if (size - at >= WORD && (load_word(text + at) & TOP_BITS) == 0) {
            at += WORD;
            continue;
        }
        uint32_t code_point;
        size_t width = decode(text + at, size - at, &code_point);
        if (width == 0) {
            break;
        }
        at += width;
    }
    return at;
}

bool weir_utf8_check_portable(const char *text, size_t size)
{
    return is_ascii(text, size) || valid_prefix(text, size) == size;
}

bool weir_utf8_is_valid(const char *text, size_t size)
{
#ifdef __x86_64__
    if (size >= UTF8_AVX2_LEAST_SIZE && weir_use_avx2()) {
        return weir_utf8_check_avx2(text, size);
    }
#endif
    return weir_utf8_check_portable(text, size);
}

/* The bytes that one U+FFFD stands for: all that could have begun a character. Java departs from
 * Unicode's advice in taking an encoded surrogate as one such part. */
static size_t damage_size(const char *text, size_t size)
{
    uint8_t lead = (uint8_t)text[0];
    if (lead < 0xe0 || lead > 0xf4 || size < 2) {
        return 1;
    }
    uint8_t second = (uint8_t)text[1];
    uint8_t least = lead == 0xe0 ? 0xa0 : lead == 0xf0 ? 0x90 : 0x80;
    uint8_t greatest = lead == 0xf4 ? 0x8f : 0xbf;
    if (second < least || second > greatest) {
        return 1;
    }
    return size > 2 && is_continuation(text[2]) ? 3 : 2;
}

/* Returns the size of the repaired text. With no `out`, it only measures. */
static size_t write_repaired(char *out, const char *text, size_t size)
{
    size_t written = 0;
    size_t at = 0;
    while (at < size) {
        size_t valid = valid_prefix(text + at, size - at);
        if (out) {
            memcpy(out + written, text + at, valid);
        }
        written += valid;
        at += valid;
        if (at < size) {
            written += out ? weir_utf8_encode(out + written, REPLACEMENT) : REPLACEMENT_SIZE;
            at += damage_size(text + at, size - at);
        }
    }
    return written;
}

bool weir_utf8_repair(const char *text, size_t size, weir_arena *arena, weir_value *string)
{
    if (weir_utf8_is_valid(text, size)) {
        *string = weir_bytes(text, size);
        return true;
    }
    char *copy = weir_alloc(arena, write_repaired(NULL, text, size));
    if (!copy) {
        return false;
    }
    *string = weir_bytes(copy, write_repaired(copy, text, size));
    return true;
}

/* The characters that start in these eight bytes. */
static inline size_t starts_in_word(const char *bytes)
{
    uint64_t word = load_word(bytes);
    uint64_t continuations = (word & ~(word << 1) & TOP_BITS) >> 7;
    return WORD - (size_t)(continuations * UINT64_C(0x0101010101010101) >> 56);
}

size_t weir_utf8_length(const char *text, size_t size)
{
    size_t length = 0;
    size_t at = 0;
    for (; size - at >= WORD; at += WORD) {
        length += starts_in_word(text + at);
    }
    for (; at < size; at++) {
        length += is_continuation(text[at]) ? 0 : 1;
    }
    return length;
}

size_t weir_utf8_prefix(const char *text, size_t size, size_t count)
{
    if (count >= size) {
        return size;
    }
    size_t at = 0;
    for (; size - at >= WORD && count >= WORD; at += WORD) {
        count -= starts_in_word(text + at);
    }
    for (; at < size && (count > 0 || is_continuation(text[at])); at++) {
        count -= is_continuation(text[at]) ? 0 : 1;
    }
    return at;
}
