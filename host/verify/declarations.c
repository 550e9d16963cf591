/* What a plugin says of itself: its manifest, and each factory's options and metadata. */
#include "base/text.h"
#include "registry/library.h"
#include "registry/option_value.h"
#include "sql/parser.h"
#include "verify/checks.h"

static bool is_claimed(const manifest *plugin, const weir_factory *offered)
{
    for (size_t i = 0; i < plugin->claim_count; i++) {
        if (factory_answers(offered, plugin->claims[i])) {
            return true;
        }
    }
    return false;
}

static void check_offer(trial *self, const weir_factory *offered, size_t number)
{
    if (offered->struct_size < offsetof(weir_factory, options) || !offered->identifier) {
        trial_fail(self, "Set struct_size = sizeof(weir_factory), and identifier.",
                   "factory %zu of its library has no size or no name", number);
    }
    size_t kinds = 0;
    for (factory_kind kind = 0; kind < KIND_COUNT; kind++) {
        kinds += factory_answers(offered, (manifest_claim){kind, offered->identifier});
    }
    if (kinds != 1) {
        trial_fail(self, "Declare a factory for each kind.", "factory \"%s\" is of %zu kinds",
                   offered->identifier, kinds);
    }
    if (!is_claimed(self->plugin, offered)) {
        trial_fail(self, "Jobs find only what \"factories\" lists, by kind and identifier.",
                   "its library has a factory \"%s\" that it does not claim", offered->identifier);
    }
}

static bool takes_option(weir_arena *pool, const factory *taker, option_entry given)
{
    option_set one = {.pool = pool, .entries = &given, .count = 1};
    options_tolerate(&one, "", taker->declared.options);
    return given.taken;
}

/* A flag is for any factory that has the option; the manifest's are for those of one identifier. */
static void check_is_taken(trial *self, const char *identifier, option_entry given)
{
    for (size_t i = 0; i < self->plugin->claim_count; i++) {
        self->claim = self->plugin->claims[i];
        if ((!identifier || text_is(identifier, self->claim.identifier)) &&
            takes_option(self->pool, trial_factory(self, self->claim.kind), given)) {
            return;
        }
    }
    trial_doing(self, "%s", "");
    trial_fail(self, "\"weir plugins NAME\" lists the options. Leave out a format's prefix.",
               "none of its factories has the option \"%s\"", given.key);
}

static void check_claim(trial *self, const weir_factory *const *offered, manifest_claim claim)
{
    self->claim = claim;
    (void)trial_factory(self, claim.kind);
    trial_doing(self, "%s", "");
    size_t answers = 0, claims = 0;
    for (; *offered; offered++) {
        answers += factory_answers(*offered, claim);
    }
    for (size_t i = 0; i < self->plugin->claim_count; i++) {
        manifest_claim other = self->plugin->claims[i];
        claims += other.kind == claim.kind &&
                  identifier_matches(claim.kind, other.identifier, claim.identifier);
    }
    if (answers > 1 || claims > 1) {
        trial_fail(self, "Keep one.", "%s \"%s\" is there twice", factory_kind_name(claim.kind),
                   claim.identifier);
    }
    const hints *own =
        hints_read(self->pool, self->plugin, claim.identifier, &(verify_request){0}, &(problem){0});
    for (const char **pair = own->options; *pair; pair += 2) {
        check_is_taken(self, claim.identifier, (option_entry){pair[0], pair[1]});
    }
}

const char *check_manifest(trial *self)
{
    weir_error error;
    weir_error_init(&error);
    trial_doing(self, "loading %s", self->plugin->library);
    const weir_factory *const *offered =
        library_open(self->files, self->plugin, vitals_add_plugin(self->plugin->name), &error);
    if (!offered) {
        trial_doing(self, "%s", "");
        trial_fail(self, error.hint, "%s", error.message);
    }
    trial_doing(self, "going through its factories, which must end with NULL");
    size_t count = 0;
    for (; offered[count]; count++) {
        check_offer(self, offered[count], count + 1);
    }
    for (size_t i = 0; i < self->plugin->claim_count; i++) {
        check_claim(self, offered, self->plugin->claims[i]);
    }
    for (size_t i = 0; i < self->request->option_count; i++) {
        check_is_taken(self, NULL, self->request->options[i]);
    }
    return pool_printf(self->pool, "it matches its library, of %zu factor%s", count,
                       count == 1 ? "y" : "ies");
}

