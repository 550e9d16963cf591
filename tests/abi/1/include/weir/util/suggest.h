/* Finds the known name that a misspelt one is nearest to. */
#ifndef WEIR_UTIL_SUGGEST_H
#define WEIR_UTIL_SUGGEST_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

/* Start it as {.wanted = name}, offer each known name, then read `best`. */
typedef struct weir_suggestion {
    const char *wanted;
    const char *best; /* NULL while no name is near enough */
    size_t distance;
} weir_suggestion;

/* Keeps `known`, without copying, if it is the nearest so far. */
void weir_suggest(weir_suggestion *suggestion, const char *known);

WEIR_END_DECLS

#endif
