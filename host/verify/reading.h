/* Has a source give rows, messages or bytes, and checks each. */
#ifndef HOST_VERIFY_READING_H
#define HOST_VERIFY_READING_H

#include "verify/use.h"
#include "verify/values.h"

enum { REMEMBERED_ITEMS = 6 };

typedef struct {
    use *source;
    const weir_source *calls;
    instance *opened;
    size_t limit; /* of the items in one call */
    tray tray;
    size_t split_count;
    bool has_stream;
    bool has_ended;
    size_t count;                       /* of rows, messages or bytes */
    uint64_t digests[REMEMBERED_ITEMS]; /* of the first rows or messages */
} reading;

/* NULL if it refuses the position. */
reading *reading_start(use *source, weir_value position, size_t limit);
/* Reads until it has `count` items. Fewer means that it has ended, or stays quiet. */
void reading_go_on(reading *self, size_t count);
void reading_stop(reading *self);

#endif
