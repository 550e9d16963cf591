/* A plugin's factory as the host holds it: checked, and copied to the host's own struct sizes. */
#ifndef HOST_REGISTRY_FACTORY_H
#define HOST_REGISTRY_FACTORY_H

#include "base/vitals.h"
#include "registry/manifest.h"

typedef struct {
    factory_kind kind;
    const manifest *manifest; /* NULL for the host's own */
    /* Every struct that this leads to has all of today's members, zero where the plugin's was
     * shorter. `options`, `metadata` and a connector's groups of checkpoint callbacks are never
     * NULL. */
    weir_factory declared;
    size_t metadata_count;
    unsigned plugin; /* for vitals_enter() */
} factory;

/* Whether a library's factory is the one that a manifest claims. */
bool factory_answers(const weir_factory *offered, manifest_claim claim);

/* NULL, with `error` set, if it lacks what its kind needs. */
factory *factory_adopt(weir_arena *pool, const weir_factory *offered, factory_kind kind,
                       weir_error *error);

/* The index of a metadata key, or -1. */
ptrdiff_t factory_find_metadata(const factory *self, const char *key);

/* Whether it is a format that cannot work record by record. */
bool factory_needs_container(const factory *self);

/* Whether it has the checkpoint callbacks that its plan calls for. */
bool factory_keeps_promises(const factory *self, const weir_plan *plan);

/* Its callbacks of these names, with their defaults. */
weir_status factory_plan(const factory *self, const weir_table *table, weir_plan *plan,
                         weir_error *error);
void factory_release(const factory *self, void *state);
weir_status factory_open(const factory *self, void *state, const weir_task *task, void **instance,
                         weir_error *error);
void factory_close(const factory *self, void *instance);

#endif
