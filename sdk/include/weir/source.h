/*
 * Sources. Each deals in one of three things, and sets only that group of callbacks:
 *
 *   rows           the host adds nothing
 *   messages       the host adds key and value formats
 *   byte streams   the host adds a format, with framing or its container, and decompression
 *
 * Every callback runs on the task thread. One that takes a deadline answers WEIR_AGAIN when that
 * passes with nothing to give, and WEIR_RETRY during an outage.
 */
#ifndef WEIR_SOURCE_H
#define WEIR_SOURCE_H

#include <weir/checkpoint.h>
#include <weir/factory.h>

/* One byte stream: a file, a connection. What it points at is valid until the next `next_stream`.
 */
typedef struct weir_stream {
    size_t struct_size;
    const char *name;            /* for messages to people; ".gz" at its end means gzip */
    int64_t size;                /* -1, as the host sets it, where unknown */
    const weir_value *partition; /* for each partition key: its text, or NULL */
    const weir_value *metadata;  /* the table's `metadata_count` values */
    /* For a stored stream, with a size: the same at each start, such as a path below the table's.
     * By it the host passes over what a checkpoint covers. */
    const char *id;
} weir_stream;

/* How far a task is behind its input. The host sets each count to WEIR_UNSET first. What all tasks
 * share, such as files that none has taken, is counted by task 0 alone. */
typedef struct weir_backlog {
    size_t struct_size;
    int64_t records_left;
    int64_t bytes_left; /* for a source that cannot count records, with the next */
    int64_t bytes_read;
    bool is_bounded; /* nothing is added to it, so it shows how much of the job is done */
} weir_backlog;

typedef struct weir_source {
    size_t struct_size;

    /* Rows. */

    /* Adds up to `limit` rows, and at least one for WEIR_OK. They also count with WEIR_AGAIN and
     * WEIR_END, and are dropped with a failure. WEIR_BAD_RECORD stands for one record, so give the
     * rows before it in a call of their own. */
    weir_status (*read_rows)(void *source, weir_rows *rows, size_t limit, weir_deadline deadline,
                             weir_error *error);

    /* Messages. */

    /* Gives messages or sets `assignment->change`, never both, and answers WEIR_OK. It waits only
     * for the first message. It sets the key, value, split and offset of each, and the bytes of all
     * stay valid until `advance`. */
    weir_status (*poll)(void *source, weir_messages *messages, weir_assignment *assignment,
                        weir_deadline deadline, weir_error *error);
    /* Follows each poll that gave messages. The first `count` have reached the sinks, and the
     * position moves past them. Fewer than all means that the job is stopping. */
    void (*advance)(void *source, size_t count);
    /* Keyed by the table's PRIMARY KEY: a value is an update, and a NULL value a delete. */
    bool upserts;
    /* Optional. The headers of a message of the last poll, for sys.errors: a MAP<STRING, BYTES>. */
    weir_status (*headers)(void *source, size_t index, weir_arena *arena, weir_value *headers,
                           weir_error *error);

    /* Byte streams. */

    /* Moves to the task's next stream, or answers WEIR_END. The one before has reached the sinks.
     */
    weir_status (*next_stream)(void *source, weir_stream *stream, weir_deadline deadline,
                               weir_error *error);
    /* Gives at least one byte, or WEIR_END at the end of this stream. */
    weir_status (*read)(void *source, char *into, size_t capacity, size_t *size,
                        weir_deadline deadline, weir_error *error);
    /*
     * Optional, for stored streams. Reads exactly `size` bytes, and does not move `read`.
     * Setting it also lets a format take a table's columns from its first stream. For that,
     * planning and "weir check" plan the source with no columns, and open and read it on the
     * control thread; there an outage is an error.
     */
    weir_status (*read_at)(void *source, int64_t offset, char *into, size_t size,
                           weir_deadline deadline, weir_error *error);
    bool partitioned; /* it honours PARTITIONED BY */

    /* The rest is optional, and for any source. */

    /* For messages or rows: appends the position as of the last `advance` or `read_rows`, for the
     * host to store and hand to a later `open` with as many tasks. If a job stops amid the rows of
     * one call, it keeps the position before that call and passes over as many rows as it had
     * delivered. So from one position, rows must come in one order, whatever the `limit`. */
    void (*save)(void *source, weir_buffer *position);
    /* In its place, for a source that stores its own position. */
    const weir_position_store *position_store;

    /* For status and metrics. Called a few times a second, also where `keep_alive` is, so it
     * answers from what it knows and does not wait. */
    void (*measure_backlog)(void *source, weir_backlog *backlog);
    /* Called now and then while a sink or format holds the task up, so that the source can keep
     * its place in a group. It gives no messages and leaves those given valid. */
    void (*keep_alive)(void *source);
    /* For watermarks: the last moment at which a split is known to have held nothing more, or
     * WEIR_UNSET. It is idle only as of then. A source without splits is asked about split 0. */
    weir_deadline (*caught_up_at)(void *source, size_t split);
} weir_source;

#endif
