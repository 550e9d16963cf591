/* Has a job forget its positions. What they had committed is published first, where that works. */
#include "runtime/run.h"

#include "base/log.h"
#include "base/state_file.h"
#include "runtime/finish_mark.h"
#include "runtime/patience.h"
#include "runtime/recovery.h"
#include "runtime/task.h"

static void pass_over(problem *trouble)
{
    if (trouble->failed) {
        log_event(WEIR_LOG_WARNING, "going on without publishing the last checkpoint: %s",
                  trouble->message);
    }
    *trouble = (problem){0};
}

static void publish_last_notes(run_state *run, const job_source *source)
{
    task helper = {run, source};
    if (task_open(&helper)) {
        recovery_publish_all_notes(&helper);
    }
    pass_over(&helper.problem);
    task_close(&helper);
}

static bool reset_source(run_state *run, const job_source *source)
{
    if (!source->wiring->connector->factory->declared.source->position_store->reset) {
        problem_report_plain("table \"%s\": its connector cannot forget its position",
                             source->name);
        return false;
    }
    publish_last_notes(run, source);
    job_source alone = *source;
    alone.sink_count = 0;
    task helper = {run, &alone};
    patience waiting = {.callee = &helper.parts.connector};
    for (bool goes_on = task_open(&helper); goes_on; goes_on = must_repeat(&helper, &waiting)) {
        waiting.status = source_of(&helper)->position_store->reset(enter(waiting.callee),
                                                                   call_deadline(), &helper.error);
    }
    if (helper.problem.failed) {
        problem_report(&helper.problem);
    }
    task_close(&helper);
    return !helper.problem.failed;
}

static bool reset_ledger(run_state *run)
{
    problem trouble = {0};
    if (ledger_load(run->ledger, &trouble)) {
        run_recover(run, &trouble);
    }
    pass_over(&trouble);
    if (!ledger_remove(run->ledger, &trouble)) {
        problem_report(&trouble);
    }
    return !trouble.failed;
}

static bool forget_finish(const job *planned)
{
    const char *path = planned->state_folder
                           ? finish_mark_path(planned->pool, planned->state_folder, planned->name)
                           : NULL;
    problem trouble = {0};
    if (path && state_file_exists(path) && !state_file_remove(path, &trouble)) {
        problem_report(&trouble);
    }
    return !trouble.failed;
}

static void say_outcome(const run_state *run, const job_source *source)
{
    if (source->store == STORE_IN_SOURCE || (source->store == STORE_IN_STATE_DIR && run->ledger)) {
        log_event(WEIR_LOG_INFO,
                  "table \"%s\" has no position now, and will start where its options say",
                  source->name);
    } else if (source->store == STORE_IN_STATE_DIR) {
        log_event(WEIR_LOG_WARNING, "table \"%s\" has no checkpoint in \"%s\" to forget",
                  source->name, run->job->state_folder);
    } else if (source->wiring) {
        log_event(WEIR_LOG_WARNING,
                  "table \"%s\" has no position to forget; if the job runs with --state-dir, give "
                  "that here too",
                  source->name);
    }
}

bool reset_job(const job *planned)
{
    run_state run = run_state_make(planned);
    run.is_resetting = true;
    problem trouble = {0};
    run.ledger =
        job_needs_ledger(planned) && ledger_exists(planned) ? ledger_lock(planned, &trouble) : NULL;
    if (trouble.failed) {
        problem_report(&trouble);
        return false;
    }
    bool is_reset = true;
    for (size_t i = 0; is_reset && i < planned->source_count; i++) {
        is_reset = planned->sources[i]->store != STORE_IN_SOURCE ||
                   reset_source(&run, planned->sources[i]);
    }
    is_reset = is_reset && (!run.ledger || reset_ledger(&run)) && forget_finish(planned);
    for (size_t i = 0; is_reset && i < planned->source_count; i++) {
        say_outcome(&run, planned->sources[i]);
    }
    ledger_close(run.ledger);
    return is_reset;
}
