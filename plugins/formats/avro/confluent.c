#include "confluent.h"
#include "decode.h"
#include "derive.h"
#include "encode.h"
#include "explain.h"

#include <stdlib.h>
#include <weir/format.h>
#include <weir/private/schema_registry.h>

enum { LONGEST_VARINT = 10 };

typedef struct {
    weir_registry_config registry;
    const char *schema;
    bool legacy_timestamps;
    bool ignore_parse_errors;
} confluent_config;

typedef struct {
    const weir_table *table;
    const weir_registry_settings *settings;
    const av_schema *schema; /* the option's. Without that: derived for writing, NULL for reading */
    /* For writing. */
    weir_new_schema to_register;
    const av_writer *writer;
} confluent_plan;

/* One task's decoder or encoder. */
typedef struct {
    const confluent_plan *plan;
    weir_registry *registry;
    bool is_registered;
    char header[WEIR_REGISTRY_HEADER_SIZE];
} confluent_codec;

typedef struct {
    const av_reader *reader;
    bool lacks_length; /* as Confluent's clients write a schema that is just "bytes" */
} registered_schema;

static weir_value text_of(const char *text)
{
    return weir_bytes(text, strlen(text));
}

/* Leaves `schema` alone if the option is not given. */
static weir_status parse_option(const weir_table *table, const av_schema **schema,
                                weir_error *error)
{
    const confluent_config *config = table->config;
    if (config->schema &&
        av_parse_schema(text_of(config->schema), NULL, 0, table->arena, schema, error) != WEIR_OK) {
        weir_error_option(error, "schema");
        return WEIR_FATAL;
    }
    return WEIR_OK;
}

