/* weir schema: a CREATE TABLE from a file. The formats do the reading; this picks one and prints.
 */
#include "cli/cli.h"

#include "base/files.h"
#include "base/last_words.h"
#include "base/text.h"
#include "base/unwrap.h"
#include "base/vitals.h"
#include "expr/types.h"
#include "sql/spelling.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/stat.h>

enum { SAMPLE_SIZE = 4 * 1024 * 1024, DATA_DEPTH = 100 };

typedef struct {
    weir_arena *pool;
    problem problem;
    const char *path;
    const char *message;
    service_point services;
} study;

static weir_status read_file(void *file, char *into, size_t capacity, size_t *size,
                             weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    *size = fread(into, 1, capacity, file);
    if (ferror(file)) {
        return WEIR_FAIL(error, WEIR_FATAL, "%s", weir_errno_text(errno).text);
    }
    return *size > 0 ? WEIR_OK : WEIR_END;
}

typedef struct {
    weir_file shown;
    const char *path;
} stored_file;

static weir_status read_file_at(const weir_file *shown, int64_t offset, char *into, size_t size,
                                weir_error *error)
{
    FILE *file = fopen(((const stored_file *)shown)->path, "rbe");
    bool is_read =
        file && fseeko(file, offset, SEEK_SET) == 0 && fread(into, 1, size, file) == size;
    if (!is_read) {
        weir_error_set(error, "%s",
                       file && feof(file) ? "it has shrunk" : weir_errno_text(errno).text);
    }
    if (file) {
        (void)fclose(file);
    }
    return is_read ? WEIR_OK : WEIR_FATAL;
}

static const weir_file *as_stored_file(const study *self)
{
    struct stat facts;
    if (stat(self->path, &facts) != 0 || !S_ISREG(facts.st_mode)) {
        return NULL;
    }
    stored_file *file = pool_alloc(self->pool, 1, sizeof *file);
    *file = (stored_file){{sizeof file->shown, facts.st_size, read_file_at}, self->path};
    return &file->shown;
}

static bool read_sample(study *self, bool is_text, weir_sample *sample)
{
    FILE *file = fopen(self->path, "rbe");
    if (!file) {
        problem_set(&self->problem, NOWHERE, "cannot read %s: %s", self->path,
                    weir_errno_text(errno).text);
        return false;
    }
    weir_error error;
    weir_error_init(&error);
    weir_buffer head = weir_buffer_make();
    const weir_source source = {sizeof source, .read = read_file};
    unwrapper *bytes = must(unwrapper_create(&source, file));
    unwrapper_start(bytes, self->path, is_text);
    weir_status status = unwrapper_read_head(bytes, SAMPLE_SIZE, &head, INT64_MAX, &error);
    unwrapper_destroy(bytes);
    (void)fclose(file);
    sample->size = head.size;
    sample->data = pool_take(self->pool, &head);
    sample->is_whole = status == WEIR_END;
    if (status >= WEIR_RETRY || sample->size == 0) {
        problem_set(&self->problem, NOWHERE, "cannot read %s: %s", self->path,
                    status >= WEIR_RETRY ? error.message : "it is empty");
    }
    return !self->problem.failed;
}

/* False if the file is not of this format, and after an error. */
static bool ask(study *self, const factory *format, bool is_named, weir_sample *sample)
{
    const weir_decoding_format *decoding = format->declared.decoding_format;
    *sample = (weir_sample){sizeof *sample,
                            &self->services.table,
                            self->pool,
                            path_absolute(self->pool, self->path),
                            .is_named = is_named,
                            .part = self->message,
                            .max_depth = DATA_DEPTH,
                            .file = as_stored_file(self)};
    if (!decoding->describe || !read_sample(self, decoding->is_text, sample)) {
        return false;
    }
    weir_error error;
    weir_error_init(&error);
    vitals_enter(format->plugin);
    weir_status status = decoding->describe(sample, &error);
    vitals_leave();
    if (status >= WEIR_RETRY) {
        problem_set(&self->problem, NOWHERE, "%s: %s%s%s%s", self->path,
                    error.field[0] ? "field \"" : "", error.field, error.field[0] ? "\": " : "",
                    error.message);
        problem_hint(&self->problem, "%s", error.hint);
    }
    sample->row_type = status == WEIR_OK ? type_adopt(self->pool, sample->row_type) : NULL;
    return sample->row_type != NULL;
}

static bool has_extension_of(const study *self, const factory *format)
{
    const char *extensions = format->declared.decoding_format->extensions;
    char *name = pool_printf(self->pool, "%s", path_file_name(self->path));
    name[strlen(name) - (text_ends(name, ".gz") ? strlen(".gz") : 0)] = '\0';
    const char *dot = strrchr(name, '.');
    for (const char **known = text_split(self->pool, extensions ? extensions : "", ';');
         dot && *known; known++) {
        if (strcasecmp(dot + 1, *known) == 0) {
            return true;
        }
    }
    return false;
}

