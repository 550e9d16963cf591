#include "registry/registry.h"

#include "base/files.h"
#include "base/text.h"
#include "registry/library.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>

/* What users call each kind, and the kind that goes the other way. */
static const struct {
    const char *noun;
    const char *verb;
    factory_kind opposite;
} kinds[KIND_COUNT] = {
    [KIND_SOURCE] = {"connector", "read", KIND_SINK},
    [KIND_SINK] = {"connector", "write", KIND_SOURCE},
    [KIND_DECODING_FORMAT] = {"format", "read", KIND_ENCODING_FORMAT},
    [KIND_ENCODING_FORMAT] = {"format", "write", KIND_DECODING_FORMAT},
    [KIND_FUNCTION] = {"function", NULL, KIND_FUNCTION},
};

registry_entry *registry_lookup(registry *self, factory_kind kind, const char *identifier)
{
    for (size_t i = 0; i < self->entry_count; i++) {
        manifest_claim claim = self->entries[i].claim;
        if (claim.kind == kind && identifier_matches(kind, claim.identifier, identifier)) {
            return &self->entries[i];
        }
    }
    return NULL;
}

/* Entries from `first_in_folder` on come from the folder that this manifest is in. */
static void add_manifest(registry *self, manifest *added, size_t first_in_folder)
{
    APPEND(self->pool, self->manifests, self->manifest_count, added);
    for (size_t i = 0; i < added->claim_count; i++) {
        manifest_claim claim = added->claims[i];
        registry_entry *known = registry_lookup(self, claim.kind, claim.identifier);
        if (!known) {
            APPEND(self->pool, self->entries, self->entry_count,
                   (registry_entry){.claim = claim, .manifest = added});
        } else if (known >= self->entries + first_in_folder && known->manifest != added) {
            known->rival = added;
        }
    }
}

static void add_folder(registry *self, const char *folder, bool must_exist, problem *problem)
{
    const char **paths = snapshot_list(self->files, folder, ".json");
    if (!paths) {
        if (must_exist || (errno != ENOENT && errno != ENOTDIR)) {
            problem_set(problem, NOWHERE, "cannot read plugin folder %s: %s", folder,
                        weir_errno_text(errno).text);
        }
        return;
    }
    APPEND(self->pool, self->folders, self->folder_count, folder);
    size_t first_in_folder = self->entry_count;
    for (; *paths; paths++) {
        add_manifest(self, manifest_read(self->pool, self->files, *paths), first_in_folder);
    }
}

static void add_folders(registry *self, const char *path, bool must_exist, problem *problem)
{
    for (const char **folder = text_split(self->pool, path ? path : "", ':'); *folder; folder++) {
        add_folder(self, *folder, must_exist, problem);
    }
}

registry *registry_scan(weir_arena *pool, snapshot *files, const char *plugin_path,
                        const char *config_folder, problem *problem)
{
    registry *self = pool_alloc(pool, 1, sizeof *self);
    self->pool = pool;
    self->files = files;
    add_folders(self, plugin_path, true, problem);
    add_folders(self, getenv("WEIR_PLUGIN_PATH"), false, problem);
    if (config_folder) {
        add_folder(self, path_join(pool, config_folder, "plugins"), false, problem);
    }
    add_folder(self, path_join(pool, path_of_installation(pool), "lib/weir"), false, problem);
    return self;
}