static bool has_words(const char *text)
{
    return text && *text;
}

/* These give what is wrong with an option, or NULL. */

static const char *fault_alone(trial *self, const factory *owner, const weir_option *option)
{
    size_t size = option_member_size(option->type);
    if (!*option->key || strpbrk(option->key, " \t\n';")) {
        return "has a key that is empty, or has a space, a quote or ';'";
    }
    if (!has_words(option->help)) {
        return "has no help";
    }
    if (size > 0 && option->offset % size != 0) {
        return "has an offset that does not suit its type";
    }
    if (option->required && option->default_text) {
        return "is required, yet has a default";
    }
    if (!option->default_text || option->type >= WEIR_OPTION_PAIRS) {
        return NULL;
    }
    void *config = pool_alloc(self->pool, 1, owner->declared.config_size);
    const char *wanted = option_store(self->pool, option, option->default_text, "/", config);
    return wanted ? pool_printf(self->pool, "has the default \"%s\", but takes %s",
                                option->default_text, wanted)
                  : NULL;
}

static const char **keys_of(weir_arena *pool, const weir_option *option)
{
    return text_split(
        pool, pool_printf(pool, "%s;%s", option->key, option->aliases ? option->aliases : ""), ';');
}

static const char *fault_beside(trial *self, const weir_option *option, const weir_option *other)
{
    for (const char **key = keys_of(self->pool, option); *key; key++) {
        for (const char **other_key = keys_of(self->pool, other); *other_key; other_key++) {
            if (text_is(*key, *other_key)) {
                return pool_printf(self->pool, "shares the key \"%s\" with another", *key);
            }
        }
    }
    size_t size = option_member_size(option->type), other_size = option_member_size(other->type);
    bool overlaps = size > 0 && other_size > 0 && option->offset < other->offset + other_size &&
                    other->offset < option->offset + size;
    return overlaps
               ? pool_printf(self->pool, "shares its place in the config with \"%s\"", other->key)
               : NULL;
}

static size_t check_options(trial *self, const factory *owner)
{
    const weir_option *options = owner->declared.options;
    size_t count = 0;
    for (; options[count].key; count++) {
        const char *fault = fault_alone(self, owner, &options[count]);
        for (size_t i = 0; i < count && !fault; i++) {
            fault = fault_beside(self, &options[count], &options[i]);
        }
        if (fault) {
            trial_fail(self, "<weir/option.h> says what a row of the table needs.",
                       "option \"%s\" %s", options[count].key, fault);
        }
    }
    return count;
}

static void check_metadata(trial *self, const factory *owner)
{
    for (size_t i = 0; i < owner->metadata_count; i++) {
        const weir_metadata *row = &owner->declared.metadata[i];
        problem mistake = {0};
        (void)parse_type_text(self->pool, row->type, &mistake);
        if (mistake.failed) {
            trial_fail(self, "Spell it as in a CREATE TABLE.",
                       "metadata \"%s\" has a faulty type: %s", row->key, mistake.message);
        }
        if (!has_words(row->help) || factory_find_metadata(owner, row->key) != (ptrdiff_t)i) {
            trial_fail(self, "", "metadata \"%s\" has no help, or is there twice", row->key);
        }
    }
}

const char *check_declarations(trial *self)
{
    const factory *owner = trial_factory(self, self->claim.kind);
    trial_doing(self, "%s", "");
    if (!has_words(owner->declared.help)) {
        trial_fail(self, "\"weir plugins NAME\" shows it.", "the factory has no help");
    }
    if (owner->declared.close && !owner->declared.open) {
        trial_fail(self, "Free a plan's state in \"release\".",
                   "it has \"close\" but no \"open\", so that is never called");
    }
    size_t count = check_options(self, owner);
    check_metadata(self, owner);
    return pool_printf(self->pool, "%zu option%s, %zu metadata key%s", count, plural(count),
                       owner->metadata_count, plural(owner->metadata_count));
}
