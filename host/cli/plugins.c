/* weir plugins: what is installed. And weir verify-plugin. */
#include "cli/cli.h"

#include "base/files.h"
#include "base/last_words.h"
#include "base/log.h"
#include "base/text.h"
#include "cli/describe.h"

#include <stdio.h>
#include <stdlib.h>

static size_t count_functions(const registry *plugins, const manifest *owner)
{
    size_t count = 0;
    for (size_t i = 0; i < plugins->entry_count; i++) {
        const registry_entry *entry = &plugins->entries[i];
        count += entry->manifest == owner && entry->claim.kind == KIND_FUNCTION ? 1 : 0;
    }
    return count;
}

static void list_line(const char *kind, const char *identifier, const manifest *owner)
{
    printf("%-16s %-20s %-18s %-8s %s\n", kind, identifier, owner->name, owner->version,
           owner->path);
}

/* A plugin with many functions gets one line for them all. */
static void list_kind(const registry *plugins, factory_kind kind)
{
    enum { FEW_FUNCTIONS = 5 };
    const manifest *summed_up = NULL;
    for (size_t i = 0; i < plugins->entry_count; i++) {
        const registry_entry *entry = &plugins->entries[i];
        if (entry->claim.kind != kind || entry->manifest->fault || entry->manifest == summed_up) {
            continue;
        }
        size_t count = kind == KIND_FUNCTION ? count_functions(plugins, entry->manifest) : 0;
        summed_up = count > FEW_FUNCTIONS ? entry->manifest : NULL;
        list_line(factory_kind_name(kind),
                  summed_up ? pool_printf(plugins->pool, "(%zu functions)", count)
                            : entry->claim.identifier,
                  entry->manifest);
    }
}

/* It reads only manifests, so a faulty library cannot get in its way. */
static int list_all(const registry *plugins)
{
    list_line("KIND", "IDENTIFIER",
              &(manifest){"MANIFEST", .name = "PLUGIN", .version = "VERSION"});
    for (factory_kind kind = 0; kind < KIND_COUNT; kind++) {
        list_kind(plugins, kind);
    }
    (void)fflush(stdout);
    for (size_t i = 0; i < plugins->manifest_count; i++) {
        if (plugins->manifests[i]->fault) {
            log_event(WEIR_LOG_WARNING, "%s", plugins->manifests[i]->fault);
        }
    }
    for (size_t i = 0; i < plugins->entry_count; i++) {
        const registry_entry *entry = &plugins->entries[i];
        if (entry->rival) {
            log_event(WEIR_LOG_WARNING, "both %s and %s claim \"%s\"", entry->manifest->path,
                      entry->rival->path, entry->claim.identifier);
        }
    }
    log_event(WEIR_LOG_INFO, "searched %s; \"weir plugins NAME\" describes one",
              text_list(plugins->pool, plugins->folders, plugins->folder_count, "and"));
    return EXIT_SUCCESS;
}

/* An identifier comes before a plugin's name: "json" is the format, not all that is in its library.
 */
static bool is_wanted(const registry_entry *entry, const char *name, bool by_plugin)
{
    if (!name) {
        return true;
    }
    return by_plugin ? entry->manifest->name && text_is(entry->manifest->name, name)
                     : identifier_matches(entry->claim.kind, entry->claim.identifier, name);
}

static size_t select_entries(const registry *plugins, const char *name, registry_entry ***selected)
{
    size_t count = 0;
    for (int by_plugin = 0; by_plugin < 2 && count == 0; by_plugin++) {
        for (size_t i = 0; i < plugins->entry_count; i++) {
            if (is_wanted(&plugins->entries[i], name, by_plugin)) {
                APPEND(plugins->pool, *selected, count, &plugins->entries[i]);
            }
        }
    }
    return count;
}

static void report_unknown(registry *plugins, const char *name, problem *failure)
{
    const char **names = pool_alloc(plugins->pool, plugins->entry_count, sizeof *names);
    for (size_t i = 0; i < plugins->entry_count; i++) {
        names[i] = plugins->entries[i].claim.identifier;
    }
    problem_set(failure, NOWHERE, "no connector, format, function or plugin is named \"%s\"", name);
    problem_hint(failure, "\"weir plugins\" lists them.");
    problem_suggest(failure, name, names, plugins->entry_count, NULL);
}

static void describe(registry *plugins, const char *name, bool as_json, problem *failure)
{
    registry_entry **selected = NULL;
    size_t count = select_entries(plugins, name, &selected);
    if (count == 0 && name) {
        report_unknown(plugins, name, failure);
    }
    const factory **opened = pool_alloc(plugins->pool, count, sizeof *opened);
    for (size_t i = 0; i < count; i++) {
        opened[i] = registry_open(plugins, selected[i], NOWHERE, failure);
    }
    if (!failure->failed) {
        (as_json ? describe_as_json : describe_as_text)(plugins->pool, opened, count);
    }
}

int command_plugins(invocation *self)
{
    last_words_prepare_alone();
    problem failure = {0};
    const char *name = self->target;
    registry *plugins =
        registry_scan(self->pool, self->request.files, self->request.plugin_path, NULL, &failure);
    registry_entry **unused = NULL;
    if (name && path_is_folder(name) && select_entries(plugins, name, &unused) == 0) {
        plugins = registry_scan(self->pool, self->request.files, self->request.plugin_path, name,
                                &failure);
        name = NULL;
    }
    if (!failure.failed && !name && !self->as_json) {
        return list_all(plugins);
    }
    describe(plugins, name, self->as_json, &failure);
    if (failure.failed) {
        problem_report(&failure);
    }
    return failure.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_verify_plugin(invocation *self)
{
    if (!self->target) {
        return usage_error(
            "\"weir verify-plugin\" takes a plugin's manifest, such as NAME/NAME.json");
    }
    self->verify.manifest_path = self->target;
    return verify_plugin(self->pool, &self->verify) ? EXIT_SUCCESS : EXIT_FAILURE;
}
