/* What a format is shown of a file, to work out a table's columns from it. */
#ifndef WEIR_SAMPLE_H
#define WEIR_SAMPLE_H

#include <weir/host.h>
#include <weir/type.h>

/* A stored file, for a format that has its schema elsewhere than at the start. */
typedef struct weir_file {
    size_t struct_size;
    int64_t size;
    /* Reads exactly `size` bytes at `offset`, as they are stored. */
    weir_status (*read_at)(const struct weir_file *file, int64_t offset, char *into, size_t size,
                           weir_error *error);
} weir_file;

/* A file that `weir schema` is to make a CREATE TABLE for: a schema, or a sample of the data. */
typedef struct weir_sample {
    size_t struct_size;

    /* Set by the host. */
    const weir_host *host;
    weir_arena *arena; /* for the answer */
    const char *path;  /* absolute */
    const char *data;  /* its start, as a stream of it would reach the format */
    size_t size;
    bool is_whole;    /* otherwise the last record may be cut */
    bool is_named;    /* the user or the file's extension names this format: no need to guess */
    const char *part; /* which of several things in it to take, such as a message; or NULL */
    const weir_file *file; /* the whole of it, during the call; NULL for a pipe */
    size_t max_depth;

    /* Set by the format. */
    const weir_type *row_type;
    /* The options that the table needs, without the format's prefix: key, value, ..., NULL. */
    const char *const *options;
    const char *table_name; /* optional */
    bool is_schema;         /* the file describes records, and holds none */
} weir_sample;

#endif
