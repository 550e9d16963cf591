/* What 'protobuf' and 'protobuf-confluent' share, and what the main file takes from the others. */
#ifndef PB_FORMAT_H
#define PB_FORMAT_H

#include "decode.h"
#include "lookup.h"

#include <weir/format.h>
#include <weir/private/schema_registry.h>

typedef struct {
    weir_registry_config registry; /* only for 'protobuf-confluent' */
    pb_lookup lookup;
    bool ignore_parse_errors;
    pb_absence absence;
    const char *null_string;
} pb_config;

#define PB_SHARED_OPTIONS                                                                          \
    WEIR_OPTION(.key = "schema-file", .type = WEIR_OPTION_PATH,                                    \
                .offset = offsetof(pb_config, lookup.schema_file),                                 \
                .help =                                                                            \
                    "The .proto file or descriptor set that has the message. Without it, those "   \
                    "beside the job are searched."),                                               \
        WEIR_OPTION(.key = "import-path", .type = WEIR_OPTION_PATHS,                               \
                    .offset = offsetof(pb_config, lookup.import_path),                             \
                    .help = "More folders that imports start from, separated by semicolons."),     \
        WEIR_OPTION(                                                                               \
                .key = "ignore-parse-errors", .type = WEIR_OPTION_BOOLEAN,                         \
                .offset = offsetof(pb_config, ignore_parse_errors), .default_text = "false",       \
                .help =                                                                            \
                    "When reading, skips a message that cannot be decoded, and counts and logs "   \
                    "it."),                                                                        \
        WEIR_OPTION(.key = "read-default-values", .type = WEIR_OPTION_BOOLEAN,                     \
                    .offset = offsetof(pb_config, absence.read_defaults), .default_text = "false", \
                    .help =                                                                        \
                        "When reading, gives every absent field its default value, never NULL."),  \
        WEIR_OPTION(.key = "read-unset-as-null", .type = WEIR_OPTION_BOOLEAN,                      \
                    .offset = offsetof(pb_config, absence.unset_is_null), .default_text = "false", \
                    .help = "When reading, gives NULL for an optional field, a oneof member or a " \
                            "message that is not set, even with read-default-values."),            \
        WEIR_OPTION(.key = "write-null-string-literal", .type = WEIR_OPTION_STRING,                \
                    .offset = offsetof(pb_config, null_string), .default_text = "",                \
                    .help = "What is written for a NULL string in an ARRAY or MAP.")

/* [control thread] These two use the message that the table's options name. */
weir_status pb_derive_columns(const weir_table *table, const weir_type **row_type,
                              weir_error *error);
weir_status pb_bind_table(const weir_table *table, pb_direction direction,
                          const pb_binding **binding, weir_error *error);

/* For `weir schema`, of a .proto file or a descriptor set. */
weir_status pb_describe(weir_sample *sample, weir_error *error);

extern const weir_factory pb_confluent_decoding_factory;
extern const weir_factory pb_confluent_encoding_factory;

#endif
