/* weir new-plugin: copies a template, with the plugin's name filled in. */
#include "cli/cli.h"

#include "base/files.h"
#include "base/memory_file.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LONGEST_NAME = 64, LARGEST_TEMPLATE = 1024 * 1024 };

static const struct {
    const char *name;
    factory_kind serves; /* one of the kinds of factory that it has */
} kinds[] = {
    {"format", KIND_DECODING_FORMAT},
    {"source", KIND_SOURCE},
    {"sink", KIND_SINK},
    {"function", KIND_FUNCTION},
};

/* Below the templates' folder, and below the new one. */
static const struct {
    const char *from;
    const char *to;
    bool is_optional;
} files[] = {
    {"@KIND@/plugin.c", "@NAME@.c", false},
    {"@KIND@/plugin.json", "@NAME@.json", false},
    {"@KIND@/test/job.sql", "test/job.sql", false},
    {"@KIND@/test/input", "test/input", true},
    {"@KIND@/test/expected", "test/expected", false},
    {"Makefile", "Makefile", false},
    {"README.md", "README.md", false},
    {"gitignore", ".gitignore", false},
};

typedef struct {
    weir_arena *pool;
    problem problem;
    const char *kind;
    const char *name;
    const char *identifier;
    const char *prefix; /* as the Makefile gets it */
    const char *texts[WEIR_COUNT_OF(files)];
} scaffold;

static const char *fill_in(const scaffold *self, const char *text)
{
    const char *const blanks[][2] = {{"@NAME@", self->name},
                                     {"@IDENTIFIER@", self->identifier},
                                     {"@KIND@", self->kind},
                                     {"@PREFIX@", self->prefix}};
    weir_buffer filled = weir_buffer_make();
    while (*text) {
        size_t i = 0;
        while (i < WEIR_COUNT_OF(blanks) && !text_starts(text, blanks[i][0])) {
            i++;
        }
        if (i < WEIR_COUNT_OF(blanks)) {
            weir_append_text(&filled, blanks[i][1]);
            text += strlen(blanks[i][0]);
        } else {
            weir_append_byte(&filled, *text++);
        }
    }
    return pool_take(self->pool, &filled);
}

/* It goes into file names, C, JSON, SQL and a Makefile, and needs quoting in none. */
static bool is_plain_name(const char *name)
{
    size_t size = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789-_");
    return name[0] >= 'a' && name[0] <= 'z' && !name[size] && size <= LONGEST_NAME;
}

static const char *identifier_for(weir_arena *pool, factory_kind kind, const char *name)
{
    char *identifier = pool_printf(pool, "%s", name);
    for (char *dash; kind == KIND_FUNCTION && (dash = strchr(identifier, '-'));) {
        *dash = '_';
    }
    return identifier;
}

static const char *prefix_for_makefile(const char *prefix)
{
    if (!strpbrk(prefix, "$#'\"\\:\n")) {
        return prefix;
    }
    log_event(WEIR_LOG_WARNING,
              "a Makefile cannot name the folder %s; make a link to it, and run \"make "
              "WEIR_PREFIX=LINK\"",
              prefix);
    return "/usr/local";
}

static bool read_templates(scaffold *self, const char *folder)
{
    for (size_t i = 0; i < WEIR_COUNT_OF(files); i++) {
        const char *path = path_join(self->pool, folder, fill_in(self, files[i].from));
        size_t size;
        const char *text = file_read(self->pool, path, LARGEST_TEMPLATE, &size);
        if (!text && !(errno == ENOENT && files[i].is_optional)) {
            problem_set(&self->problem, NOWHERE, "cannot read template %s: %s", path,
                        weir_errno_text(errno).text);
            problem_hint(&self->problem, "The templates come with the SDK. Install the package "
                                         "weir-sdk, or run \"make install\" in weir's source.");
            return false;
        }
        self->texts[i] = text ? fill_in(self, text) : NULL;
    }
    return true;
}

static bool refuse(scaffold *self, const char *path)
{
    bool exists = errno == EEXIST;
    problem_set(&self->problem, NOWHERE, "cannot create %s: %s", path, weir_errno_text(errno).text);
    if (exists) {
        problem_hint(&self->problem, "Nothing was changed. Choose another name, or move it away.");
    }
    return false;
}

/* Not for others to write to, whatever the umask: weir would refuse to load the plugin. */
static bool make_folder(scaffold *self, const char *path)
{
    return mkdir(path, 0775) == 0 || refuse(self, path);
}

static bool make_file(scaffold *self, const char *path, const char *text)
{
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0664);
    bool is_written = (file >= 0 && write_whole(file, text, strlen(text))) || refuse(self, path);
    return file >= 0 && (close(file) == 0 || refuse(self, path)) && is_written;
}

static bool write_folder(scaffold *self)
{
    bool is_whole = make_folder(self, self->name) &&
                    make_folder(self, path_join(self->pool, self->name, "test"));
    for (size_t i = 0; is_whole && i < WEIR_COUNT_OF(files); i++) {
        const char *path = path_join(self->pool, self->name, fill_in(self, files[i].to));
        is_whole = !self->texts[i] || make_file(self, path, self->texts[i]);
    }
    return is_whole;
}

static void warn_of_namesake(const invocation *call, factory_kind kind, const char *identifier)
{
    problem ignored = {0};
    registry *plugins =
        registry_scan(call->pool, call->request.files, call->request.plugin_path, NULL, &ignored);
    const registry_entry *taken = registry_lookup(plugins, kind, identifier);
    if (taken) {
        log_event(WEIR_LOG_WARNING,
                  "%s has \"%s\" too; of the two, jobs get the first on the plugin path",
                  taken->manifest->path, identifier);
    }
}

static ptrdiff_t find_kind(const char *name)
{
    for (size_t i = 0; name && i < WEIR_COUNT_OF(kinds); i++) {
        if (text_is(name, kinds[i].name)) {
            return (ptrdiff_t)i;
        }
    }
    return -1;
}

int command_new_plugin(invocation *self)
{
    ptrdiff_t kind = find_kind(self->target);
    const char *name = self->second_target;
    if (kind < 0 || !name) {
        return usage_error("\"weir new-plugin\" takes format, source, sink or function, and then a "
                           "name, as in: weir new-plugin format logfmt");
    }
    if (!is_plain_name(name)) {
        return usage_error(
            "a plugin cannot be named %s: a name starts with a small letter, and has "
            "up to %d small letters, digits, '-' and '_'",
            weir_quote(name, strlen(name)).text, LONGEST_NAME);
    }
    const char *prefix = path_of_installation(self->pool);
    scaffold made = {self->pool, .kind = kinds[kind].name, .name = name,
                     .identifier = identifier_for(self->pool, kinds[kind].serves, name),
                     .prefix = prefix_for_makefile(prefix)};
    if (!read_templates(&made, path_join(self->pool, prefix, "share/weir/templates")) ||
        !write_folder(&made)) {
        problem_report(&made.problem);
        return EXIT_FAILURE;
    }
    warn_of_namesake(self, kinds[kind].serves, made.identifier);
    log_event(WEIR_LOG_INFO, "wrote %s/, with the %s in %s.c; next: cd %s && make test", name,
              made.kind, name, name);
    return EXIT_SUCCESS;
}
