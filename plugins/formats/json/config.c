#include "config.h"

#include <weir/private/cpu.h>

json_writer json_make_writer(const json_config *config)
{
    const char *literal = config->map_null_key_literal;
    return (json_writer){
        .use_avx2 = weir_use_avx2(),
        .timestamp_separator = config->timestamp_standard == TIMESTAMPS_ISO_8601 ? 'T' : ' ',
        .decimal_style =
            config->decimal_as_plain_number ? WEIR_DECIMAL_PLAIN : WEIR_DECIMAL_STRIPPED,
        .omits_null_fields = config->ignore_null_fields,
        .null_keys = (json_null_keys)config->map_null_key_mode,
        .null_key_literal = weir_bytes(literal, literal ? strlen(literal) : 0),
    };
}
