/* The rows of one transaction, as text. They are copies, and so outlast the call that lent them. */
#ifndef JDBC_CHANGES_H
#define JDBC_CHANGES_H

#include "plan.h"

typedef struct change {
    bool is_delete;
    const char **values; /* every column's, or the key's for a delete; a NULL is a null pointer */
    size_t value_count;
} change;

typedef struct changes {
    change *items;
    size_t count;
    size_t row_count; /* of the batch, which they stand for; some rows need no change */
    weir_arena *arena;
    weir_buffer scratch;
} changes;

/* False when memory is out. Either way, changes_free() is due. */
bool changes_init(changes *self);
void changes_free(changes *self);

/* Replaces the contents with from 1 to `most` rows, starting at `first`. It stops short of a row
 * that cannot be sent, and answers WEIR_BAD_RECORD if that is the first. */
weir_status changes_take(changes *self, const jdbc_plan *plan, const weir_batch *batch,
                         size_t first, size_t most, weir_error *error);

#endif
