/*
 * What a job is doing, in memory that its process shares with the daemon. Nothing is sent, so the
 * daemon can read it from a worker that hangs or has crashed, and a task pays only a few stores.
 */
#ifndef HOST_BASE_VITALS_H
#define HOST_BASE_VITALS_H

#include <stdatomic.h>
#include <sys/types.h>
#include <weir/source.h>

enum {
    MOST_PULSES = 64 * 1024, /* only those in use take memory */
    MOST_PLUGINS = 64,
    NO_PLUGIN = 0,
    DEFAULT_HANG_TIMEOUT_MS = 60000,
};

typedef enum { TALLY_IN, TALLY_OUT, TALLY_BAD, TALLY_COUNT } tally_kind;

/* Of one thread, which alone writes it. The first is the control thread's, the rest are tasks'. */
typedef struct {
    _Alignas(64) atomic_uint beat; /* changes as long as the thread gets on */
    atomic_uint plugin;            /* that it is in */
    atomic_bool is_active;
    atomic_bool is_bounded;
    atomic_uint_fast64_t tallies[TALLY_COUNT];
    atomic_int_fast64_t records_left; /* as in weir_backlog */
    atomic_int_fast64_t bytes_left;
    atomic_int_fast64_t bytes_read;
    atomic_int_fast64_t checkpoint_at;
    atomic_int outage_count; /* that it is waiting out */
} pulse;

typedef enum {
    RUN_UNKNOWN,  /* it has not ended, or not by itself */
    RUN_FINISHED, /* its input ended */
    RUN_STOPPED,  /* as it was asked to */
    RUN_SET_BACK, /* it is to be planned and run again, from its last checkpoint */
    RUN_FAILED,   /* and has said why */
} run_outcome;

typedef struct {
    char text[64];
} plugin_name;

typedef struct {
    pid_t daemon;
    atomic_int outcome;
    atomic_int_fast64_t hang_timeout_ms;
    atomic_int_fast64_t checkpoint_interval_ms;
    atomic_uint pulse_count;
    atomic_uint plugin_count;
    plugin_name plugins[MOST_PLUGINS];
    atomic_bool would_repeat; /* a new start would deliver the same input again */
    atomic_bool has_crashed;
    plugin_name crashed_in; /* empty for weir's own code */
    atomic_uint error_count;
    char last_error[2048];
    pulse pulses[MOST_PULSES];
} vitals;

/* In the memory file `*descriptor`, which is made if it is -1. NULL with errno set. */
vitals *vitals_map(int *descriptor);
void vitals_unmap(vitals *self);

/* From now on this process keeps them, and this is its control thread. Without that, the calls
 * below do nothing. */
void vitals_keep(vitals *self);
vitals *vitals_kept(void); /* or NULL */

/* [control thread] The number by which a plugin is entered. */
unsigned vitals_add_plugin(const char *name);
/* Such as ` in plugin "csv"`, with `lead` for the " in"; empty if the name is. */
weir_snippet vitals_naming(const char *lead, plugin_name name);
/* A task's pulse goes on counting from where that task of the run before left it. */
void vitals_start_task(size_t index);
/* A thread that has ended, or only waits for others, is not expected to beat. */
void vitals_set_active(bool is_active);

void vitals_note_error(const char *line);
void vitals_count_outages(int change);
void vitals_note_checkpoint(void);
void vitals_note_repeat(void);
void vitals_note_backlog(const weir_backlog *backlog);

/* This thread's, or NULL. */
extern _Thread_local pulse *own_pulse;

static inline void vitals_enter(unsigned plugin)
{
    if (own_pulse) {
        unsigned beat = atomic_load_explicit(&own_pulse->beat, memory_order_relaxed);
        atomic_store_explicit(&own_pulse->beat, beat + 1, memory_order_relaxed);
        atomic_store_explicit(&own_pulse->plugin, plugin, memory_order_relaxed);
    }
}

/* Also the sign of life of a thread that only waits. */
static inline void vitals_leave(void)
{
    vitals_enter(NO_PLUGIN);
}

static inline void vitals_count(tally_kind kind, uint64_t count)
{
    if (own_pulse) {
        atomic_fetch_add_explicit(&own_pulse->tallies[kind], count, memory_order_relaxed);
    }
}

#endif
