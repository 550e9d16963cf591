/* The database's table, and the statements that write to it. */
#ifndef JDBC_TARGET_H
#define JDBC_TARGET_H

#include <weir/plugin.h>

/* Every name in a statement is quoted, and every value is a parameter or COPY's data. */
typedef struct target {
    const weir_table *table;
    const char *name;     /* quoted, with its schema if one was given */
    const char **columns; /* as the database spells them, without quotes */
    const char *copy;
    const char *insert; /* takes every column; an upsert if the table has a key */
    const char *delete; /* takes the key's columns; NULL without a key */
} target;

/* The result is in the table's arena. */
weir_status target_plan(const weir_table *table, const char *table_name, target *out,
                        weir_error *error);

#endif
