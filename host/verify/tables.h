/* The tables that a connector or format is tried with. */
#ifndef HOST_VERIFY_TABLES_H
#define HOST_VERIFY_TABLES_H

#include "verify/use.h"

typedef struct {
    const weir_type **row_types;
    size_t count;
} table_list;

/* The row types that these factories all take: the hinted, else the one that the first gives, else
 * one for each type and one with them all. `second` may be NULL. There is at least one, and the
 * last is the widest. */
table_list tables_for(trial *trial, const factory *first, const factory *second, bool in_container);

const weir_type *widest_table(trial *trial, const factory *first);

#endif
