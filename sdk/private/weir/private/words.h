/* Short cuts for binary formats. They work on whole words, so as not to branch on small sizes. */
#ifndef WEIR_PRIVATE_WORDS_H
#define WEIR_PRIVATE_WORDS_H

#include <string.h>
#include <weir/base.h>

/* The first byte is the lowest. */
static inline uint64_t weir_load_word(const uint8_t *bytes)
{
    uint64_t word;
    memcpy(&word, bytes, sizeof word);
    return __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? word : __builtin_bswap64(word);
}

/* Reads the varint that a word starts with, and returns its size; or 0 if it is longer. */
static inline size_t weir_varint_in_word(uint64_t word, uint64_t *value)
{
    uint64_t last_bytes = ~word & UINT64_C(0x8080808080808080);
    if (last_bytes == 0) {
        return 0;
    }
    uint64_t bits = word & (last_bytes - 1);
    bits = (bits & UINT64_C(0x007f007f007f007f)) | (bits & UINT64_C(0x7f007f007f007f00)) >> 1;
    bits = (bits & UINT64_C(0x00003fff00003fff)) | (bits & UINT64_C(0x3fff00003fff0000)) >> 2;
    *value = (bits & UINT32_MAX) | bits >> 32 << 28;
    return (size_t)__builtin_ctzll(last_bytes) / 8 + 1;
}

/* The bits that are set in either of two words. */
static inline uint64_t weir_load_two_words(const uint8_t *bytes)
{
    return weir_load_word(bytes) | weir_load_word(bytes + 8);
}

/*
 * Most strings are short and plain, and a call would cost more than this look at them. For the
 * shortest it takes the 16 bytes of the record that end with the string, and masks what is not the
 * string's. False may also mean "not known".
 */
__attribute__((always_inline)) static inline bool
weir_is_short_ascii(const uint8_t *record, const uint8_t *text, size_t size)
{
    static const uint8_t masks[32] = {0,    0,    0,    0,    0,    0,    0,    0,
                                      0,    0,    0,    0,    0,    0,    0,    0,
                                      0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80,
                                      0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80};
    const uint8_t *end = text + size;
    if (size <= 16) {
        return end - record >= 16 &&
               ((weir_load_word(end - 16) & weir_load_word(masks + size)) |
                (weir_load_word(end - 8) & weir_load_word(masks + size + 8))) == 0;
    }
    if (size > 64) {
        return false;
    }
    size_t step = size / 32 * 16; /* four runs of 16 bytes, which overlap, cover it */
    uint64_t bits = weir_load_two_words(text) | weir_load_two_words(text + step) |
                    weir_load_two_words(end - 16 - step) | weir_load_two_words(end - 16);
    return (bits & weir_load_word(masks + 16)) == 0;
}

/* memcpy(), but that the usual short string takes four pieces which overlap, and no call. */
static inline void weir_copy_short(char *to, const char *from, size_t size)
{
    if (size < 4 || size > 16) {
        memcpy(to, from, size);
        return;
    }
    size_t step = size / 8 * 4;
    memcpy(to, from, 4);
    memcpy(to + step, from + step, 4);
    memcpy(to + size - 4 - step, from + size - 4 - step, 4);
    memcpy(to + size - 4, from + size - 4, 4);
}

#endif