static const factory *open_entry(registry *self, const registry_entry *entry, weir_error *error)
{
    const manifest *owner = entry->manifest;
    if (entry->rival) {
        weir_error_set(error, "both %s and %s claim it", owner->path, entry->rival->path);
        weir_error_hint(error, "Take one of them out of that folder.");
        return NULL;
    }
    if (owner->fault) {
        weir_error_set(error, "%s", owner->fault);
        weir_error_hint(error, "%s", owner->mend);
        return NULL;
    }
    unsigned plugin = vitals_add_plugin(owner->name);
    vitals_enter(plugin); /* loading runs its code */
    const weir_factory *const *offered = library_open(self->files, owner, plugin, error);
    if (!offered) {
        return NULL;
    }
    bool has_sizeless = false;
    for (; *offered && !factory_answers(*offered, entry->claim); offered++) {
        has_sizeless |= (*offered)->struct_size == 0;
    }
    if (!*offered) {
        weir_error_set(error, "library %s lacks the %s factory \"%s\" that manifest %s claims",
                       owner->library, factory_kind_name(entry->claim.kind),
                       entry->claim.identifier, owner->path);
        weir_error_hint(
            error,
            has_sizeless
                ? "One of its factories does not set struct_size, which is a fault in the plugin."
                : "Install the manifest and the library of one and the same version.");
        return NULL;
    }
    factory *adopted = factory_adopt(self->pool, *offered, entry->claim.kind, error);
    if (adopted) {
        adopted->manifest = owner;
        adopted->plugin = plugin;
    }
    return adopted;
}

const factory *registry_open(registry *self, registry_entry *entry, place where, problem *problem)
{
    weir_error error;
    weir_error_init(&error);
    if (!entry->opened) {
        entry->opened = open_entry(self, entry, &error);
        vitals_leave();
    }
    if (!entry->opened) {
        problem_set(problem, where, "cannot use %s \"%s\": %s", kinds[entry->claim.kind].noun,
                    entry->claim.identifier, error.message);
        problem_hint(problem, "%s", error.hint);
    }
    return entry->opened;
}

/* A manifest too damaged to say what it claims may still be named after it. Falling back to a later
 * folder's plugin would then run other code than the user installed. */
static const manifest *damaged_namesake(const registry *self, const char *identifier,
                                        const manifest *found)
{
    const char *file_name = pool_printf(self->pool, "%s.json", identifier);
    for (size_t i = 0; i < self->manifest_count && self->manifests[i] != found; i++) {
        const manifest *candidate = self->manifests[i];
        if (candidate->fault && strcasecmp(path_file_name(candidate->path), file_name) == 0) {
            return candidate;
        }
    }
    return NULL;
}

static void explain_unknown(registry *self, factory_kind kind, const char *identifier, place where,
                            problem *problem)
{
    const char **names = NULL;
    size_t count = 0;
    for (size_t i = 0; i < self->entry_count; i++) {
        if (self->entries[i].claim.kind == kind) {
            APPEND(self->pool, names, count, self->entries[i].claim.identifier);
        }
    }
    const char *noun = kinds[kind].noun;
    const char *verb = kinds[kind].verb;
    if (verb && registry_lookup(self, kinds[kind].opposite, identifier)) {
        problem_set(problem, where, "%s \"%s\" cannot %s", noun, identifier, verb);
    } else {
        problem_set(problem, where, "unknown %s \"%s\"", noun, identifier);
        problem_hint(problem, "\"weir plugins\" lists what is installed, and where weir looks.");
        problem_suggest(problem, identifier, names, count, NULL);
    }
    if (verb && count > 0) {
        problem_detail(problem, "The %ss that can %s are %s.", noun, verb,
                       text_list(self->pool, names, count, "and"));
    }
    for (size_t i = 0; i < self->manifest_count; i++) {
        if (self->manifests[i]->fault) {
            problem_detail(problem, "It may be in a plugin that cannot be used: %s.",
                           self->manifests[i]->fault);
        }
    }
}

const factory *registry_require(registry *self, factory_kind kind, const char *identifier,
                                place where, problem *problem)
{
    registry_entry *entry = registry_lookup(self, kind, identifier);
    if (entry && entry->opened) {
        return entry->opened;
    }
    const manifest *damaged = damaged_namesake(self, identifier, entry ? entry->manifest : NULL);
    if (damaged) {
        registry_entry stand_in = {.claim = {kind, identifier}, .manifest = damaged};
        return registry_open(self, &stand_in, where, problem);
    }
    if (!entry) {
        explain_unknown(self, kind, identifier, where, problem);
        return NULL;
    }
    return registry_open(self, entry, where, problem);
}
