/*
 * What all five kinds of factory share: options, and a life in two phases.
 *
 *   control thread   plan ─────────────────────────────────────── release
 *   each task                open ── the kind's own calls ── close
 *
 * `plan` does the checking and the schema work, once. It gets files from the host, and touches no
 * network and no data, since `weir check` stops after it. Its result is shared by all tasks, so it
 * must not change afterwards. `open` makes what one task needs, and all calls on that instance
 * come from the task's one thread.
 */
#ifndef WEIR_FACTORY_H
#define WEIR_FACTORY_H

#include <weir/batch.h>
#include <weir/host.h>
#include <weir/option.h>
#include <weir/sample.h>
#include <weir/type.h>

/* What a source should do about its position. */
typedef enum weir_resume {
    WEIR_RESUME_IF_ASKED, /* a job run by hand: keep a position only if the options ask for one */
    WEIR_RESUME_ALWAYS,   /* a job of a config directory */
    WEIR_RESUME_NEVER,    /* a bare SELECT: join nothing and commit nothing */
} weir_resume;

/* What a connector or format is to serve. It lasts, with all it points at, as long as the job. */
typedef struct weir_table {
    size_t struct_size;
    const weir_host *host;
    weir_arena *arena; /* [control thread] for the plan; freed after `release` */
    const char *job_name;
    const char *job_folder; /* absolute */
    const char *name;
    const void *config; /* the factory's config struct, filled from its option table */

    /* A connector gets the table's physical columns; a format, those that are in its bytes. */
    const weir_type *row_type;
    const weir_usage *used; /* of `row_type`; everything, when writing */
    unsigned row_kinds;     /* when writing: the kinds of row that will come */

    /* The metadata to read or write, in order: indexes into the factory's `metadata`. */
    const size_t *metadata;
    size_t metadata_count;

    /* Refuse input past these as a bad record, and name the setting in the hint. */
    size_t max_record_size; /* 'weir.max-record-size' */
    size_t max_depth;       /* 'weir.max-data-depth' */

    /* For formats. */
    bool is_key;           /* it serves a message's key */
    bool in_container;     /* it is used through its container, not record by record */
    const char *channel;   /* the connector's `channel`, or NULL */
    weir_value head;       /* see `derive_type`: the start of the table's first file, or NULL */
    const weir_file *file; /* during `derive_type`: the file that `head` is from, or NULL */

    /* For connectors. The keys are indexes into `row_type`. */
    const size_t *primary_key;
    size_t primary_key_count;
    const size_t *partition_keys;
    size_t partition_key_count;
    bool has_key_format;
    weir_resume resume;             /* sources */
    int64_t checkpoint_interval_ms; /* WEIR_UNSET unless the job sets it; see weir_task too */
    /* Sinks: the zone in which the watermark shows the rows' own wall-clock time. It is "UTC" for
     * a TIMESTAMP, the job's for a TIMESTAMP_LTZ, and NULL without a watermark. */
    const char *watermark_zone;
} weir_table;

/* How a sink takes part in checkpoints; see checkpoint.h. */
typedef enum weir_delivery {
    WEIR_DELIVERY_FLUSH,       /* `prepare` waits until all is written: at least once */
    WEIR_DELIVERY_TOKENS,      /* through its weir_staging */
    WEIR_DELIVERY_TRANSACTION, /* through its weir_transaction, since exactly once was asked for */
} weir_delivery;

/* What `plan` answers. Each member starts as zero unless it names a default, and a simple plugin
 * sets one or two. */
typedef struct weir_plan {
    size_t struct_size;
    void *state; /* for `open` and `release`. Default: the weir_table */
    /* The kinds of row that it makes or takes. Default: WEIR_INSERT. For a connector of messages
     * or streams, the format answers this. */
    unsigned row_kinds;

    /* For text formats: this table's records are not UTF-8 text after all. They are still framed by
     * newlines, but no byte order mark or carriage return is taken out of them. */
    bool keeps_bytes;
    /* For formats of one column: a NULL in it is a message's NULL key or value, and the reverse.
     * The host sees to both without a call. */
    bool passes_null;

    /* For connectors: the one name that its data goes by, such as a topic. */
    const char *channel;

    /* For sources. */
    bool single_task;     /* its input cannot be shared out */
    bool can_replay;      /* what it gave can be read again, so a restart loses nothing */
    bool stores_position; /* it is the job's checkpoint store, through its weir_position_store */

    /* For sinks. */
    weir_delivery delivery;
    bool is_unconfirmed;     /* `prepare` cannot tell whether what was written has arrived */
    bool prints;             /* to standard output or error, so no progress line is drawn */
    bool commits_partitions; /* the host is to call its staging's `commit_partitions` */
    bool needs_watermark;    /* and to work out the watermark for it */
    /* A checkpoint comes early once rows have waited this long for one, or no row has come for this
     * long. 0 is never. */
    int64_t longest_wait_ms;
    int64_t longest_pause_ms;
} weir_plan;

/* The task that an instance belongs to. It lasts until `close`. */
typedef struct weir_task {
    size_t struct_size;
    const weir_host *host;
    uint32_t index; /* among the tasks of its source, from 0 */
    uint32_t count;
    /* One slot for each task and library, at first NULL, where its instances can share a client or
     * a transaction. The source is opened first and closed last. A function's instance has a slot
     * to itself. */
    void **shared;
    /* For a source: what `save` gave at the last checkpoint, as bytes, or NULL. */
    weir_value position;
    /* Where the host keeps the source's position: a name for that store and source, of letters,
     * digits and '-', that no other process has. It is the same after a restart. Else NULL. */
    const char *store;
    int64_t checkpoint_interval_ms;
} weir_task;

typedef struct weir_factory {
    size_t struct_size;
    const char *identifier; /* as in the manifest */
    const char *help;       /* whole sentences */

    /* Exactly one of these is set, and gives the factory's kind. */
    const struct weir_source *source;
    const struct weir_sink *sink;
    const struct weir_decoding_format *decoding_format;
    const struct weir_encoding_format *encoding_format;
    const struct weir_function *function;

    /* Everything from here on is optional. */
    const weir_option *options;
    size_t config_size;
    const weir_metadata *metadata;

    /* [control thread] Gives the ROW type of a table that lists no columns, or WEIR_END if it has
     * nothing to take one from. Of `table`, only the members up to `config`, `in_container`,
     * `head`, `file` and the limits are set. A format that needs `head` or `file` answers
     * WEIR_AGAIN, and is asked again. */
    weir_status (*derive_type)(const weir_table *table, const weir_type **row_type,
                               weir_error *error);

    /* [control thread] On failure it keeps nothing, and names the option or column at fault, so
     * that the host can point at it. Functions have `bind` in its place. */
    weir_status (*plan)(const weir_table *table, weir_plan *plan, weir_error *error);

    /* [control thread] Once for each plan, after every `close`. Only for what is not in the arena.
     */
    void (*release)(void *state);

    /* [task thread] Does not wait for the network: connect in the calls that have a deadline. On
     * failure it keeps nothing. Without it, every task's instance is the plan's `state`. */
    weir_status (*open)(const void *state, const weir_task *task, void **instance,
                        weir_error *error);

    /* [task thread] Once for each successful `open`, whatever happened in between. */
    void (*close)(void *instance);
} weir_factory;

#endif
