/* An object or array as the text that Flink gives for it in a STRING column. */
#ifndef JSON_COMPACT_H
#define JSON_COMPACT_H

#include <weir/private/json.h>

/* Room to work in, kept from record to record. */
typedef struct json_compactor {
    weir_buffer text;
    weir_buffer members; /* of the objects still open */
    size_t keys_left;    /* set by the caller; the rewriting fails when it takes the last */
} json_compactor;

/*
 * Rewrites `*value`, which the scanner has passed already, into `arena`: without white space,
 * needless escapes or repeated keys. False when memory or `keys_left` is out.
 */
bool json_compact(json_compactor *compactor, weir_json_scanner *scanner, weir_arena *arena,
                  weir_value *value);

#endif