/* NULL for another kind, and for a broken plugin, which is to affect only its users. */
static const factory *open_if(registry *plugins, size_t index, factory_kind kind)
{
    problem broken = {0};
    registry_entry *entry = &plugins->entries[index];
    return entry->claim.kind == kind ? registry_open(plugins, entry, NOWHERE, &broken) : NULL;
}

/* By the file's extension; else binary formats get to guess before text formats, which are less
 * sure. */
static const factory *find_format(study *self, registry *plugins, weir_sample *sample)
{
    enum { BY_EXTENSION, BINARY, TEXT, ROUNDS };
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < plugins->entry_count && !self->problem.failed; i++) {
            const factory *format = open_if(plugins, i, KIND_DECODING_FORMAT);
            bool is_its_turn =
                format && (round == BY_EXTENSION
                               ? has_extension_of(self, format)
                               : format->declared.decoding_format->is_text == (round == TEXT));
            if (is_its_turn && ask(self, format, round == BY_EXTENSION, sample)) {
                return format;
            }
        }
    }
    return NULL;
}

static const char *table_name(const study *self, const weir_sample *sample)
{
    if (sample->table_name) {
        return sample->table_name;
    }
    const char *file_name = path_file_name(self->path);
    char *name = pool_text(self->pool, file_name, strcspn(file_name, "."));
    for (char *letter = name; *letter; letter++) {
        *letter =
            isalnum((unsigned char)*letter) || (unsigned char)*letter >= 0x80 ? *letter : (char)'_';
    }
    return *name ? name : "sample";
}

static void append_option(weir_buffer *out, const char *key, const char *value, bool is_last)
{
    weir_append_text(out, "  ");
    sql_append_string(out, key);
    weir_append_text(out, " = ");
    sql_append_option_value(out, value);
    weir_append_text(out, is_last ? "\n" : ",\n");
}

/* The first connector that reads stored streams. */
static const char *file_connector(registry *plugins)
{
    for (size_t i = 0; i < plugins->entry_count; i++) {
        const factory *source = open_if(plugins, i, KIND_SOURCE);
        if (source && source->declared.source->read_at) {
            return source->declared.identifier;
        }
    }
    return "...";
}

static void print_table(const study *self, const char *connector, const char *format,
                        const weir_sample *sample)
{
    weir_buffer out = weir_buffer_make();
    weir_append_text(&out, "CREATE TABLE ");
    sql_append_name(&out, table_name(self, sample));
    weir_append_text(&out, " (\n");
    const weir_type *row = sample->row_type;
    for (size_t i = 0; i < row->field_count; i++) {
        weir_append_text(&out, "  ");
        sql_append_name(&out, row->field_names[i]);
        weir_append_byte(&out, ' ');
        weir_append_type(&out, row->field_types[i]);
        weir_append_text(&out, i + 1 < row->field_count ? ",\n" : "\n");
    }
    weir_append_text(&out, ") WITH (\n");
    weir_append_text(&out, sample->is_schema ? "  -- Say here where the records are.\n" : "");
    append_option(&out, "connector", connector, false);
    append_option(&out, "path", sample->is_schema ? "records" : sample->path, false);
    const char *const *option = sample->options;
    append_option(&out, "format", format, !option || !*option);
    for (; option && *option; option += 2) {
        append_option(&out, pool_printf(self->pool, "%s.%s", format, option[0]), option[1],
                      !option[2]);
    }
    weir_append_text(&out, ");\n");
    (void)fputs(pool_take(self->pool, &out), stdout);
}

int command_schema(invocation *self)
{
    if (!self->target) {
        return usage_error("\"weir schema\" takes a schema file or a sample of data");
    }
    last_words_prepare_alone();
    study file = {self->pool, .path = self->target, .message = self->message};
    services shared = {self->pool, &file.problem, self->request.files};
    service_point_init(&file.services, &shared, self->target, NULL);
    registry *plugins = registry_scan(self->pool, self->request.files, self->request.plugin_path,
                                      NULL, &file.problem);
    weir_sample sample;
    const factory *format = self->format ? registry_require(plugins, KIND_DECODING_FORMAT,
                                                            self->format, NOWHERE, &file.problem)
                                         : find_format(&file, plugins, &sample);
    if (format && (!self->format || ask(&file, format, true, &sample))) {
        print_table(&file, file_connector(plugins), format->declared.identifier, &sample);
        return EXIT_SUCCESS;
    }
    if (self->format) {
        problem_set(&file.problem, NOWHERE, "format \"%s\" cannot tell the columns of %s",
                    self->format, self->target);
    } else {
        problem_set(&file.problem, NOWHERE, "cannot tell what format %s has", self->target);
        problem_hint(
            &file.problem,
            "Name it with --format. For bare binary records, give their schema file instead.");
    }
    problem_report(&file.problem);
    return EXIT_FAILURE;
}
