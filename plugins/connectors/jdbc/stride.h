/*
 * How many rows go into the next transaction. The database refuses a transaction whole, and for a
 * deferred constraint cannot say for which row, so refused rows are halved until one fails alone.
 * After that the stride starts at 1 and doubles. What is sent in vain is thus in proportion to what
 * was written before it, and the cost stays linear however many rows are bad.
 */
#ifndef JDBC_STRIDE_H
#define JDBC_STRIDE_H

#include <stdbool.h>
#include <stddef.h>

/* Starts as {.most = N, .length = N}. */
typedef struct stride {
    size_t most;
    size_t length;
    size_t suspects; /* one of the next so many rows is bad; 0 if none is known to be */
} stride;

/* From 1 to `rows_left`. */
size_t stride_next(const stride *self, size_t rows_left);
void stride_note_written(stride *self, size_t count);
/* True if the bad row is found: it was sent alone, or `count` is 0 as it could not be sent. */
bool stride_note_refused(stride *self, size_t count);

#endif
