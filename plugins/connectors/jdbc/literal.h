/* Values as the text that PostgreSQL reads. The server converts it to the column's own type. */
#ifndef JDBC_LITERAL_H
#define JDBC_LITERAL_H

#include <weir/plugin.h>
#include <weir/util/zone.h>

bool literal_supports(const weir_type *type);

/* For a value that is not NULL. Timestamps are given in `zone`, with its offset. */
void literal_append(weir_buffer *out, const weir_type *type, weir_value value,
                    const weir_zone *zone);

#endif
