/* Has a format write random rows. */
#ifndef HOST_VERIFY_ENCODING_H
#define HOST_VERIFY_ENCODING_H

#include "verify/use.h"

typedef struct {
    const weir_value *values;
    weir_row_kind kind;
} sent_row;

typedef struct {
    sent_row *rows; /* those that it took */
    size_t row_count;
    weir_value *parcels; /* a record for each, or one stream of them all */
    size_t parcel_count;
} shipment;

/* A plan for `row_type`, told of every kind of row that it takes. */
use *plan_encoder(trial *trial, const factory *encoder, const weir_type *row_type, bool as_stream);

/* A stream is the format's container, or else its records in the host's usual framing. */
shipment encode_random_rows(use *encoder, size_t count, bool as_stream);

#endif