static weir_status derive_type(const weir_table *table, const weir_type **row_type,
                               weir_error *error)
{
    const confluent_config *config = table->config;
    const av_schema *schema = NULL;
    if (parse_option(table, &schema, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    if (!schema) {
        weir_error_set(error,
                       "cannot derive the columns: the registry is asked only once the job runs");
        weir_error_hint(error, "List them, or give the schema in 'avro-confluent.schema'.");
        return WEIR_FATAL;
    }
    return av_derive_type(schema, config->legacy_timestamps, table->max_depth, table->arena,
                          row_type, error);
}

/* NULL with the error set. */
static confluent_plan *begin_plan(const weir_table *table, weir_error *error)
{
    confluent_plan *plan = weir_alloc(table->arena, sizeof *plan);
    if (!plan) {
        (void)weir_out_of_memory(error);
        return NULL;
    }
    *plan = (confluent_plan){table};
    bool ok = weir_registry_plan(table, WEIR_SCHEMA_AVRO, &plan->settings, error) == WEIR_OK &&
              parse_option(table, &plan->schema, error) == WEIR_OK;
    return ok ? plan : NULL;
}

static weir_status open_codec(const void *state, const weir_task *task, void **instance,
                              weir_error *error)
{
    (void)task;
    const confluent_plan *plan = state;
    confluent_codec *codec = malloc(sizeof *codec);
    weir_registry *registry = codec ? weir_registry_open(plan->settings) : NULL;
    if (!registry) {
        free(codec);
        return weir_out_of_memory(error);
    }
    *codec = (confluent_codec){plan, registry};
    *instance = codec;
    return WEIR_OK;
}

static void close_codec(void *instance)
{
    confluent_codec *codec = instance;
    weir_registry_close(codec->registry);
    free(codec);
}

static weir_status plan_decoding(const weir_table *table, weir_plan *plan, weir_error *error)
{
    confluent_plan *made = begin_plan(table, error);
    const av_reader *trial;
    if (!made || (made->schema && av_plan_reader(made->schema, NULL, table, table->arena, &trial,
                                                 error) != WEIR_OK)) {
        return WEIR_FATAL;
    }
    plan->state = made;
    return WEIR_OK;
}

static weir_status compile(void *context, const weir_schema_text *texts, size_t count,
                           weir_arena *arena, void **compiled, weir_error *error)
{
    const confluent_plan *plan = ((const confluent_codec *)context)->plan;
    weir_value *values = weir_alloc_values(arena, count);
    registered_schema *made = weir_alloc(arena, sizeof *made);
    if (!values || !made) {
        return weir_out_of_memory(error);
    }
    for (size_t i = 0; i < count; i++) {
        values[i] = text_of(texts[i].text);
    }
    const av_schema *writer;
    weir_status status =
        av_parse_schema(values[count - 1], values, count - 1, arena, &writer, error);
    if (status != WEIR_OK) {
        return status;
    }
    av_warn_of_near_names(plan->table, writer);
    made->lacks_length = writer->kind == AV_BYTES;
    *compiled = made;
    return av_plan_reader(writer, plan->schema, plan->table, arena, &made->reader, error);
}

/* Makes the payload a datum like any other. False when memory is out. */
static bool add_length(weir_framed_record *framed, weir_arena *arena)
{
    char *datum = weir_alloc(arena, LONGEST_VARINT + framed->size);
    if (!datum) {
        return false;
    }
    size_t size = 0;
    uint64_t zigzag = 2 * (uint64_t)framed->size;
    for (; zigzag >= 0x80; zigzag >>= 7) {
        datum[size++] = (char)(zigzag | 0x80);
    }
    datum[size++] = (char)zigzag;
    memcpy(datum + size, framed->payload, framed->size);
    framed->payload = datum;
    framed->size += size;
    return true;
}

static weir_status decode_payload(weir_framed_record *framed, weir_rows *rows, weir_error *error)
{
    const registered_schema *schema = framed->compiled;
    if (schema->lacks_length && !add_length(framed, rows->arena)) {
        return weir_out_of_memory(error);
    }
    weir_status status =
        av_decode(schema->reader, framed->payload, framed->size, NULL, rows, error);
    if (status == WEIR_BAD_RECORD) {
        weir_registry_blame(framed, error);
    }
    return status;
}

static weir_status decode(void *instance, const char *record, size_t size, weir_rows *rows,
                          weir_error *error)
{
    confluent_codec *codec = instance;
    const weir_schema_compiler compiler = {compile, codec};
    weir_framed_record framed;
    weir_status status =
        weir_registry_read(codec->registry, &compiler, record, size, &framed, error);
    if (status == WEIR_OK) {
        status = decode_payload(&framed, rows, error);
    }
    const weir_table *table = codec->plan->table;
    const confluent_config *config = table->config;
    if (status == WEIR_BAD_RECORD && config->ignore_parse_errors) {
        table->host->skipped(table->host, error);
        return WEIR_OK;
    }
    return status;
}

static weir_status derive_schema(confluent_plan *plan, weir_error *error)
{
    const weir_table *table = plan->table;
    const confluent_config *config = table->config;
    av_dialect dialect = {config->legacy_timestamps, .is_published = true};
    weir_value text;
    if (av_derive_schema(table->row_type, dialect, table->arena, &text, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    plan->to_register.text = text.bytes;
    return av_parse_schema(text, NULL, 0, table->arena, &plan->schema, error);
}

static weir_status plan_encoding(const weir_table *table, weir_plan *plan, weir_error *error)
{
    const confluent_config *config = table->config;
    confluent_plan *made = begin_plan(table, error);
    if (!made || weir_registry_subject(table, &made->to_register.subject, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    made->to_register.text = config->schema;
    if (!config->schema && derive_schema(made, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    plan->state = made;
    return av_plan_writer(made->schema, table->row_type, table->arena, &made->writer, error);
}

static void remove_length(weir_buffer *out, size_t start)
{
    size_t end = start + 1;
    while (out->data[end - 1] & 0x80) {
        end++;
    }
    memmove(out->data + start, out->data + end, out->size - end);
    out->size -= end - start;
}

static weir_status encode(void *instance, const weir_value *row, weir_row_kind kind,
                          weir_buffer *out, weir_error *error)
{
    (void)kind;
    confluent_codec *codec = instance;
    const confluent_plan *plan = codec->plan;
    if (!codec->is_registered) {
        weir_status status =
            weir_registry_register(codec->registry, &plan->to_register, codec->header, error);
        if (status != WEIR_OK) {
            return status;
        }
        codec->is_registered = true;
    }
    weir_append(out, codec->header, sizeof codec->header);
    size_t start = out->size;
    weir_status status = av_encode(plan->writer, row, out, error);
    if (status == WEIR_OK && plan->schema->kind == AV_BYTES && !out->failed) {
        remove_length(out, start);
    }
    return status;
}

static const weir_option options[] = {
    WEIR_REGISTRY_OPTIONS,
    WEIR_OPTION(.key = "schema", .aliases = "schema-registry.schema", .type = WEIR_OPTION_STRING,
                .offset = offsetof(confluent_config, schema),
                .help = "The schema to register, as JSON, in place of the one derived from the "
                        "columns. When reading, its aliases and defaults serve older records."),
    WEIR_OPTION(.key = "timestamp_mapping.legacy", .type = WEIR_OPTION_BOOLEAN,
                .offset = offsetof(confluent_config, legacy_timestamps), .default_text = "true",
                .help = "Whether Avro's timestamp types stand for TIMESTAMP. If false, they stand "
                        "for TIMESTAMP_LTZ, and TIMESTAMP is a local-timestamp."),
    WEIR_OPTION(.key = "ignore-parse-errors", .type = WEIR_OPTION_BOOLEAN,
                .offset = offsetof(confluent_config, ignore_parse_errors), .default_text = "false",
                .help =
                    "When reading, skips a record that cannot be decoded, and counts and logs it."),
    {0},
};

static const weir_decoding_format decoding_format = {
    .struct_size = sizeof decoding_format,
    .decode = decode,
};

static const weir_encoding_format encoding_format = {
    .struct_size = sizeof encoding_format,
    .encode = encode,
};

const weir_factory av_confluent_decoding_factory = {
    .struct_size = sizeof(weir_factory),
    .identifier = "avro-confluent",
    .help = "Reads Avro datums, by their schemas in a Confluent schema registry.",
    .decoding_format = &decoding_format,
    .options = options,
    .config_size = sizeof(confluent_config),
    .derive_type = derive_type,
    .plan = plan_decoding,
    .open = open_codec,
    .close = close_codec,
};

const weir_factory av_confluent_encoding_factory = {
    .struct_size = sizeof(weir_factory),
    .identifier = "avro-confluent",
    .help = "Writes Avro datums, and their schema to a Confluent schema registry.",
    .encoding_format = &encoding_format,
    .options = options,
    .config_size = sizeof(confluent_config),
    .derive_type = derive_type,
    .plan = plan_encoding,
    .open = open_codec,
    .close = close_codec,
};
