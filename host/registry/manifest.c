#include "registry/manifest.h"

#include "base/files.h"
#include "base/text.h"

#include <strings.h>

enum { MANIFEST_VERSION = 1, LARGEST_MANIFEST = 1024 * 1024 };

static const char *const kind_names[KIND_COUNT] = {"source", "sink", "decoding-format",
                                                   "encoding-format", "function"};

const char *factory_kind_name(factory_kind kind)
{
    return kind_names[kind];
}

bool identifier_matches(factory_kind kind, const char *identifier, const char *wanted)
{
    return (kind == KIND_FUNCTION ? strcasecmp : strcmp)(identifier, wanted) == 0;
}

/* The first fault is the one that is kept. */
static void fault(weir_arena *pool, manifest *self, const char *what, const char *mend)
{
    if (!self->fault) {
        self->fault = pool_printf(pool, "manifest %s %s", self->path, what);
        self->mend = mend;
    }
}

static const char *text_member(weir_arena *pool, manifest *self, json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    if (!text || !*text) {
        fault(pool, self, pool_printf(pool, "lacks the string \"%s\"", key),
              "A manifest has \"manifest-version\", \"name\", \"version\", \"abi\", \"library\" "
              "and \"factories\", each of those with \"kind\" and \"identifier\".");
        return NULL;
    }
    return pool_text(pool, text, strlen(text));
}

static void check_number(weir_arena *pool, manifest *self, json_t *root, const char *key,
                         int wanted, const char *mend)
{
    json_t *number = json_object_get(root, key);
    if (!json_is_integer(number)) {
        fault(pool, self, pool_printf(pool, "lacks the number \"%s\"", key),
              pool_printf(pool, "Add \"%s\": %d.", key, wanted));
    } else if (json_integer_value(number) != wanted) {
        fault(pool, self,
              pool_printf(pool, "has \"%s\": %" JSON_INTEGER_FORMAT ", but this weir takes %d", key,
                          json_integer_value(number), wanted),
              mend);
    }
}

static void read_claim(weir_arena *pool, manifest *self, json_t *entry)
{
    const char *kind = text_member(pool, self, entry, "kind");
    const char *identifier = text_member(pool, self, entry, "identifier");
    if (!kind || !identifier) {
        return;
    }
    for (factory_kind known = 0; known < KIND_COUNT; known++) {
        if (text_is(kind, kind_names[known])) {
            APPEND(pool, self->claims, self->claim_count, (manifest_claim){known, identifier});
            return;
        }
    }
    fault(pool, self, pool_printf(pool, "gives \"%s\" the unknown kind \"%s\"", identifier, kind),
          pool_printf(pool, "The kinds are %s.", text_list(pool, kind_names, KIND_COUNT, "and")));
}

static void read_members(weir_arena *pool, manifest *self, json_t *root)
{
    check_number(pool, self, root, "manifest-version", MANIFEST_VERSION,
                 "The plugin needs another release of weir.");
    check_number(pool, self, root, "abi", WEIR_ABI,
                 "Build the plugin against this weir's SDK, or run the weir with its ABI version.");
    self->name = text_member(pool, self, root, "name");
    self->version = text_member(pool, self, root, "version");
    const char *library = text_member(pool, self, root, "library");
    if (library) {
        self->library = path_join(pool, path_folder(pool, self->path), library);
    }
    json_t *factories = json_object_get(root, "factories");
    if (json_array_size(factories) == 0) {
        fault(pool, self, "lists no \"factories\"",
              "Add \"factories\": [{\"kind\": ..., \"identifier\": ...}].");
    }
    for (size_t i = 0; i < json_array_size(factories); i++) {
        read_claim(pool, self, json_array_get(factories, i));
    }
}

json_t *manifest_parse(const manifest *self, json_error_t *error)
{
    weir_value text = self->file->contents;
    size_t mark = text_starts(text.bytes, "\xef\xbb\xbf") ? 3 : 0;
    return json_loadb(text.bytes + mark, weir_size(text) - mark, JSON_REJECT_DUPLICATES, error);
}

manifest *manifest_read(weir_arena *pool, snapshot *files, const char *path)
{
    manifest *self = pool_alloc(pool, 1, sizeof *self);
    self->path = path;
    self->file = snapshot_read(files, INPUT_FILE, path, LARGEST_MANIFEST);
    if (self->file->failure) {
        fault(pool, self,
              pool_printf(pool, "cannot be read: %s", weir_errno_text(self->file->failure).text),
              "");
        return self;
    }
    json_error_t error;
    json_t *root = manifest_parse(self, &error);
    if (!root) {
        self->fault = pool_printf(pool, "manifest %s:%d:%d is damaged: %s", path, error.line,
                                  error.column, error.text);
        self->mend = "Mend its JSON, or take it out of the plugin folder.";
        return self;
    }
    read_members(pool, self, root);
    json_decref(root);
    return self;
}
