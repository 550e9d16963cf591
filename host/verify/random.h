/* Random values of any type. The same state gives the same values. */
#ifndef HOST_VERIFY_RANDOM_H
#define HOST_VERIFY_RANDOM_H

#include "base/pool.h"

#include <weir/batch.h>

uint64_t random_below(uint64_t *state, uint64_t bound);

/* A tame one has letters and small numbers. A wild one also has NULLs, empty values, each type's
 * extremes, and the characters that formats give a meaning to. */
weir_value random_value(uint64_t *state, weir_arena *pool, const weir_type *type, bool is_wild);

/* A ROW that is not NULL. Every other one is wild. */
const weir_value *random_row(uint64_t *state, weir_arena *pool, const weir_type *row_type,
                             size_t number);

/* One of a set of row kinds. */
weir_row_kind random_kind(uint64_t *state, unsigned row_kinds);

#endif
