/* Has a format read records or streams, in fenced memory, and checks the rows that it makes. */
#ifndef HOST_VERIFY_DECODING_H
#define HOST_VERIFY_DECODING_H

#include "verify/loan.h"
#include "verify/use.h"
#include "verify/values.h"

typedef void row_taker(void *context, const weir_value *row, weir_row_kind kind);

typedef struct {
    use *use;
    instance *opened;
    tray tray;
    loan input; /* that the tray's rows may point into */
    row_taker *take;
    void *context;
} decoding;

use *start_decoder(trial *trial, const factory *decoder, const weir_type *row_type, bool as_stream);

decoding *decoding_open(use *decoder, row_taker *take, void *context);
void decoding_close(decoding *self);

/* A record, or a whole stream where the use is `in_container`. Gives WEIR_OK, or the failure that
 * is in the use's error. As in a batch, a record's rows are only looked at later. */
weir_status decoding_read(decoding *self, weir_value parcel);
/* Reads a stream with a stop after `steps` and a new start from the position that it saved. */
weir_status decoding_read_in_two(decoding *self, weir_value stream, size_t steps);

/* Ends the batch: checks its rows, gives each to `take`, and takes back the input. */
void decoding_settle(decoding *self);

#endif
