/* From a table's options to its factories. */
#include "plan/wiring.h"

#include "base/text.h"

#include <weir/util/number.h>

static const weir_option common_options[] = {
    WEIR_OPTION(.key = "connector", .offset = offsetof(table_config, connector), .required = true,
                .help = "It says where the records are. \"weir plugins\" lists the connectors."),
    WEIR_OPTION(.key = "scan.parallelism", .type = WEIR_OPTION_INTEGER,
                .offset = offsetof(table_config, parallelism),
                .help = "How many tasks read the table, in place of 'parallelism.default'."),
    WEIR_OPTION(.key = "scan.watermark.idle-timeout", .type = WEIR_OPTION_DURATION,
                .offset = offsetof(table_config, idle_timeout_ms),
                .help = "In place of 'table.exec.source.idle-timeout'."),
    WEIR_OPTION(.key = "scan.watermark.*", .type = WEIR_OPTION_IGNORED,
                .help = "A watermark has no effect on rows."),
    WEIR_OPTION(.key = "sink.parallelism", .type = WEIR_OPTION_IGNORED,
                .help = "A sink runs in the tasks of its sources."),
    {0},
};

static const weir_option message_options[] = {
    WEIR_OPTION(.key = "format", .offset = offsetof(table_config, format),
                .help = "The format of a message's value. Its options are spelt 'FORMAT.x'."),
    WEIR_OPTION(.key = "value.format", .offset = offsetof(table_config, value_format),
                .help = "The same, with its options spelt 'value.FORMAT.x'."),
    WEIR_OPTION(.key = "key.format", .offset = offsetof(table_config, key_format),
                .help = "The format of a message's key. Its options are spelt 'key.FORMAT.x'."),
    WEIR_OPTION(.key = "key.fields", .type = WEIR_OPTION_LIST,
                .offset = offsetof(table_config, key_fields),
                .help = "The columns that are in the key, in order."),
    WEIR_OPTION(.key = "key.fields-prefix", .offset = offsetof(table_config, key_prefix),
                .help =
                    "Each key column's name starts with this, and the key format sees the rest."),
    WEIR_OPTION(.key = "value.fields-include", .type = WEIR_OPTION_CHOICE,
                .offset = offsetof(table_config, value_fields), .choices = "ALL;EXCEPT_KEY",
                .default_text = "ALL", .help = "Whether the key's columns are in the value too."),
    {0},
};

static const weir_option stream_options[] = {
    WEIR_OPTION(.key = "format", .offset = offsetof(table_config, format),
                .help = "The format of the records. Its options are spelt 'FORMAT.x'."),
    WEIR_OPTION(.key = "framing", .offset = offsetof(table_config, framing),
                .help = "How records are set apart: newline, varint, u32be, fixed:N or whole. "
                        "Without it, the format's own way; else newline for text and varint for "
                        "binary formats."),
    {0},
};

const weir_option *wiring_options(connector_kind kind)
{
    static const weir_option none[] = {{0}};
    const weir_option *const tables[] = {message_options, stream_options, none};
    return tables[kind];
}

connector_kind connector_kind_of(const factory *connector)
{
    const weir_source *source = connector->declared.source;
    const weir_sink *sink = connector->declared.sink;
    bool is_source = connector->kind == KIND_SOURCE;
    if (is_source ? source->poll != NULL : sink->write_messages != NULL) {
        return DEALS_IN_MESSAGES;
    }
    return (is_source ? source->read != NULL : sink->write_stream != NULL) ? DEALS_IN_STREAMS
                                                                           : DEALS_IN_ROWS;
}

static binding *bind(wiring *self, const factory *bound, const char *prefix)
{
    const wiring_context *context = self->context;
    binding *made = pool_alloc(context->pool, 1, sizeof *made);
    made->factory = bound;
    made->prefix = prefix;
    service_point_init(&made->services, context->services, self->options.owner, &self->options);
    void *config = pool_alloc(context->pool, 1, bound->declared.config_size);
    options_apply(&self->options, prefix, bound->declared.options, config);
    made->table = (weir_table){.struct_size = sizeof made->table,
                               .host = &made->services.table,
                               .arena = context->pool,
                               .job_name = context->job_name,
                               .job_folder = context->job_folder,
                               .name = self->table->name.text,
                               .config = config,
                               .head = weir_null(),
                               .max_record_size = (size_t)context->settings->max_record_size,
                               .max_depth = (size_t)context->settings->max_data_depth};
    return made;
}

