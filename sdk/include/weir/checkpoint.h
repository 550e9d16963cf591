/*
 * For connectors that do more than at least once. Most need nothing here.
 *
 * A checkpoint has three steps: every sink prepares, the store commits the sources' positions with
 * the sinks' tokens, and the sinks publish. Recovery publishes the last commit's tokens again.
 * The store is a file of the host's, unless the source is one. Every callback runs on the task
 * thread, and gets the source's or sink's instance.
 */
#ifndef WEIR_CHECKPOINT_H
#define WEIR_CHECKPOINT_H

#include <weir/error.h>
#include <weir/memory.h>

typedef enum weir_assignment_change {
    WEIR_UNCHANGED,
    /* The task now reads the splits listed. Before it polls again, the host publishes what their
     * notes name and takes a checkpoint, so that a starting position is stored before it is used.
     */
    WEIR_ASSIGNED,
    /* The splits are about to go. The host takes a checkpoint; the next poll lets go of them. */
    WEIR_REVOKING,
    /* The splits have gone. The host aborts what it has not committed. */
    WEIR_LOST,
} weir_assignment_change;

/* News about a task's splits (Kafka's partitions). The arrays are the source's, and are valid until
 * it reports another change. */
typedef struct weir_assignment {
    size_t struct_size;
    weir_assignment_change change;
    size_t count;             /* WEIR_ASSIGNED: all of the task's splits, not just new ones */
    const char *const *names; /* for messages to people: "topic \"orders\" partition 3" */
    const char *const *notes; /* each split's note from its last commit, or NULL for none */
    /* Tells this store of positions from any other: whoever reads a split of the same name under
     * it takes this task's place. Only then does the host clean up after earlier readers. */
    const char *store;
} weir_assignment;

/* What a checkpoint store records, atomically, together with its own position. */
typedef struct weir_commit {
    size_t struct_size;
    /* For each split, the host's note: sinks' tokens and a watermark, as printable ASCII. */
    const char *const *notes;
    size_t count;
} weir_commit;

/* For a source whose plan has `stores_position`, as Kafka has its consumer groups. */
typedef struct weir_position_store {
    size_t struct_size;

    /* Stores the position and the note of each split where either has changed, and all of them the
     * first time after WEIR_ASSIGNED. WEIR_END means that the splits were lost before it could. */
    weir_status (*commit)(void *source, const weir_commit *commit, weir_deadline deadline,
                          weir_error *error);
    /* Optional, for "weir reset": forgets every position and note. The source is never polled then,
     * but `read_notes` may come first. It fails while the job runs anywhere. */
    weir_status (*reset)(void *source, weir_deadline deadline, weir_error *error);
    /* Optional. Lists every split of the table, whichever task or process reads it, with its note.
     * The arrays are valid until the next call. After WEIR_AGAIN and WEIR_RETRY the host goes on
     * polling, and calls again in between. */
    weir_status (*read_notes)(void *source, weir_assignment *all, weir_deadline deadline,
                              weir_error *error);
} weir_position_store;

typedef enum weir_phase {
    WEIR_STARTING, /* nothing is read yet: the time to check what the commits will need */
    WEIR_RUNNING,
    WEIR_ENDED, /* all input of all tasks is published */
} weir_phase;

/* How far a sink's input has come. */
typedef struct weir_progress {
    size_t struct_size;
    weir_phase phase;
    /* Every task of every process has published its rows up to this time, in ms since 1970; a
     * TIMESTAMP counts as UTC. WEIR_UNSET where that is not known. It may go back. */
    int64_t watermark;
} weir_progress;

/* For a sink of WEIR_DELIVERY_TOKENS, which also needs its `prepare` and `abort`. It keeps what it
 * writes invisible, and `prepare` gives a token that finds it again. */
typedef struct weir_staging {
    size_t struct_size;

    /* Shows what a committed token stands for. It may be from another process, and may have been
     * published before, in whole or in part, or be published by another at the same time. */
    weir_status (*publish)(void *sink, const char *token, weir_deadline deadline,
                           weir_error *error);

    /* The rest is optional. With the next three, the host clears away what a crash left. */

    /* Before the first write of each checkpoint. `anchor` is a short name, safe in a path, for the
     * part of the source that the rows start from. What is staged is filed under it, so that a
     * later owner of that part can find what a crash left. */
    weir_status (*begin)(void *sink, const char *anchor, weir_deadline deadline, weir_error *error);
    /* Appends the token of everything staged under `anchor`, each followed by a newline. */
    weir_status (*list_staged)(void *sink, const char *anchor, weir_buffer *tokens,
                               weir_deadline deadline, weir_error *error);
    /* Deletes what a token stands for: the host has made sure that it will never be committed. If
     * the host cannot tell, `is_in_doubt` is set: it is then kept, and not listed again. Any
     * failure, an outage too, leaves it for a later start. */
    weir_status (*sweep)(void *sink, const char *token, bool is_in_doubt, weir_deadline deadline,
                         weir_error *error);

    /* For a plan with `commits_partitions`; at the start, and after each checkpoint. Announces the
     * published partitions that are complete, and itself remembers the others across restarts.
     * After WEIR_AGAIN and WEIR_RETRY the host goes on with rows, and calls again in between. */
    weir_status (*commit_partitions)(void *sink, const weir_progress *progress,
                                     weir_deadline deadline, weir_error *error);
} weir_staging;

/*
 * For a sink of WEIR_DELIVERY_TRANSACTION. All such sinks of a task are of one library, and write
 * in one transaction. A source that stores its position is of that library too, and commits the
 * transaction. With any other, the host makes these calls on one of the sinks, for them all.
 */
typedef struct weir_transaction {
    size_t struct_size;

    /* Before the first write, for the task's own index, and for that of any task that may have died
     * in `commit`. Settles what an earlier process's task of that index left open, and gives the
     * last number that it committed; or 0 if none is known. */
    weir_status (*recall)(void *sink, uint32_t task_index, int64_t *number, weir_deadline deadline,
                          weir_error *error);
    /* After `prepare`, if a row was written. Commits the transaction and, atomically, `number`,
     * which rises from 1. */
    weir_status (*commit)(void *sink, int64_t number, weir_deadline deadline, weir_error *error);
} weir_transaction;

#endif
