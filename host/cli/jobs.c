/* The commands that take a job or a config directory. */
#include "cli/cli.h"

#include "base/files.h"
#include "base/last_words.h"
#include "cli/progress.h"
#include "daemon/daemon.h"
#include "daemon/directory.h"
#include "plan/explain.h"
#include "plan/review.h"

#include <stdio.h>
#include <stdlib.h>
#include <weir/util/clock.h>

enum { FIRST_PAUSE_MS = 100, LONGEST_PAUSE_MS = 10000 };

/* NULL after reporting its mistake. */
static job *plan_or_report(weir_arena *pool, const job_request *request)
{
    problem *failure = pool_alloc(pool, 1, sizeof *failure);
    job *planned = job_plan(pool, request, failure);
    if (!failure->failed) {
        return planned;
    }
    problem_report(failure);
    job_release(planned);
    return NULL;
}

/* A plan serves one run, as plugins keep in it what their tasks share. */
static run_outcome run_once(const job_request *request, run_observer observer, bool is_first)
{
    weir_arena *pool = pool_create();
    weir_log_level level = log_least_level();
    log_set_least_level(is_first ? level : LOG_ERROR); /* its notices would be the same */
    job *planned = plan_or_report(pool, request);
    log_set_least_level(level);
    run_outcome outcome = planned ? run_job(planned, observer) : RUN_FAILED;
    if (planned) {
        job_release(planned);
    }
    weir_arena_destroy(pool);
    return outcome;
}

run_outcome run_until_done(invocation *self, run_observer observer)
{
    int64_t pause_ms = FIRST_PAUSE_MS;
    for (bool is_first = true;; is_first = false) {
        weir_deadline start = weir_now();
        run_outcome outcome = run_once(&self->request, observer, is_first);
        if (outcome != RUN_SET_BACK) {
            return outcome;
        }
        pause_ms = weir_now() - start > LONGEST_PAUSE_MS ? FIRST_PAUSE_MS : pause_ms;
        if (!run_pause(pause_ms)) {
            return RUN_STOPPED;
        }
        pause_ms *= pause_ms < LONGEST_PAUSE_MS ? 2 : 1;
    }
}

static int with_job(invocation *self, bool (*act)(const job *planned))
{
    job *planned = plan_or_report(self->pool, &self->request);
    if (!planned) {
        return EXIT_FAILURE;
    }
    bool is_done = act(planned);
    job_release(planned);
    return is_done ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* False after reporting a mistake. */
static bool find_target(invocation *self)
{
    if (!self->target == !self->request.text) {
        usage_error("\"weir %s\" takes one job file, one config directory or -e 'SQL'",
                    self->command);
        return false;
    }
    if (self->target && path_is_folder(self->target)) {
        self->request.config_folder = self->target;
        self->daemon.common = self->request;
    } else {
        self->request.path = self->target;
        log_set_job(self->target ? job_name(self->pool, self->target) : "job");
        last_words_prepare_alone();
    }
    return true;
}

static int run_by_hand(invocation *self)
{
    if (self->daemon.metrics_address || self->daemon.alert_command) {
        return usage_error("%s is for a config directory: put the job in one, and run that",
                           self->daemon.metrics_address ? "--metrics-listen" : "--alert-command");
    }
    progress shown;
    run_outcome outcome = run_until_done(self, progress_start(&shown));
    progress_finish(&shown, outcome);
    return outcome == RUN_FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_run(invocation *self)
{
    if (!find_target(self)) {
        return EXIT_USAGE;
    }
    run_catch_signals(EXIT_SUCCESS);
    if (!self->request.config_folder) {
        return run_by_hand(self);
    }
    if (log_current_format() == LOG_PLAIN) {
        log_set_format(LOG_TEXT);
    }
    return daemon_run(self->pool, &self->daemon) ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool check_one(invocation *self)
{
    mistake_list mistakes;
    job *planned = job_review(self->pool, &self->request, &mistakes);
    for (size_t i = 0; i < mistakes.count; i++) {
        log_write(&mistakes.items[i]);
    }
    if (mistakes.count == 0) {
        log_event(WEIR_LOG_INFO, "job \"%s\" is valid", planned->name);
    }
    job_release(planned);
    return mistakes.count == 0;
}

int command_check(invocation *self)
{
    if (!find_target(self)) {
        return EXIT_USAGE;
    }
    bool is_valid =
        self->request.config_folder ? directory_check(self->pool, &self->daemon) : check_one(self);
    return is_valid ? EXIT_SUCCESS : EXIT_FAILURE;
}

static bool print_plan(const job *planned)
{
    (void)fputs(explain_job(planned), stdout); /* main() looks for errors */
    return true;
}

int command_explain(invocation *self)
{
    if (!find_target(self)) {
        return EXIT_USAGE;
    }
    return self->request.config_folder
               ? usage_error("\"weir explain\" takes one job, not a directory")
               : with_job(self, print_plan);
}

int command_reset(invocation *self)
{
    if (!find_target(self)) {
        return EXIT_USAGE;
    }
    self->request.must_resume = true;
    return self->request.config_folder ? usage_error("\"weir reset\" takes one job, such as %s",
                                                     path_join(self->pool, self->target, "JOB.sql"))
                                       : with_job(self, reset_job);
}
