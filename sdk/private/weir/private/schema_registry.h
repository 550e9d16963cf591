/*
 * A client of Confluent's schema registry, and the header that names a record's schema.
 *
 * A plugin that calls it links jansson. libcurl is loaded by weir_registry_plan(), so that it adds
 * nothing to the start of other jobs. The calls that use the network return within a tenth of a
 * second, with WEIR_AGAIN if need be, and go on when they are made again. An outage is WEIR_RETRY.
 */
#ifndef WEIR_PRIVATE_SCHEMA_REGISTRY_H
#define WEIR_PRIVATE_SCHEMA_REGISTRY_H

#include <weir/factory.h>

WEIR_BEGIN_DECLS

/* The first member of the config struct of a factory that has WEIR_REGISTRY_OPTIONS. */
typedef struct weir_registry_config {
    const char *url;
    const char *subject;
    bool auto_register;
    int basic_source;
    const char *user_info;
    int bearer_source;
    const char *token;
    const char *truststore;
    const char *truststore_password;
    const char *keystore;
    const char *keystore_password;
    int64_t timeout_ms;
    const char *properties;
} weir_registry_config;

#define WEIR_REGISTRY_OPTION(member, ...)                                                          \
    WEIR_OPTION(.offset = offsetof(weir_registry_config, member), __VA_ARGS__)

/* Rows for a table of options. The URL is secret because it may hold a password. */
#define WEIR_REGISTRY_OPTIONS                                                                      \
    WEIR_REGISTRY_OPTION(                                                                          \
        url, .key = "url", .aliases = "schema-registry.url", .type = WEIR_OPTION_STRING,           \
        .required = true, .secret = true,                                                          \
        .help =                                                                                    \
            "The registry's http or https URL. Several, separated by commas, are tried in turn."), \
        WEIR_REGISTRY_OPTION(subject, .key = "subject", .aliases = "schema-registry.subject",      \
                             .type = WEIR_OPTION_STRING,                                           \
                             .help = "When writing, the subject of the schema. For one Kafka "     \
                                     "topic it defaults to TOPIC-value or TOPIC-key."),            \
        WEIR_REGISTRY_OPTION(auto_register, .key = "auto.register.schemas",                        \
                             .aliases = "properties.auto.register.schemas",                        \
                             .type = WEIR_OPTION_BOOLEAN, .default_text = "true",                  \
                             .help = "When writing, registers the schema. If false, the subject "  \
                                     "must have it already."),                                     \
        WEIR_REGISTRY_OPTION(basic_source, .key = "basic-auth.credentials-source",                 \
                             .aliases = "properties.basic.auth.credentials.source",                \
                             .type = WEIR_OPTION_CHOICE, .choices = "USER_INFO;URL",               \
                             .help = "Where the user and password are. Without it, they are "      \
                                     "taken from where they are given."),                          \
        WEIR_REGISTRY_OPTION(user_info, .key = "basic-auth.user-info",                             \
                             .aliases = "properties.basic.auth.user.info",                         \
                             .type = WEIR_OPTION_STRING, .secret = true,                           \
                             .help = "The user and password, with a colon between them."),         \
        WEIR_REGISTRY_OPTION(bearer_source, .key = "bearer-auth.credentials-source",               \
                             .aliases = "properties.bearer.auth.credentials.source",               \
                             .type = WEIR_OPTION_CHOICE, .choices = "STATIC_TOKEN",                \
                             .help = "Where the bearer token comes from."),                        \
        WEIR_REGISTRY_OPTION(                                                                      \
            token, .key = "bearer-auth.token", .aliases = "properties.bearer.auth.token",          \
            .type = WEIR_OPTION_STRING, .secret = true, .help = "The bearer token."),              \
        WEIR_REGISTRY_OPTION(                                                                      \
            truststore, .key = "ssl.truststore.location",                                          \
            .aliases = "properties.schema.registry.ssl.truststore.location",                       \
            .type = WEIR_OPTION_PATH,                                                              \
            .help = "A PEM file of the certificates to trust, in place of the system's."),         \
        WEIR_REGISTRY_OPTION(truststore_password, .key = "ssl.truststore.password",                \
                             .aliases = "properties.schema.registry.ssl.truststore.password",      \
                             .type = WEIR_OPTION_STRING, .secret = true,                           \
                             .help =                                                               \
                                 "Has no effect, since a PEM file of certificates needs none."),   \
        WEIR_REGISTRY_OPTION(keystore, .key = "ssl.keystore.location",                             \
                             .aliases = "properties.schema.registry.ssl.keystore.location",        \
                             .type = WEIR_OPTION_PATH,                                             \
                             .help =                                                               \
                                 "A PKCS #12 or PEM file with the client's certificate and key."), \
        WEIR_REGISTRY_OPTION(keystore_password, .key = "ssl.keystore.password",                    \
                             .aliases = "properties.schema.registry.ssl.keystore.password",        \
                             .type = WEIR_OPTION_STRING, .secret = true,                           \
                             .help = "The password of the key store."),                            \
        WEIR_REGISTRY_OPTION(timeout_ms, .key = "request-timeout",                                 \
                             .aliases = "properties.http.read.timeout.ms",                         \
                             .type = WEIR_OPTION_DURATION, .default_text = "30 s",                 \
                             .help = "How long a request may take before it is made again."),      \
        WEIR_REGISTRY_OPTION(properties, .key = "properties", .type = WEIR_OPTION_STRING,          \
                             .secret = true,                                                       \
                             .help = "Refused: give each setting as an option of its own.")

