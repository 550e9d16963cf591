/* Rows and messages on their way between the host and a plugin. */
#ifndef WEIR_BATCH_H
#define WEIR_BATCH_H

#include <weir/memory.h>

/* Single bits, so that a set of kinds (a changelog mode) is their sum. */
typedef enum weir_row_kind {
    WEIR_INSERT = 1,        /* +I */
    WEIR_UPDATE_BEFORE = 2, /* -U */
    WEIR_UPDATE_AFTER = 4,  /* +U */
    WEIR_DELETE = 8,        /* -D */
} weir_row_kind;

enum { WEIR_ALL_ROW_KINDS = 15 };

/* "+I", "-U", "+U" or "-D". */
static inline const char *weir_row_kind_text(weir_row_kind kind)
{
    if (kind == WEIR_INSERT) {
        return "+I";
    }
    if (kind == WEIR_DELETE) {
        return "-D";
    }
    return kind == WEIR_UPDATE_BEFORE ? "-U" : "+U";
}

/*
 * Where a plugin puts the rows that it makes. What their values point at must last until the host
 * is done with the batch: the input, the plan or `arena`, which is then reset whole.
 * If the callback ends in anything but WEIR_OK, the host drops the rows of that call.
 */
typedef struct weir_rows {
    size_t struct_size;
    weir_arena *arena;
    /* A new row of NULLs: the columns, then the metadata asked for. NULL when memory is out. */
    weir_value *(*add)(struct weir_rows *rows, weir_row_kind kind);
} weir_rows;

/* Rows for a plugin to read, borrowed until it returns. */
typedef struct weir_batch {
    size_t struct_size;
    size_t count;
    const weir_value *const *rows; /* each: the columns, then the metadata asked for */
    const uint8_t *kinds;          /* of weir_row_kind */
} weir_batch;

/* Messages, in arrays that the host owns. A source fills them and a sink reads them. */
typedef struct weir_messages {
    size_t struct_size;
    size_t count;
    size_t capacity;
    weir_value *keys;     /* bytes, or NULL */
    weir_value *values;   /* bytes, or NULL for a tombstone */
    weir_value *metadata; /* for each message in turn, the table's `metadata_count` values */
    /* The rest is for sources only. */
    uint32_t *splits;  /* an index into the assignment; 0 from a source that announces none */
    int64_t *offsets;  /* the message's place in its split, to name it by */
    weir_arena *arena; /* for metadata; lasts as long as the messages */
} weir_messages;

#endif
