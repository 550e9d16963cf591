/* What the kit is told of the tables that a factory takes: by the manifest's "verify", or by flags.
 */
#ifndef HOST_VERIFY_HINTS_H
#define HOST_VERIFY_HINTS_H

#include "registry/manifest.h"
#include "verify/verify.h"

/* Each list ends with NULL. */
typedef struct {
    const char **options;     /* key, value, ... */
    const char **files;       /* name, text, ... */
    const char **constants;   /* a function's: the argument's number from 1, its text, ... */
    const char **records;     /* that decode */
    const char **lossy;       /* the types, and "NULL", that a round trip may change */
    const weir_type *columns; /* or NULL */
} hints;

/* The flags win over the manifest. */
const hints *hints_read(weir_arena *pool, const manifest *plugin, const char *identifier,
                        const verify_request *request, problem *problem);

#endif
