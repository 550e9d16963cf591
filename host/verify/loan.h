/* Input that is lent to a plugin. Each string and array in it has a fence of its own. */
#ifndef HOST_VERIFY_LOAN_H
#define HOST_VERIFY_LOAN_H

#include "base/pool.h"
#include "verify/fence.h"

typedef struct {
    weir_arena *pool;
    fence *fences;
    size_t count;
} loan;

const void *lend_bytes(loan *self, const void *bytes, size_t size);
weir_value lend_value(loan *self, const weir_type *type, weir_value value);
const weir_value *lend_row(loan *self, const weir_type *row_type, const weir_value *row);

/* Frees it all. The loan may then be used again. */
void loan_end(loan *self);
/* In its place, where the plugin lives on: no later memory takes these addresses. */
void loan_revoke(loan *self);

#endif
