#include "registry/factory.h"

#include "base/text.h"
#include "registry/option_value.h"

static size_t size_of(const void *shared)
{
    return *(const size_t *)shared;
}

static bool lacks_size(const void *shared)
{
    return shared && size_of(shared) == 0;
}

/* `own` is zeroed, so members that an older plugin lacks read as absent. */
static void copy_shared(void *own, size_t own_size, const void *shared)
{
    memcpy(own, shared, size_of(shared) < own_size ? size_of(shared) : own_size);
}

static void *adopt(weir_arena *pool, const void *shared, size_t own_size)
{
    if (!shared) {
        return NULL;
    }
    void *own = pool_alloc(pool, 1, own_size);
    copy_shared(own, own_size, shared);
    return own;
}

/* For a group of optional callbacks, so that those who look for one need only one test. */
static void *adopt_group(weir_arena *pool, const void *shared, size_t own_size)
{
    return shared ? adopt(pool, shared, own_size) : pool_alloc(pool, 1, own_size);
}

/* Each row states its size, which is also the step to the next. The copy ends with a zeroed row. */
static void *adopt_table(weir_arena *pool, const void *table, size_t own_size, size_t *count)
{
    char *own = NULL;
    *count = 0;
    for (const char *row = table; row && size_of(row) > 0; row += size_of(row)) {
        own = pool_grow(pool, own, *count, own_size);
        copy_shared(own + *count * own_size, own_size, row);
        ++*count;
    }
    return pool_grow(pool, own, *count, own_size);
}

bool factory_answers(const weir_factory *offered, manifest_claim claim)
{
    weir_factory own = {0};
    copy_shared(&own, sizeof own, offered);
    const void *kinds[KIND_COUNT] = {own.source, own.sink, own.decoding_format, own.encoding_format,
                                     own.function};
    return kinds[claim.kind] && own.identifier &&
           identifier_matches(claim.kind, own.identifier, claim.identifier);
}

/* These return what is lacking, or NULL. */

static const char *adopt_source(weir_arena *pool, weir_factory *own)
{
    weir_source *source = adopt(pool, own->source, sizeof *source);
    if (lacks_size(source->position_store)) {
        return "struct_size in its weir_position_store";
    }
    source->position_store = adopt_group(pool, source->position_store, sizeof(weir_position_store));
    own->source = source;
    if ((source->poll != NULL) + (source->read != NULL) + (source->read_rows != NULL) != 1) {
        return "exactly one of poll, read and read_rows";
    }
    if (source->poll && !source->advance) {
        return "advance";
    }
    return source->read && !source->next_stream ? "next_stream" : NULL;
}

static const char *adopt_sink(weir_arena *pool, weir_factory *own)
{
    weir_sink *sink = adopt(pool, own->sink, sizeof *sink);
    if (lacks_size(sink->staging) || lacks_size(sink->transaction)) {
        return "struct_size in its weir_staging or weir_transaction";
    }
    sink->staging = adopt_group(pool, sink->staging, sizeof(weir_staging));
    sink->transaction = adopt_group(pool, sink->transaction, sizeof(weir_transaction));
    own->sink = sink;
    if ((sink->write_messages != NULL) + (sink->write_stream != NULL) +
            (sink->write_rows != NULL) !=
        1) {
        return "exactly one of write_messages, write_stream and write_rows";
    }
    bool lacks_streams = sink->write_stream && !(sink->open_stream && sink->close_stream);
    return lacks_streams ? "open_stream and close_stream" : NULL;
}

static const char *adopt_decoding(weir_arena *pool, weir_factory *own)
{
    weir_decoding_format *format = adopt(pool, own->decoding_format, sizeof *format);
    format->container = adopt(pool, format->container, sizeof *format->container);
    own->decoding_format = format;
    if (format->container) {
        return format->container->step ? NULL : "its container's struct_size and step";
    }
    return format->decode ? NULL : "decode";
}

static const char *adopt_encoding(weir_arena *pool, weir_factory *own)
{
    weir_encoding_format *format = adopt(pool, own->encoding_format, sizeof *format);
    const weir_container_writer *writer = adopt(pool, format->container, sizeof *writer);
    format->container = writer;
    own->encoding_format = format;
    if (writer) {
        bool whole = writer->begin && writer->write && writer->buffered && writer->finish;
        return whole && writer->end ? NULL : "its container's struct_size and first five callbacks";
    }
    return format->encode ? NULL : "encode";
}

static const char *check_function(const weir_function *function)
{
    if (!function->signatures) {
        return "signatures";
    }
    return !function->scalar == !function->table ? "exactly one of scalar and table" : NULL;
}

static const char *adopt_kind(weir_arena *pool, weir_factory *own, factory_kind kind)
{
    switch (kind) {
    case KIND_SOURCE:
        return adopt_source(pool, own);
    case KIND_SINK:
        return adopt_sink(pool, own);
    case KIND_DECODING_FORMAT:
        return adopt_decoding(pool, own);
    case KIND_ENCODING_FORMAT:
        return adopt_encoding(pool, own);
    default:
        own->function = adopt(pool, own->function, sizeof *own->function);
        return check_function(own->function);
    }
}

