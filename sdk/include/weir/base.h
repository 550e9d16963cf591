/* What every other header needs: the ABI number and linkage marks. */
#ifndef WEIR_BASE_H
#define WEIR_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/*
 * The ABI grows without changing this number. Every shared struct starts with its size and gains
 * members only past its old size, never in its padding. Whoever creates a struct sets
 * `struct_size`; the other side reads no further, and takes what is missing as zero. So a binding
 * may leave out the end of a struct of callbacks. Enums have the size of an int, count from 0
 * unless they give values, and gain values only at their end.
 *
 * Pointers have 64 bits. No exception, panic or longjmp may leave a callback. In these headers
 * "NULL" is a null pointer for a pointer, and weir_null() for a weir_value.
 */
#define WEIR_ABI 1

#ifdef __cplusplus
#define WEIR_BEGIN_DECLS extern "C" {
#define WEIR_END_DECLS }
#else
#define WEIR_BEGIN_DECLS
#define WEIR_END_DECLS
#endif

#define WEIR_EXPORT __attribute__((visibility("default")))
#define WEIR_PRINTF(format_at, arguments_at)                                                       \
    __attribute__((format(printf, format_at, arguments_at)))

#define WEIR_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A moment on CLOCK_MONOTONIC, in milliseconds. A call whose deadline has passed still does what
 * it can without waiting. */
typedef int64_t weir_deadline;

#endif