typedef enum weir_schema_type { WEIR_SCHEMA_AVRO, WEIR_SCHEMA_PROTOBUF } weir_schema_type;

/* The checked options, which all tasks share. */
typedef struct weir_registry_settings weir_registry_settings;

/* [control thread] Checks the table's weir_registry_config, without using the network. */
weir_status weir_registry_plan(const weir_table *table, weir_schema_type type,
                               const weir_registry_settings **settings, weir_error *error);

/* [control thread] The subject that a table writes under. */
weir_status weir_registry_subject(const weir_table *table, const char **subject, weir_error *error);

/* One task's connection, and the schemas that it has met. */
typedef struct weir_registry weir_registry;

/* NULL when memory is out. It connects when it is first asked something. */
weir_registry *weir_registry_open(const weir_registry_settings *settings);
void weir_registry_close(weir_registry *registry); /* takes NULL too */

typedef struct weir_schema_text {
    const char *name; /* that another refers to it by; NULL for the record's own schema */
    const char *text; /* Avro: JSON. Protobuf: a FileDescriptorProto in base64 */
} weir_schema_text;

/* What a format makes of a schema, once for each id. */
typedef struct weir_schema_compiler {
    /* Each of `texts` follows those that it refers to, so the record's own is last. They are
     * borrowed until return. WEIR_BAD_RECORD is remembered, for all records of that id. */
    weir_status (*compile)(void *context, const weir_schema_text *texts, size_t count,
                           weir_arena *arena, void **compiled, weir_error *error);
    void *context;
} weir_schema_compiler;

/* A record, taken apart. */
typedef struct weir_framed_record {
    void *compiled;          /* it lasts until weir_registry_close() */
    const char *schema_name; /* for messages: "schema 42" */
    const char *payload;
    size_t size;
} weir_framed_record;

/* Reads a record's header and finds its schema. No header, or an unknown id, is a bad record. */
weir_status weir_registry_read(weir_registry *registry, const weir_schema_compiler *compiler,
                               const char *record, size_t size, weir_framed_record *framed,
                               weir_error *error);

/* Adds the schema's name to the message of an error in the payload. */
void weir_registry_blame(const weir_framed_record *framed, weir_error *error);

typedef struct weir_schema_reference {
    const char *name;
    const char *subject;
    int32_t version;
} weir_schema_reference;

typedef struct weir_new_schema {
    const char *subject;
    const char *text;
    const weir_schema_reference *references;
    size_t reference_count;
} weir_new_schema;

enum { WEIR_REGISTRY_HEADER_SIZE = 5 };

/* Registers the schema, or only looks it up if the options say so, and gives its records' header.
 */
weir_status weir_registry_register(weir_registry *registry, const weir_new_schema *schema,
                                   char header[WEIR_REGISTRY_HEADER_SIZE], weir_error *error);

/* The same for a schema that another refers to, which knows it by its version. */
weir_status weir_registry_register_reference(weir_registry *registry, const weir_new_schema *schema,
                                             int32_t *version, weir_error *error);

WEIR_END_DECLS

#endif
