#include "verify/hints.h"

#include "base/text.h"
#include "expr/types.h"
#include "sql/parser.h"

static const char *const members[] = {"options", "columns", "files",
                                      "records", "lossy",   "constants"};

typedef struct {
    weir_arena *pool;
    problem *problem;
    const manifest *plugin;
    json_t *given;
} reading;

static void refuse(reading *self, const char *member, const char *wanted)
{
    problem_set(self->problem, NOWHERE, "manifest %s: \"%s\" under \"verify\" must be %s",
                self->plugin->path, member, wanted);
}

static const char *copy_of(reading *self, json_t *string)
{
    return pool_printf(self->pool, "%s", json_is_string(string) ? json_string_value(string) : "");
}

static const char **read_list(reading *self, const char *member)
{
    json_t *array = json_object_get(self->given, member);
    const char **list = pool_alloc(self->pool, json_array_size(array) + 1, sizeof *list);
    bool is_right = !array || json_is_array(array);
    for (size_t i = 0; i < json_array_size(array); i++) {
        is_right = is_right && json_is_string(json_array_get(array, i));
        list[i] = copy_of(self, json_array_get(array, i));
    }
    if (!is_right) {
        refuse(self, member, "a list of strings");
    }
    return list;
}

/* With room for `spare` more pairs. */
static const char **read_pairs(reading *self, const char *member, size_t spare)
{
    json_t *object = json_object_get(self->given, member);
    const char **pairs =
        pool_alloc(self->pool, 2 * (json_object_size(object) + spare) + 1, sizeof *pairs);
    bool is_right = !object || json_is_object(object);
    const char **next = pairs;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at)) {
        is_right = is_right && json_is_string(json_object_iter_value(at));
        *next++ = pool_printf(self->pool, "%s", json_object_iter_key(at));
        *next++ = copy_of(self, json_object_iter_value(at));
    }
    if (!is_right) {
        refuse(self, member, "an object of strings");
    }
    return pairs;
}

static const char **read_options(reading *self, const verify_request *request)
{
    const char **pairs = read_pairs(self, "options", request->option_count);
    for (size_t i = 0; i < request->option_count; i++) {
        const char **pair = pairs;
        while (*pair && !text_is(*pair, request->options[i].key)) {
            pair += 2;
        }
        pair[0] = request->options[i].key;
        pair[1] = request->options[i].value;
    }
    return pairs;
}

static const char **read_files(reading *self)
{
    const char **pairs = read_pairs(self, "files", 0);
    for (const char **name = pairs; *name; name += 2) {
        if (strchr(*name, '/')) {
            refuse(self, "files", "keyed by names without a folder");
        }
    }
    return pairs;
}

static const weir_type *read_columns(reading *self, const char *flag)
{
    json_t *member = json_object_get(self->given, "columns");
    if (!flag && !member) {
        return NULL;
    }
    const char *text = flag ? flag : copy_of(self, member);
    problem mistake = {0};
    const weir_type *row =
        parse_type_text(self->pool, pool_printf(self->pool, "ROW<%s>", text), &mistake);
    if (!row || row->field_count == 0) {
        problem_set(self->problem, NOWHERE, "cannot take %s as columns: %s",
                    weir_quote(text, strlen(text)).text, row ? "there are none" : mistake.message);
        problem_hint(self->problem, "Write them like \"id INT, name STRING\".");
        return NULL;
    }
    return type_with_nullability(self->pool, row, false);
}

static void check_members(reading *self, const char *identifier)
{
    if (self->given && !json_is_object(self->given)) {
        refuse(self, identifier, "an object");
    }
    for (void *at = json_object_iter(self->given); at;
         at = json_object_iter_next(self->given, at)) {
        const char *key = json_object_iter_key(at);
        size_t known = 0;
        while (known < WEIR_COUNT_OF(members) && !text_is(key, members[known])) {
            known++;
        }
        if (known == WEIR_COUNT_OF(members)) {
            problem_set(self->problem, NOWHERE,
                        "manifest %s: unknown member \"%s\" under \"verify\"", self->plugin->path,
                        key);
            problem_suggest(self->problem, key, members, WEIR_COUNT_OF(members), "It takes");
        }
    }
}

static void check_identifiers(reading *self, json_t *all)
{
    bool is_right = !all || json_is_object(all);
    for (void *at = json_object_iter(all); at && is_right; at = json_object_iter_next(all, at)) {
        is_right = false;
        for (size_t i = 0; i < self->plugin->claim_count; i++) {
            is_right |= text_is(self->plugin->claims[i].identifier, json_object_iter_key(at));
        }
    }
    if (!is_right) {
        problem_set(self->problem, NOWHERE,
                    "manifest %s: \"verify\" must be keyed by the identifiers of its factories",
                    self->plugin->path);
        problem_hint(self->problem, "As in \"verify\": {\"%s\": {\"options\": {...}}}.",
                     self->plugin->claims[0].identifier);
    }
}

const hints *hints_read(weir_arena *pool, const manifest *plugin, const char *identifier,
                        const verify_request *request, problem *problem)
{
    json_t *root = must(manifest_parse(plugin, NULL)); /* it has been parsed before */
    json_t *all = json_object_get(root, "verify");
    reading self = {pool, problem, plugin, json_object_get(all, identifier)};
    check_identifiers(&self, all);
    check_members(&self, identifier);
    hints *read = pool_alloc(pool, 1, sizeof *read);
    read->options = read_options(&self, request);
    read->files = read_files(&self);
    read->constants = read_pairs(&self, "constants", 0);
    read->records = read_list(&self, "records");
    read->lossy = read_list(&self, "lossy");
    read->columns = read_columns(&self, request->columns);
    json_decref(root);
    return read;
}