/* Binds the factory that option `key` names. NULL if there is none. */
static binding *bind_named(wiring *self, const char *key, factory_kind kind, const char *role)
{
    const wiring_context *context = self->context;
    const option_entry *entry = options_find(&self->options, key);
    const factory *found = entry ? registry_require(context->registry, kind, entry->value,
                                                    entry->value_place, context->problem)
                                 : NULL;
    if (!found) {
        return NULL;
    }
    return bind(self, found, role ? pool_printf(context->pool, "%s%s.", role, entry->value) : "");
}

static void refuse_option(wiring *self, const char *key, const char *why, const char *hint)
{
    const option_entry *entry = options_find(&self->options, key);
    problem_set(self->context->problem, entry ? entry->key_place : self->table->name.place, "%s %s",
                self->options.owner, why);
    problem_hint(self->context->problem, "%s", hint);
}

static void bind_formats(wiring *self)
{
    factory_kind kind = self->is_sink ? KIND_ENCODING_FORMAT : KIND_DECODING_FORMAT;
    if (self->config.format && self->config.value_format) {
        refuse_option(self, "value.format", "has both \"format\" and \"value.format\"",
                      "Keep one.");
    }
    self->value = self->config.value_format ? bind_named(self, "value.format", kind, "value.")
                                            : bind_named(self, "format", kind, "");
    if (self->config.key_format) {
        self->key = bind_named(self, "key.format", kind, "key.");
    }
    if (!self->value) {
        self->options.missing_key = "format";
        self->options.missing_help =
            "It says how records are encoded. \"weir plugins\" lists the formats.";
    }
}

/* A table may be both read and written, so it may hold the options of the other direction. */
static void tolerate_opposite(wiring *self, const binding *bound, factory_kind opposite)
{
    registry *plugins = self->context->registry;
    registry_entry *entry =
        bound && options_leftover(&self->options)
            ? registry_lookup(plugins, opposite, bound->factory->declared.identifier)
            : NULL;
    problem ignored = {0};
    const factory *other = entry ? registry_open(plugins, entry, NOWHERE, &ignored) : NULL;
    if (other) {
        options_tolerate(&self->options, bound->prefix, other->declared.options);
    }
}

static bool parse_framing(const char *text, framing *result)
{
    static const char *const names[] = {[FRAMING_NEWLINE] = "newline",
                                        [FRAMING_VARINT] = "varint",
                                        [FRAMING_U32BE] = "u32be",
                                        [FRAMING_WHOLE] = "whole"};
    for (size_t i = 0; i < WEIR_COUNT_OF(names); i++) {
        if (names[i] && text_is(text, names[i])) {
            result->kind = (framing_kind)i;
            return true;
        }
    }
    const char *digits = text_starts(text, "fixed:") ? text + strlen("fixed:") : "";
    int64_t size = 0;
    bool parsed = weir_parse_integer(digits, strlen(digits), &size) == WEIR_PARSED;
    result->kind = FRAMING_FIXED;
    result->fixed_size = (size_t)size;
    return parsed && size > 0;
}

typedef struct {
    bool is_text;
    bool has_container;
} format_traits;

static format_traits traits_of(const binding *format)
{
    const weir_decoding_format *decoding = format->factory->declared.decoding_format;
    const weir_encoding_format *encoding = format->factory->declared.encoding_format;
    if (format->factory->kind == KIND_DECODING_FORMAT) {
        return (format_traits){decoding->is_text, decoding->container};
    }
    return (format_traits){encoding->is_text, encoding->container};
}

static void choose_framing(wiring *self)
{
    format_traits traits = traits_of(self->value);
    self->framing.is_text = traits.is_text;
    self->framing.kind = traits.is_text ? FRAMING_NEWLINE : FRAMING_VARINT;
    const option_entry *given = options_find(&self->options, "framing");
    if (!given && traits.has_container) {
        self->framing.kind = FRAMING_CONTAINER;
        self->value->table.in_container = true;
    } else if (given && !parse_framing(given->value, &self->framing)) {
        problem_set(self->context->problem, given->value_place,
                    "option \"framing\" of %s cannot be %s", self->options.owner,
                    weir_quote(given->value, strlen(given->value)).text);
        problem_hint(self->context->problem,
                     "It takes \"newline\", \"varint\", \"u32be\", \"whole\", "
                     "or \"fixed:N\" with N in bytes.");
    }
}

