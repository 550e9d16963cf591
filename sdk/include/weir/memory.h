/* Arenas and growing buffers. Each carries its owner's `grow`, so it may cross the ABI. */
#ifndef WEIR_MEMORY_H
#define WEIR_MEMORY_H

#include <stdarg.h>
#include <string.h>
#include <weir/value.h>

WEIR_BEGIN_DECLS

/* Hands out memory that is freed all at once. For one thread at a time. */
typedef struct weir_arena {
    size_t struct_size;
    char *next; /* `next` and `end` are multiples of WEIR_ARENA_ALIGNMENT */
    char *end;
    /* Only for a `size` that is not below what is left: gives that many bytes, or NULL. A smaller
     * one is taken from `next`, which then moves on by `size` rounded up to the alignment. */
    void *(*grow)(struct weir_arena *arena, size_t size);
} weir_arena;

enum { WEIR_ARENA_ALIGNMENT = 16 };

/* `size` bytes that are not cleared, or NULL when memory is out. */
static inline void *weir_alloc(weir_arena *arena, size_t size)
{
    if (size >= (size_t)(arena->end - arena->next)) {
        return arena->grow(arena, size);
    }
    char *memory = arena->next;
    arena->next += (size + WEIR_ARENA_ALIGNMENT - 1) & ~(size_t)(WEIR_ARENA_ALIGNMENT - 1);
    return memory;
}

/* `count` values that are not set, or NULL. */
static inline weir_value *weir_alloc_values(weir_arena *arena, size_t count)
{
    if (count > SIZE_MAX / sizeof(weir_value)) {
        return NULL;
    }
    return (weir_value *)weir_alloc(arena, count * sizeof(weir_value));
}

/* `count` zeroed items of `size` bytes, or NULL. */
void *weir_alloc_zeroed(weir_arena *arena, size_t count, size_t size);
/* A copy of `size` bytes with a NUL after it, or NULL. */
char *weir_copy_text(weir_arena *arena, const char *text, size_t size);
char *weir_alloc_printf(weir_arena *arena, const char *format, ...) WEIR_PRINTF(2, 3);
char *weir_alloc_vprintf(weir_arena *arena, const char *format, va_list arguments)
    WEIR_PRINTF(2, 0);

/* An arena of one's own, or NULL. The three calls after this one take only such an arena. */
weir_arena *weir_arena_create(void);
/* Frees every allocation but keeps the memory, so that a steady load stops allocating. */
void weir_arena_reset(weir_arena *arena);
size_t weir_arena_used(const weir_arena *arena);
void weir_arena_destroy(weir_arena *arena); /* takes NULL too */

/*
 * Bytes that grow at their end. A failed allocation sets `failed`, which stays set, so a run of
 * appends needs one check after it. The host checks the buffers that it hands out.
 */
typedef struct weir_buffer {
    size_t struct_size;
    char *data;
    size_t size;
    size_t capacity;
    /* Makes room for more than `extra` bytes past `size`, and may move `data`; or sets `failed`. */
    bool (*grow)(struct weir_buffer *buffer, size_t extra);
    bool failed;
} weir_buffer;

/* An empty buffer of one's own, to be given to weir_buffer_free(). */
weir_buffer weir_buffer_make(void);
void weir_buffer_free(weir_buffer *buffer);

/* Room for `extra` bytes at the end, or NULL. The caller then adds what it wrote to `size`. */
static inline char *weir_reserve(weir_buffer *buffer, size_t extra)
{
    if (extra >= buffer->capacity - buffer->size && !buffer->grow(buffer, extra)) {
        return NULL;
    }
    return buffer->data + buffer->size;
}

static inline void weir_append(weir_buffer *buffer, const void *bytes, size_t size)
{
    char *room = weir_reserve(buffer, size);
    if (room && size > 0) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

static inline void weir_append_byte(weir_buffer *buffer, char byte)
{
    weir_append(buffer, &byte, 1);
}

static inline void weir_append_text(weir_buffer *buffer, const char *text)
{
    weir_append(buffer, text, strlen(text));
}

void weir_append_printf(weir_buffer *buffer, const char *format, ...) WEIR_PRINTF(2, 3);
void weir_append_vprintf(weir_buffer *buffer, const char *format, va_list arguments)
    WEIR_PRINTF(2, 0);
/* The contents as a C string, valid until the next append; "" if the buffer has failed. */
const char *weir_buffer_text(weir_buffer *buffer);

WEIR_END_DECLS

#endif
