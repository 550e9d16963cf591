/* Runs a planned job in this process. */
#ifndef HOST_RUNTIME_RUN_H
#define HOST_RUNTIME_RUN_H

#include "base/vitals.h"
#include "plan/job.h"

/* To be called before any plugin is opened. SIGTERM and SIGINT then ask a job that runs to stop.
 * Until one does there is nothing to save, and they end the process with `early_status`. */
void run_catch_signals(int early_status);

/* Called a few times a second on the control thread, while the tasks run. */
typedef struct {
    void (*look)(void *context, const job *running);
    void *context;
} run_observer;

/* After vitals_keep(). */
run_outcome run_job(const job *planned, run_observer observer);

/* Between two runs. False if the job is told to stop meanwhile. */
bool run_pause(int64_t pause_ms);

/* Has the job start over at its next run. False after reporting why not. */
bool reset_job(const job *planned);

#endif
