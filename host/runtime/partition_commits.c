#include "runtime/partition_commits.h"

#include "runtime/event_time.h"
#include "runtime/note.h"
#include "runtime/patience.h"
#include "runtime/recovery.h"

#include <weir/util/calendar.h>
#include <weir/util/clock.h>

/* How long a start waits for a catalog that does not answer. */
enum { LONGEST_WAIT_MS = 10000 };

static bool commits_partitions(const outlet *to)
{
    return to->sink->wiring->connector->plan.commits_partitions;
}

static bool shares_notes(const task *self)
{
    return self->source->tracks_time && self->parts.connector.binding->plan.stores_position &&
           source_of(self)->position_store->read_notes;
}

static void post(task *self, time_mark mark, bool is_for_whole_source)
{
    run_state *run = self->run;
    pthread_mutex_lock(&run->board_lock);
    for (task_report *each = run->board; each < run->board + run->task_count; each++) {
        if (each == self->report || (is_for_whole_source && each->source == self->source)) {
            each->mark = mark;
        }
    }
    pthread_mutex_unlock(&run->board_lock);
}

static weir_progress read_board(run_state *run, const job_sink *sink)
{
    time_mark mark = NO_SPLITS;
    bool has_ended = true;
    pthread_mutex_lock(&run->board_lock);
    for (const task_report *each = run->board; each < run->board + run->task_count; each++) {
        if (!each->has_ended && job_source_reaches(each->source, sink)) {
            mark = mark_merge(mark, each->mark);
            has_ended = false;
        }
    }
    pthread_mutex_unlock(&run->board_lock);
    return (weir_progress){sizeof(weir_progress), has_ended ? WEIR_ENDED : WEIR_RUNNING,
                           mark_watermark(mark, weir_timestamp_millis(weir_wall_clock()))};
}

/* Once its own input has ended, a task leaves the commits to the last one that feeds the sink. */
static void ask_sinks(task *self)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        outlet *to = &self->outlets[i];
        if (commits_partitions(to)) {
            to->progress = read_board(self->run, to->sink);
            to->committing.is_wanted = !self->has_ended || to->progress.phase == WEIR_ENDED;
        }
    }
}

/* A note that cannot be read stops the task that gets its split. Here it only holds time back. */
static weir_status take_note(task *self, const char *text, json_t **published, time_mark *mark)
{
    note read = {NULL, UNKNOWN_TIME};
    bool is_sound = text && note_parse(text, &read);
    *mark = mark_merge(*mark, is_sound ? mark_of_split(self->run->job, self->source, read.time)
                                       : UNKNOWN_MARK);
    weir_status status = is_sound && !json_equal(read.tokens, *published)
                             ? recovery_publish(self, read.tokens)
                             : WEIR_OK;
    json_decref(*published);
    *published = read.tokens;
    return status;
}

static weir_status survey(task *self, weir_deadline deadline)
{
    weir_assignment all = {.struct_size = sizeof all};
    self->surveying.patience.status = source_of(self)->position_store->read_notes(
        enter(&self->parts.connector), &all, deadline, &self->error);
    weir_status status = chore_note_outcome(self, &self->surveying);
    if (status != WEIR_OK || self->surveying.is_wanted) {
        return status;
    }
    self->surveying.is_wanted = self->survey_is_stale;
    self->survey_is_stale = false;
    time_mark mark = NO_SPLITS;
    json_t *published = NULL;
    for (size_t i = 0; i < all.count && status == WEIR_OK; i++) {
        status = take_note(self, all.notes[i], &published, &mark);
    }
    json_decref(published);
    if (status == WEIR_OK) {
        post(self, mark, true);
        ask_sinks(self);
    }
    return status;
}

bool partitions_have_work(const task *self)
{
    bool has_work = self->surveying.is_wanted;
    for (size_t i = 0; i < self->source->sink_count; i++) {
        has_work = has_work || self->outlets[i].committing.is_wanted;
    }
    return has_work;
}

weir_status partitions_go_on(task *self, weir_deadline deadline)
{
    weir_status status = chore_is_due(&self->surveying) ? survey(self, deadline) : WEIR_OK;
    for (size_t i = 0; i < self->source->sink_count && status == WEIR_OK; i++) {
        outlet *to = &self->outlets[i];
        if (chore_is_due(&to->committing)) {
            to->committing.patience.status = sink_of(to)->staging->commit_partitions(
                enter(&to->parts.connector), &to->progress, deadline, &self->error);
            status = chore_note_outcome(self, &to->committing);
        }
    }
    return status;
}

void partitions_note_checkpoint(task *self)
{
    if (shares_notes(self)) {
        self->survey_is_stale = self->surveying.is_wanted;
        self->surveying.is_wanted = true;
        return;
    }
    post(self, self->source->tracks_time ? event_time_mark(self) : UNKNOWN_MARK, false);
    ask_sinks(self);
}

static bool holds_up(const chore *awaited, bool waits_out_outages)
{
    return awaited->is_wanted && (waits_out_outages || awaited->patience.status != WEIR_RETRY);
}

static bool has_chores(const task *self, bool waits_out_outages)
{
    bool found = holds_up(&self->surveying, waits_out_outages);
    for (size_t i = 0; i < self->source->sink_count; i++) {
        found = found || holds_up(&self->outlets[i].committing, waits_out_outages);
    }
    return found;
}

static weir_status wait_a_while(task *self)
{
    weir_status status = partitions_go_on(self, call_deadline());
    if (has_chores(self, true) && !has_chores(self, false)) {
        weir_sleep_until(call_deadline());
    }
    return status;
}

weir_status partitions_start(task *self)
{
    self->surveying.patience.callee = &self->parts.connector;
    for (size_t i = 0; i < self->source->sink_count; i++) {
        outlet *to = &self->outlets[i];
        to->progress = (weir_progress){sizeof to->progress, WEIR_STARTING, WEIR_UNSET};
        to->committing = (chore){commits_partitions(to), {.callee = &to->parts.connector}};
    }
    weir_status status = WEIR_OK;
    weir_deadline end = weir_now() + LONGEST_WAIT_MS;
    while (status == WEIR_OK && has_chores(self, false) && !run_is_stopping(self->run) &&
           weir_now() < end) {
        status = wait_a_while(self);
    }
    return status;
}

static void warn_of_pending(const task *self)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        const outlet *to = &self->outlets[i];
        if (to->committing.is_wanted) {
            service_point_warn(&to->parts.connector.binding->services,
                               "its files are published, but some partitions may await their "
                               "commit until the job runs again");
        }
    }
}

weir_status partitions_finish(task *self)
{
    pthread_mutex_lock(&self->run->board_lock);
    self->report->has_ended = self->has_ended;
    pthread_mutex_unlock(&self->run->board_lock);

    for (size_t i = 0; i < self->source->sink_count; i++) {
        self->outlets[i].committing.is_wanted = false;
        chore_end_pause(&self->outlets[i].committing);
    }
    chore_end_pause(&self->surveying);
    partitions_note_checkpoint(self);

    weir_status status = WEIR_OK;
    while (status == WEIR_OK && has_chores(self, !run_is_stopping(self->run)) &&
           !run_is_overdue(self->run)) {
        status = wait_a_while(self);
    }
    if (status == WEIR_OK) {
        warn_of_pending(self);
    }
    return status;
}
