/* Base64 with the standard alphabet (RFC 4648). */
#ifndef WEIR_UTIL_BASE64_H
#define WEIR_UTIL_BASE64_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

static inline size_t weir_base64_encoded_size(size_t size)
{
    return (size + 2) / 3 * 4;
}

/* Writes weir_base64_encoded_size(size) bytes, padding included, and returns that number. */
size_t weir_base64_encode(char *out, const char *bytes, size_t size);

/* `out` needs room for `size` bytes. Padding is optional, and white space is passed over. */
bool weir_base64_decode(char *out, size_t *out_size, const char *text, size_t size);

WEIR_END_DECLS

#endif
