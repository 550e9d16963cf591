/* Starts a job's tasks, and waits for them. */
#include "runtime/run.h"

#include "base/last_words.h"
#include "base/log.h"
#include "base/reading.h"
#include "base/text.h"
#include "runtime/patience.h"
#include "runtime/state.h"
#include "runtime/task.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>
#include <weir/util/calendar.h>
#include <weir/util/clock.h>

enum {
    STACK_SIZE = 32 * 1024 * 1024, /* for the tallest expression; only what is touched is memory */
    FILE_CHECKPOINT_MS = 60000,
    OTHER_CHECKPOINT_MS = 1000,
    OBSERVE_EVERY_MS = 200,
    CHECK_EVERY_MS = 1000,
    CLOSING_MS = 4000, /* after the stop timeout, for tasks to give up and close */
};

/* Global, since a signal handler can reach nothing else. */
static atomic_int stop_signal;
static atomic_int status_if_early; /* -1 once the job runs */

typedef struct {
    task task;
    size_t number; /* among all of the job's */
    pthread_t thread;
    bool reached_end;
} task_thread;

/* A second Ctrl-C means now. */
static void on_stop_signal(int number)
{
    if (atomic_load(&status_if_early) >= 0) {
        _exit(atomic_load(&status_if_early));
    }
    if (atomic_exchange(&stop_signal, number) == SIGINT && number == SIGINT) {
        _exit(128 + SIGINT);
    }
}

void run_catch_signals(int early_status)
{
    atomic_store(&status_if_early, early_status);
    /* SA_ONSTACK is for plugins that bring a runtime with small stacks, such as Go's. */
    struct sigaction stop = {.sa_handler = on_stop_signal, .sa_flags = SA_ONSTACK | SA_RESTART};
    struct sigaction ignore = {.sa_handler = SIG_IGN};
    if (sigaction(SIGTERM, &stop, NULL) != 0 || sigaction(SIGINT, &stop, NULL) != 0 ||
        sigaction(SIGPIPE, &ignore, NULL) != 0 || sigaction(SIGXFSZ, &ignore, NULL) != 0) {
        log_event(WEIR_LOG_WARNING, "could not catch signals: %s", weir_errno_text(errno).text);
    }
}

bool run_is_stopping(run_state *self)
{
    if (atomic_load(&stop_signal) == 0 && !atomic_load(&self->has_failed)) {
        return false;
    }
    int_fast64_t unset = 0;
    atomic_compare_exchange_strong(&self->stop_deadline, &unset,
                                   weir_now() + self->job->settings.stop_timeout_ms);
    return true;
}

bool run_is_overdue(run_state *self)
{
    return run_is_stopping(self) && weir_now() >= atomic_load(&self->stop_deadline);
}

static int64_t checkpoint_interval(const job *planned)
{
    if (planned->settings.checkpoint_interval_ms != WEIR_UNSET) {
        return planned->settings.checkpoint_interval_ms;
    }
    for (size_t i = 0; i < planned->sink_count; i++) {
        if (planned->sinks[i]->wiring->connector->plan.delivery == WEIR_DELIVERY_TOKENS) {
            return FILE_CHECKPOINT_MS;
        }
    }
    return OTHER_CHECKPOINT_MS;
}

static void *thread_main(void *argument)
{
    task_thread *self = argument;
    spare_stack spare;
    last_words_use_stack(&spare);
    vitals_start_task(self->number);
    self->reached_end = task_run(&self->task);
    vitals_set_active(false);
    last_words_use_stack(NULL);
    return NULL;
}

static bool start_thread(task_thread *self)
{
    pthread_attr_t attributes;
    int result = pthread_attr_init(&attributes);
    if (result == 0) {
        result = pthread_attr_setstacksize(&attributes, STACK_SIZE);
        result = result ? result : pthread_create(&self->thread, &attributes, thread_main, self);
        (void)pthread_attr_destroy(&attributes);
    }
    if (result != 0) {
        problem_report_plain("could not start a task: %s", weir_errno_text(result).text);
    }
    return result == 0;
}

/* A plugin that never returns must not keep the process from stopping. */
static _Noreturn void give_up_on(const task_thread *stuck)
{
    const vitals *own = vitals_kept();
    plugin_name plugin = {""};
    if (stuck->number + 1 < MOST_PULSES) {
        plugin = reading_plugin(own, own->pulses[stuck->number + 1].plugin);
    }
    problem trouble = {0};
    problem_set(&trouble, NOWHERE, "a task of table \"%s\" does not stop%s",
                stuck->task.source->name, vitals_naming(": it is in", plugin).text);
    problem_hint(&trouble, "The position stays at the last checkpoint.");
    problem_report(&trouble);
    _exit(1);
}

static void join_thread(task_thread *self, run_observer observer)
{
    run_state *run = self->task.run;
    for (;;) {
        int64_t wait_ms = observer.look ? OBSERVE_EVERY_MS : CHECK_EVERY_MS;
        weir_value end =
            weir_timestamp_of_millis(weir_timestamp_millis(weir_wall_clock()) + wait_ms);
        if (pthread_timedjoin_np(self->thread, NULL, &(struct timespec){end.integer, end.nanos}) !=
            ETIMEDOUT) {
            return;
        }
        if (observer.look) {
            observer.look(observer.context, run->job);
        }
        if (run_is_stopping(run) && weir_now() > atomic_load(&run->stop_deadline) + CLOSING_MS) {
            give_up_on(self);
        }
    }
}

