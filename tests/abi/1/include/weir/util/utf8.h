/* UTF-8: checking, counting and single characters. */
#ifndef WEIR_UTIL_UTF8_H
#define WEIR_UTIL_UTF8_H

#include <weir/memory.h>

WEIR_BEGIN_DECLS

/* Refuses overlong forms, surrogates and what lies past U+10FFFF. Uses vector instructions. */
bool weir_utf8_is_valid(const char *text, size_t size);

/* The bytes as a STRING: themselves if valid, else a copy with U+FFFD for each damaged part, as
 * Java reads them. False when memory is out. */
bool weir_utf8_repair(const char *text, size_t size, weir_arena *arena, weir_value *string);

/* Reads the character that `text` starts with. Returns its size, or 0 if it is damaged or cut. */
size_t weir_utf8_decode(const char *text, size_t size, uint32_t *code_point);
/* Writes one to four bytes and returns their number. */
size_t weir_utf8_encode(char *out, uint32_t code_point);

/* For valid text: the number of characters, and the bytes in the first `count` (or all) of them. */
size_t weir_utf8_length(const char *text, size_t size);
size_t weir_utf8_prefix(const char *text, size_t size, size_t count);

WEIR_END_DECLS

#endif
