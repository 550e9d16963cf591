/*
 * Sinks. Like a source, each deals in rows, messages or byte streams, and sets only that group of
 * callbacks. Every callback runs on the task thread.
 *
 * A write takes items from `*next` on, and moves `*next` past those it has taken:
 *   WEIR_OK                  all were taken
 *   WEIR_AGAIN, WEIR_RETRY   the host calls again with the same arguments
 *   WEIR_BAD_RECORD          item `*next` is refused. Only here can a row be refused: a failure
 *                            that shows later is WEIR_FATAL, and aborts the checkpoint
 * What it is given is borrowed until it returns.
 */
#ifndef WEIR_SINK_H
#define WEIR_SINK_H

#include <weir/checkpoint.h>
#include <weir/factory.h>

/* One byte stream that the host is about to write. */
typedef struct weir_output {
    size_t struct_size;

    /* Set by the host, and borrowed until `open_stream` returns. */
    const weir_value *partition; /* for each partition key: its text, or NULL */
    const char *extension;       /* the format's, or NULL */

    /* Set by the sink. */
    void *stream;
    int64_t roll_size; /* the host starts another stream once this many bytes are in; 0: never */
} weir_output;

typedef struct weir_sink {
    size_t struct_size;

    /* Rows. */

    weir_status (*write_rows)(void *sink, const weir_batch *batch, size_t *next,
                              weir_deadline deadline, weir_error *error);

    /* Messages. */

    weir_status (*write_messages)(void *sink, const weir_messages *messages, size_t *next,
                                  weir_deadline deadline, weir_error *error);

    /* Byte streams. Many may be open at once, one for each partition. A sink with tokens has all
     * of them closed before `prepare` or `abort`; `close` must free any that are left. */

    weir_status (*open_stream)(void *sink, weir_output *output, weir_deadline deadline,
                               weir_error *error);
    /* The items are bytes, and always end with a whole record. */
    weir_status (*write_stream)(void *sink, void *stream, const char *bytes, size_t size,
                                size_t *next, weir_deadline deadline, weir_error *error);
    /* The stream is gone after any answer but WEIR_AGAIN and WEIR_RETRY. */
    weir_status (*close_stream)(void *sink, void *stream, weir_deadline deadline,
                                weir_error *error);
    bool partitioned; /* it honours PARTITIONED BY */

    /* The rest is optional, and for any sink. */

    /* For rows or messages: it goes by the table's PRIMARY KEY, so a delete needs only the key's
     * columns. As a message, a delete has a NULL value. */
    bool upserts;

    /* At each checkpoint and at the end: makes all that was written durable, after which the
     * sources' positions pass it. Only a sink with `staging` appends a token: short and of
     * printable ASCII, or nothing if nothing was written. */
    weir_status (*prepare)(void *sink, weir_buffer *token, weir_deadline deadline,
                           weir_error *error);
    /* Drops what was written since the last `prepare`, or all of a transaction that is open. What
     * has a token stays: its commit may have landed. Writes may follow; a sink that cannot go on
     * answers them with a setback. */
    void (*abort)(void *sink);

    /* Two ways to deliver exactly once. The plan's `delivery` picks. */
    const weir_staging *staging;
    const weir_transaction *transaction;
} weir_sink;

#endif