static void report_skipped(const binding *format)
{
    uint_fast64_t count = format ? atomic_load(&format->services.skipped) : 0;
    if (count > 0) {
        log_event(WEIR_LOG_WARNING, "%s: skipped bad input %ju time%s in all",
                  format->services.owner, (uintmax_t)count, plural(count));
    }
}

run_state run_state_make(const job *planned)
{
    return (run_state){planned, checkpoint_interval(planned),
                       .limit_counts = pool_alloc(planned->pool, planned->limit_count,
                                                  sizeof(atomic_int_fast64_t)),
                       .board_lock = PTHREAD_MUTEX_INITIALIZER};
}

bool run_recover(run_state *self, problem *problem)
{
    bool is_recovered = true;
    for (size_t i = 0; is_recovered && i < self->job->source_count; i++) {
        if (self->job->sources[i]->store == STORE_IN_STATE_DIR) {
            task helper = {self, self->job->sources[i]};
            is_recovered = task_open_sinks(&helper) && state_recover(&helper) == WEIR_OK;
            *problem = helper.problem;
            task_close(&helper);
        }
    }
    return is_recovered;
}

/* What fails while the job goes back may well fail for the same cause. If not, it will again. */
bool run_sets_back(run_state *self, bool is_setback)
{
    is_setback = is_setback && self->job->limit_count == 0; /* which would count anew */
    for (size_t i = 0; i < self->job->source_count; i++) {
        is_setback = is_setback && self->job->sources[i]->resumes;
    }
    if (atomic_load(&stop_signal) != 0) {
        return false;
    }
    if (is_setback && !atomic_load(&self->has_failed)) {
        atomic_store(&self->is_set_back, true);
        atomic_store(&self->has_failed, true);
    }
    return atomic_load(&self->is_set_back);
}

bool run_pause(int64_t pause_ms)
{
    weir_deadline end = weir_now() + pause_ms;
    while (atomic_load(&stop_signal) == 0 && weir_now() < end) {
        weir_sleep_until(call_deadline());
        vitals_leave();
    }
    return atomic_load(&stop_signal) == 0;
}

static task_thread *make_tasks(run_state *run)
{
    const job *planned = run->job;
    for (size_t i = 0; i < planned->source_count; i++) {
        run->task_count += planned->sources[i]->task_count;
    }
    run->board = pool_alloc(planned->pool, run->task_count, sizeof *run->board);
    task_thread *threads = pool_alloc(planned->pool, run->task_count, sizeof *threads);
    size_t made = 0;
    for (size_t i = 0; i < planned->source_count; i++) {
        const job_source *source = planned->sources[i];
        for (uint32_t index = 0; index < source->task_count; index++, made++) {
            run->board[made] = (task_report){source, UNKNOWN_MARK};
            threads[made].task = (task){run, source, index, .report = &run->board[made]};
            threads[made].number = made;
        }
    }
    return threads;
}

/* Returns whether the input of all has ended. */
static bool run_tasks(run_state *run, run_observer observer)
{
    task_thread *threads = make_tasks(run);
    last_words_expect_tasks(run->task_count);
    size_t started = 0;
    while (started < run->task_count && start_thread(&threads[started])) {
        started++;
    }
    if (started < run->task_count) {
        atomic_store(&run->has_failed, true);
    }
    bool all_ended = true;
    vitals_set_active(false);
    for (size_t i = 0; i < started; i++) {
        join_thread(&threads[i], observer);
        all_ended = all_ended && threads[i].reached_end;
    }
    vitals_set_active(true);
    return all_ended;
}

static void report_bad_input(run_state *run)
{
    for (size_t i = 0; i < run->job->source_count; i++) {
        const wiring *wiring = run->job->sources[i]->wiring;
        report_skipped(wiring ? wiring->value : NULL);
        report_skipped(wiring ? wiring->key : NULL);
    }
    uint_fast64_t count = atomic_load(&run->letter_count);
    if (count > 0) {
        log_event(WEIR_LOG_WARNING, "sys.errors got %ju row%s in all", (uintmax_t)count,
                  plural(count));
    }
}

/* False if it failed, or the job is to stop already. */
static bool open_ledger(run_state *run)
{
    problem trouble = {0};
    run->ledger = ledger_lock(run->job, &trouble);
    bool is_open = run->ledger && ledger_load(run->ledger, &trouble) && run_recover(run, &trouble);
    if (is_open) {
        ledger_announce(run->ledger);
    } else if (trouble.failed) {
        problem_report(&trouble);
        atomic_store(&run->has_failed, true);
    }
    return is_open;
}

run_outcome run_job(const job *planned, run_observer observer)
{
    atomic_store(&status_if_early, -1);
    run_state run = run_state_make(planned);
    vitals_kept()->checkpoint_interval_ms = run.checkpoint_interval_ms;
    bool all_ended = (!job_needs_ledger(planned) || open_ledger(&run)) && run_tasks(&run, observer);
    ledger_close(run.ledger);
    report_bad_input(&run);
    if (atomic_load(&run.is_set_back)) {
        return RUN_SET_BACK;
    }
    if (atomic_load(&run.has_failed)) {
        return RUN_FAILED;
    }
    return all_ended ? RUN_FINISHED : RUN_STOPPED;
}
