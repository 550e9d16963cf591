/* A plugin's manifest file. */
#ifndef HOST_REGISTRY_MANIFEST_H
#define HOST_REGISTRY_MANIFEST_H

#include "base/snapshot.h"

#include <jansson.h>
#include <weir/plugin.h>

typedef enum {
    KIND_SOURCE,
    KIND_SINK,
    KIND_DECODING_FORMAT,
    KIND_ENCODING_FORMAT,
    KIND_FUNCTION,
    KIND_COUNT,
} factory_kind;

/* As manifests spell it. */
const char *factory_kind_name(factory_kind kind);

/* Function names ignore letter case, as in SQL. */
bool identifier_matches(factory_kind kind, const char *identifier, const char *wanted);

typedef struct {
    factory_kind kind;
    const char *identifier;
} manifest_claim;

typedef struct {
    const char *path;
    input *file;
    const char *name;
    const char *version;
    const char *library; /* its path */
    manifest_claim *claims;
    size_t claim_count;
    /* Why the plugin cannot be used, and the mend; or NULL. The rest is set as far as it could be
     * read, so that the fault reaches those who would have used it. */
    const char *fault;
    const char *mend;
} manifest;

manifest *manifest_read(weir_arena *pool, snapshot *files, const char *path);

/* All of its JSON, for the caller to free; or NULL. */
json_t *manifest_parse(const manifest *self, json_error_t *error);

#endif
