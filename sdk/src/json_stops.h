/* The test for the end of plain text, on eight bytes at once. */
#ifndef WEIR_SDK_JSON_STOPS_H
#define WEIR_SDK_JSON_STOPS_H

#include <weir/private/json.h>

/* The top bit of each byte that ends plain text. With top bits set aside, no sum carries over. */
static inline uint64_t json_stops_in_word(uint64_t word, weir_json_ceiling ceiling)
{
    uint64_t low = word & weir_json_in_each_byte(0x7f);
    uint64_t not_quote = (low ^ weir_json_in_each_byte('"')) + weir_json_in_each_byte(0x7f);
    uint64_t not_backslash = (low ^ weir_json_in_each_byte('\\')) + weir_json_in_each_byte(0x7f);
    uint64_t not_control = low + weir_json_in_each_byte(0x80 - ' ');
    uint64_t too_high = word & (low + weir_json_in_each_byte(0x100 - ceiling));
    uint64_t stops = ~(word | (not_quote & not_backslash & not_control)) | too_high;
    return stops & weir_json_in_each_byte(0x80);
}

#endif
