/* For a format whose streams are more than framed records. Most formats need nothing here. */
#ifndef WEIR_CONTAINER_H
#define WEIR_CONTAINER_H

#include <weir/batch.h>
#include <weir/error.h>

/* A window on a byte stream, as a container reader sees it. */
typedef struct weir_input {
    size_t struct_size;

    /* Set by the host. The bytes stay put for as long as the rows made from them. */
    const char *data; /* starts at the first byte not yet consumed */
    size_t size;
    bool at_end;        /* no bytes follow the window */
    int64_t total_size; /* of the stream, or -1 */
    /* Reads exactly `size` bytes at `offset`. NULL unless the stream can. It waits out an outage.
     */
    weir_status (*read_at)(struct weir_input *input, int64_t offset, char *into, size_t size,
                           weir_error *error);

    /* Set by the reader; the host clears them before each step. */
    size_t consumed;
    weir_value record; /* the record's own bytes, to name and keep a bad one; NULL if it has none */
    bool ends_batch;   /* the next step will reuse memory that the rows so far point into */
    /* With WEIR_BAD_RECORD and no `record`: just one row is lost. Otherwise such a step stops even
     * a job that reads sys.errors, as what it lost cannot be kept. */
    bool is_one_row;
} weir_input;

/*
 * For a format that finds its own records in a byte stream: Avro files, Parquet, CSV with quoted
 * line ends, JSON over several lines. It is used unless the table sets 'framing'.
 * All calls are on the task thread, for one stream at a time.
 */
typedef struct weir_container_reader {
    size_t struct_size;

    /* Optional. A stream starts. `position` is NULL, or what `save` gave for this stream: the
     * window still starts at byte 0, and the steps are to pass over what came before. */
    weir_status (*begin)(void *decoder, weir_value position, weir_error *error);

    /*
     * Takes one record, or a header, or nothing but white space, and adds its rows.
     *   WEIR_OK          `consumed` bytes are done with
     *   WEIR_AGAIN       after `consumed` bytes, the window ends inside a record; not if `at_end`
     *   WEIR_END         the stream holds no more
     *   WEIR_BAD_RECORD  reading may go on after `consumed` bytes
     */
    weir_status (*step)(void *decoder, weir_input *input, weir_rows *rows, weir_error *error);

    /* Optional. Appends the position after the last step. Without it, resuming means reading the
     * stream again and dropping the records already delivered. */
    void (*save)(void *decoder, weir_buffer *position);
} weir_container_reader;

/*
 * Its counterpart for writing. An encoder may have many streams open.
 * All calls are on the task thread, and append to `out`, which the host empties between calls.
 */
typedef struct weir_container_writer {
    size_t struct_size;
    weir_status (*begin)(void *encoder, void **stream, weir_buffer *out, weir_error *error);
    /* `row` is borrowed until return. After WEIR_BAD_RECORD the stream is as it was before. */
    weir_status (*write)(void *stream, const weir_value *row, weir_row_kind kind, weir_buffer *out,
                         weir_error *error);
    /* About how many bytes the rows that it holds back will add, by which the host rolls files. */
    size_t (*buffered)(const void *stream);
    weir_status (*finish)(void *stream, weir_buffer *out, weir_error *error);
    /* Frees the stream, finished or not. */
    void (*end)(void *stream);

    /* Optional. All the memory that the stream has allocated; without it, `buffered` counts. The
     * host bounds the sum over its streams, of which there may be thousands. Both are called after
     * each row. */
    size_t (*memory)(const void *stream);
    /* Optional. Appends the rows that it holds back, and frees their memory. Without it, the host
     * finishes the stream to make room. */
    weir_status (*flush)(void *stream, weir_buffer *out, weir_error *error);
} weir_container_writer;

#endif
