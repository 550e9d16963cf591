/* ${NAME}, ${env:NAME} and ${file:PATH} in option values. */
#ifndef HOST_PLAN_VARIABLES_H
#define HOST_PLAN_VARIABLES_H

#include "base/snapshot.h"
#include "registry/options.h"
#include "sql/syntax.h"

typedef struct {
    snapshot *files;
    const char *const *defines; /* NAME=VALUE; the last wins */
    size_t count;
} variables;

/* Puts an option into a set, with its variables filled in, in place of any with the same key. */
void variables_add_option(const variables *self, option_set *set, sql_option option);

#endif