static void check_format(wiring *self, const binding *format)
{
    if (format && !format->table.in_container && factory_needs_container(format->factory)) {
        refuse_option(self, "format",
                      pool_printf(self->context->pool, "cannot use format \"%s\" record by record",
                                  format->factory->declared.identifier),
                      "It only makes whole files. Use it for files, and without 'framing'.");
    }
}

static void check_options(wiring *self)
{
    tolerate_opposite(self, self->connector, self->is_sink ? KIND_SOURCE : KIND_SINK);
    factory_kind opposite = self->is_sink ? KIND_DECODING_FORMAT : KIND_ENCODING_FORMAT;
    tolerate_opposite(self, self->value, opposite);
    tolerate_opposite(self, self->key, opposite);
    /* Without the format, all of its options would look unknown. */
    const option_entry *leftover = options_leftover(&self->options);
    if (leftover && self->kind != DEALS_IN_ROWS && !self->value && strchr(leftover->key, '.')) {
        self->options.count = 0;
    }
    options_finish(&self->options);
    int64_t tasks = self->config.parallelism;
    if (tasks != WEIR_UNSET && (tasks < 1 || tasks > MOST_TASKS)) {
        refuse_option(self, "scan.parallelism", "has a \"scan.parallelism\" that is out of range",
                      pool_printf(self->context->pool, "It takes 1 to %d.", MOST_TASKS));
    }
}

static void report_missing_connector(wiring *self)
{
    problem *problem = self->context->problem;
    for (size_t i = 0; i < self->options.count; i++) {
        if (text_starts(self->options.entries[i].key, "connector.")) {
            refuse_option(self, self->options.entries[i].key,
                          "has the options of Flink before 1.11",
                          "Write 'connector' = '...' and 'format' = '...' with today's options.");
        }
    }
    const char **keys = pool_alloc(self->context->pool, self->options.count, sizeof *keys);
    for (size_t i = 0; i < self->options.count; i++) {
        keys[i] = self->options.entries[i].key;
    }
    const char *slip = text_nearest("connector", keys, self->options.count);
    option_entry *entry = slip ? options_find(&self->options, slip) : NULL;
    self->options.entries = entry;
    self->options.count = entry && !problem->failed ? 1 : 0;
    options_finish(&self->options);
}

wiring *wiring_open(const wiring_context *context, const sql_table *table, sql_options hints,
                    bool is_sink, const factory *own)
{
    wiring *self = pool_alloc(context->pool, 1, sizeof *self);
    *self = (wiring){.context = context, .table = table, .is_sink = is_sink};
    self->options =
        (option_set){.pool = context->pool,
                     .problem = context->problem,
                     .owner = pool_printf(context->pool, "table \"%s\"", table->name.text),
                     .owner_place = table->name.place,
                     .folder = context->job_folder};
    service_point_init(&self->bad_records, context->services, self->options.owner, NULL);
    for (size_t i = 0; i < table->options.count + hints.count; i++) {
        bool is_hint = i >= table->options.count;
        variables_add_option(&context->variables, &self->options,
                             is_hint ? hints.items[i - table->options.count]
                                     : table->options.items[i]);
    }
    options_apply(&self->options, "", common_options, &self->config);
    if (own) {
        self->options.missing_key = NULL;
    } else if (!self->config.connector) {
        report_missing_connector(self);
    }
    self->connector = own ? bind(self, own, "")
                          : bind_named(self, "connector", is_sink ? KIND_SINK : KIND_SOURCE, NULL);
    if (context->problem->failed || !self->connector) {
        return self;
    }
    self->kind = connector_kind_of(self->connector->factory);
    options_apply(&self->options, "", wiring_options(self->kind), &self->config);
    if (self->kind != DEALS_IN_ROWS) {
        bind_formats(self);
    }
    check_options(self);
    if (self->kind == DEALS_IN_STREAMS && self->value) {
        choose_framing(self);
    }
    check_format(self, self->value);
    check_format(self, self->key);
    return self;
}

ptrdiff_t table_find_column(const sql_table *table, const char *name)
{
    for (size_t i = 0; i < table->column_count; i++) {
        if (text_is(table->columns[i].name.text, name)) {
            return (ptrdiff_t)i;
        }
    }
    return -1;
}