static const char *check_tables(const weir_factory *own)
{
    for (const weir_option *option = own->options; option->struct_size; option++) {
        if (!option->key || option->type > WEIR_OPTION_IGNORED) {
            return "a key and a known type for each option";
        }
        if (option->offset + option_member_size(option->type) > own->config_size) {
            return "a config_size that holds every option";
        }
        if ((option->type == WEIR_OPTION_CHOICE && !option->choices) ||
            (option->type == WEIR_OPTION_PAIRS && !strchr(option->key, '*'))) {
            return "choices for each CHOICE option, and a '*' in the key of each PAIRS option";
        }
    }
    for (const weir_metadata *metadata = own->metadata; metadata->struct_size; metadata++) {
        if (!metadata->key || !metadata->type) {
            return "a key and a type for all metadata";
        }
    }
    return NULL;
}

/* A row that was written without its macro would end the table early. Each has its key second. */
static bool has_sizeless_row(const char *row)
{
    while (row && size_of(row) > 0) {
        row += size_of(row);
    }
    return row && ((const weir_metadata *)row)->key;
}

/* Without its size a struct reads as empty, and the complaint would be about something else. */
static const char *check_sizes(const weir_factory *own)
{
    if (lacks_size(own->source) || lacks_size(own->sink) || lacks_size(own->function) ||
        lacks_size(own->decoding_format) || lacks_size(own->encoding_format)) {
        return "struct_size in the struct of its callbacks";
    }
    bool is_cut = has_sizeless_row((const char *)own->options) ||
                  has_sizeless_row((const char *)own->metadata);
    return is_cut ? "struct_size in each row of its tables, as WEIR_OPTION and WEIR_METADATA do"
                  : NULL;
}

factory *factory_adopt(weir_arena *pool, const weir_factory *offered, factory_kind kind,
                       weir_error *error)
{
    factory *self = pool_alloc(pool, 1, sizeof *self);
    weir_factory *own = &self->declared;
    self->kind = kind;
    copy_shared(own, sizeof *own, offered);
    const char *lacking = check_sizes(own);
    size_t option_count;
    own->options = adopt_table(pool, own->options, sizeof *own->options, &option_count);
    own->metadata = adopt_table(pool, own->metadata, sizeof *own->metadata, &self->metadata_count);

    if (!lacking) {
        lacking = adopt_kind(pool, own, kind);
    }
    if (!lacking) {
        lacking = check_tables(own);
    }
    if (lacking) {
        weir_error_set(error, "its factory must set %s", lacking);
        weir_error_hint(error, "This is a fault in the plugin. Tell its authors.");
        return NULL;
    }
    return self;
}

ptrdiff_t factory_find_metadata(const factory *self, const char *key)
{
    for (size_t i = 0; i < self->metadata_count; i++) {
        if (text_is(self->declared.metadata[i].key, key)) {
            return (ptrdiff_t)i;
        }
    }
    return -1;
}

bool factory_needs_container(const factory *self)
{
    return (self->kind == KIND_DECODING_FORMAT && !self->declared.decoding_format->decode) ||
           (self->kind == KIND_ENCODING_FORMAT && !self->declared.encoding_format->encode);
}

bool factory_keeps_promises(const factory *self, const weir_plan *plan)
{
    if (self->kind != KIND_SINK) {
        return self->kind != KIND_SOURCE || !plan->stores_position ||
               self->declared.source->position_store->commit;
    }
    const weir_sink *sink = self->declared.sink;
    bool can_stage = sink->prepare && sink->abort && sink->staging->publish;
    return (plan->delivery != WEIR_DELIVERY_TOKENS || can_stage) &&
           (!plan->commits_partitions || sink->staging->commit_partitions);
}

weir_status factory_open(const factory *self, void *state, const weir_task *task, void **instance,
                         weir_error *error)
{
    *instance = state;
    vitals_enter(self->plugin);
    weir_status status =
        self->declared.open ? self->declared.open(state, task, instance, error) : WEIR_OK;
    vitals_leave();
    return status;
}

void factory_close(const factory *self, void *instance)
{
    if (self->declared.open && self->declared.close) {
        vitals_enter(self->plugin);
        self->declared.close(instance);
        vitals_leave();
    }
}

weir_status factory_plan(const factory *self, const weir_table *table, weir_plan *plan,
                         weir_error *error)
{
    *plan = (weir_plan){sizeof *plan, (void *)table, .row_kinds = WEIR_INSERT};
    vitals_enter(self->plugin);
    weir_status status = self->declared.plan ? self->declared.plan(table, plan, error) : WEIR_OK;
    vitals_leave();
    return status;
}

void factory_release(const factory *self, void *state)
{
    if (self->declared.release) {
        vitals_enter(self->plugin);
        self->declared.release(state);
        vitals_leave();
    }
}
