/* A source's byte stream as its format is to see it: out of gzip, and text as plain UTF-8. */
#ifndef HOST_BASE_UNWRAP_H
#define HOST_BASE_UNWRAP_H

#include <weir/source.h>

typedef struct unwrapper unwrapper;

/* NULL when memory is out. */
unwrapper *unwrapper_create(const weir_source *source, void *instance);
void unwrapper_destroy(unwrapper *self);

/* For the stream that the source has just moved to. `is_text` lets the first bytes decide on gzip
 * and UTF-16; otherwise only a name that ends in ".gz" counts. */
void unwrapper_start(unwrapper *self, const char *name, bool is_text);

/* As a source's `read`, but `capacity` is at least 4. Damage is WEIR_BAD_RECORD. */
weir_status unwrapper_read(unwrapper *self, char *into, size_t capacity, size_t *size,
                           weir_deadline deadline, weir_error *error);

/* For planning: up to `limit` bytes of a stored stream, into `head`. WEIR_END if that was all. */
weir_status unwrapper_read_head(unwrapper *self, size_t limit, weir_buffer *head,
                                weir_deadline deadline, weir_error *error);

#endif
