/*
 * Formats turn records into rows and back. The host joins any format to any connector, and adds
 * framing, decompression and the handling of bad records.
 */
#ifndef WEIR_FORMAT_H
#define WEIR_FORMAT_H

#include <weir/container.h>
#include <weir/factory.h>

typedef struct weir_decoding_format {
    size_t struct_size;

    /* Its streams are framed by newlines unless told otherwise, and reach it without a byte order
     * mark. Other formats' streams are framed by varints. */
    bool is_text;

    /* [task thread] Adds the rows of one record: usually one, maybe none or several. Values may
     * point into `record`. It may hold any bytes at all, and no byte outside it may be read.
     * NULL if there is only the container. */
    weir_status (*decode)(void *decoder, const char *record, size_t size, weir_rows *rows,
                          weir_error *error);

    /* The rest is optional. */
    const weir_container_reader *container;

    /* [control thread] For "weir schema". Works out a table from a file, or answers WEIR_END for
     * one that is not of this format. What the user should know of its guesses goes to the log. */
    weir_status (*describe)(weir_sample *sample, weir_error *error);
    const char *extensions; /* of the files that it describes, split at ';': "avro;avsc" */
} weir_decoding_format;

typedef struct weir_encoding_format {
    size_t struct_size;
    bool is_text; /* as for decoding; the host adds the newline */

    /* [task thread] Appends one record to `out`; on failure the host takes back what it added.
     * `row` is borrowed until return. NULL if there is only the container. */
    weir_status (*encode)(void *encoder, const weir_value *row, weir_row_kind kind,
                          weir_buffer *out, weir_error *error);

    /* The rest is optional. */
    const weir_container_writer *container;
    const char *extension; /* for file names, without the dot */
} weir_encoding_format;

#endif
