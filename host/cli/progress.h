/* Watches a job that is run by hand: a progress line and a summary on a terminal, and its memory.
 */
#ifndef HOST_CLI_PROGRESS_H
#define HOST_CLI_PROGRESS_H

#include "runtime/run.h"

typedef struct {
    bool is_shown;
    weir_deadline started_at;
    weir_deadline sampled_at; /* for the rate */
    uint64_t sampled_count;
    double rate;
} progress;

/* After vitals_keep(). */
run_observer progress_start(progress *self);
void progress_finish(const progress *self, run_outcome outcome);

#endif
