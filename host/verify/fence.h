/* Memory in which a plugin's slip is a crash at once, where a job might never notice. */
#ifndef HOST_VERIFY_FENCE_H
#define HOST_VERIFY_FENCE_H

#include <weir/memory.h>

typedef struct {
    char *bytes; /* the byte after them cannot be touched */
    size_t size;
    char *pages;
    size_t pages_size;
} fence;

fence fence_make(size_t size);
/* A copy that can only be read. */
fence fence_copy(const char *bytes, size_t size);
/* Any later use is a crash, until the process ends. */
void fence_revoke(fence *self);
void fence_free(fence *self);

/* Hands out the fence's bytes, and fails once they are used up. `size` is a multiple of 16. */
weir_arena fence_as_arena(const fence *self);

#endif
