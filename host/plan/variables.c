#include "plan/variables.h"

#include "base/files.h"
#include "base/secrets.h"
#include "base/text.h"

#include <stdlib.h>

enum { LARGEST_SECRET = 1024 * 1024 };

static const char *from_define(const variables *self, option_set *set, const char *name,
                               place where)
{
    const char *start = pool_printf(set->pool, "%s=", name);
    for (size_t i = self->count; i > 0; i--) {
        if (text_starts(self->defines[i - 1], start)) {
            self->files->digest.meaning += hash_stable(0, self->defines[i - 1]);
            return self->defines[i - 1] + strlen(start);
        }
    }
    problem_set(set->problem, where, "variable \"%s\" has no value", name);
    problem_hint(set->problem,
                 "Run weir with -D %s=VALUE. For the environment's, write ${env:%s}; "
                 "for the text itself, $${%s}.",
                 name, name, name);
    return "";
}

static const char *from_environment(option_set *set, const char *name, place where)
{
    const char *value = getenv(name);
    if (!value) {
        problem_set(set->problem, where, "environment variable \"%s\" is not set", name);
    }
    return value ? value : "";
}

/* Without the line end that editors and `echo` leave. */
static const char *from_file(const variables *self, option_set *set, const char *name, place where)
{
    const char *path = path_join(set->pool, set->folder, name);
    input *file = snapshot_read(self->files, INPUT_FILE, path, LARGEST_SECRET);
    snapshot_use(self->files, file, WEIR_FILE_CREDENTIAL);
    if (file->failure) {
        problem_set(set->problem, where, "cannot read secret file %s: %s", path,
                    weir_errno_text(file->failure).text);
    }
    const char *text = file->contents.bytes;
    size_t size = weir_size(file->contents);
    while (size > 0 && (text[size - 1] == '\n' || text[size - 1] == '\r')) {
        size--;
    }
    return pool_text(set->pool, text, size);
}

static const char *look_up(const variables *self, option_set *set, const char *name,
                           option_entry *entry)
{
    const char *secret;
    if (text_starts(name, "env:")) {
        secret = from_environment(set, name + strlen("env:"), entry->value_place);
    } else if (text_starts(name, "file:")) {
        secret = from_file(self, set, name + strlen("file:"), entry->value_place);
    } else {
        return from_define(self, set, name, entry->value_place);
    }
    entry->secret = true;
    secrets_add(secret);
    return secret;
}

static void expand(const variables *self, option_set *set, option_entry *entry)
{
    weir_buffer value = weir_buffer_make();
    for (const char *text = entry->value; *text;) {
        const char *end = text_starts(text, "${") ? strchr(text, '}') : NULL;
        if (text_starts(text, "$${")) {
            weir_append_text(&value, "${");
            text += strlen("$${");
        } else if (end) {
            const char *name = pool_text(set->pool, text + 2, (size_t)(end - text) - 2);
            weir_append_text(&value, look_up(self, set, name, entry));
            text = end + 1;
        } else {
            weir_append_byte(&value, *text++);
        }
    }
    entry->value = pool_take(set->pool, &value);
}

void variables_add_option(const variables *self, option_set *set, sql_option option)
{
    option_entry entry = {.key = option.key.text,
                          .value = option.value.text,
                          .key_place = option.key.place,
                          .value_place = option.value.place};
    expand(self, set, &entry);
    if (secrets_key_is_secret(entry.key, strlen(entry.key))) {
        entry.secret = true;
        secrets_add(entry.value);
    }
    option_entry *earlier = options_find(set, entry.key);
    if (earlier) {
        *earlier = entry;
    } else {
        APPEND(set->pool, set->entries, set->count, entry);
    }
}
