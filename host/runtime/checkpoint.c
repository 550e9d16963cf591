#include "runtime/checkpoint.h"

#include "runtime/event_time.h"
#include "runtime/note.h"
#include "runtime/partition_commits.h"
#include "runtime/patience.h"
#include "runtime/state.h"

#include <stdlib.h>
#include <weir/util/clock.h>

static weir_status prepare(task *self, outlet *to)
{
    to->token.size = 0;
    finish_reason reason = self->is_ending ? FINISH_LAST : FINISH_CHECKPOINT;
    if (to->writer->finish && to->writer->finish(to->writer, reason) != WEIR_OK) {
        return WEIR_FATAL;
    }
    if (!to->has_begun) {
        return WEIR_OK;
    }
    patience waiting = {&to->parts.connector, WEIR_OK};
    while (sink_of(to)->prepare) {
        to->token.size = 0;
        waiting.status =
            sink_of(to)->prepare(enter(waiting.callee), &to->token, call_deadline(), &self->error);
        if (!must_repeat(self, &waiting)) {
            break;
        }
    }
    to->has_begun = waiting.status != WEIR_OK;
    weir_buffer_text(&to->token);
    return to->token.failed ? task_out_of_memory(self) : ok_or_fatal(self, &waiting);
}

weir_status checkpoint_publish(task *self, outlet *to, const char *token)
{
    patience waiting = {.callee = &to->parts.connector};
    do {
        waiting.status = sink_of(to)->staging->publish(enter(waiting.callee), token,
                                                       call_deadline(), &self->error);
    } while (must_repeat(self, &waiting));
    return ok_or_fatal(self, &waiting);
}

/* NULL when memory is out. */
static json_t *collect_tokens(const task *self)
{
    json_t *tokens = json_object();
    for (size_t i = 0; tokens && i < self->source->sink_count; i++) {
        const outlet *of = &self->outlets[i];
        if (of->token.size > 0 &&
            json_object_set_new(tokens, of->sink->key,
                                json_stringn(of->token.data, of->token.size)) != 0) {
            json_decref(tokens);
            tokens = NULL;
        }
    }
    return tokens;
}

/* False when memory is out. */
static bool write_notes(const task *self, char **notes)
{
    json_t *tokens = collect_tokens(self);
    bool is_whole = tokens != NULL;
    for (size_t i = 0; is_whole && i < self->assignment.count; i++) {
        split_time time = i < self->time.count ? self->time.splits[i].time : UNKNOWN_TIME;
        notes[i] = note_format((note){tokens, time});
        is_whole = notes[i] != NULL;
    }
    json_decref(tokens);
    return is_whole;
}

/* OK, FATAL, or END if the splits were lost. */
static weir_status commit_in_source(task *self)
{
    size_t count = self->assignment.count;
    char **notes = calloc(count + 1, sizeof *notes);
    patience waiting = {&self->parts.connector, WEIR_OK};
    if (notes && write_notes(self, notes)) {
        weir_commit request = {sizeof request, (const char *const *)notes, count};
        do {
            waiting.status = source_of(self)->position_store->commit(
                enter(waiting.callee), &request, call_deadline(), &self->error);
        } while (must_repeat(self, &waiting));
    } else {
        waiting.status = task_out_of_memory(self);
    }
    for (size_t i = 0; notes && i < count; i++) {
        free(notes[i]);
    }
    free(notes);
    return waiting.status == WEIR_END ? WEIR_END : ok_or_fatal(self, &waiting);
}

static weir_status commit_in_state_dir(task *self, bool has_transaction)
{
    json_t *tokens = collect_tokens(self);
    split_time time = {self->time.count == 1 ? self->time.splits[0].time.watermark : WEIR_UNSET,
                       WEIR_UNSET};
    char *text = tokens ? note_format((note){tokens, time}) : NULL;
    weir_status status =
        text ? state_commit(self, text, has_transaction) : task_out_of_memory(self);
    free(text);
    json_decref(tokens);
    return status;
}

static weir_status commit(task *self, bool has_transaction)
{
    vitals_leave();
    switch (self->source->store) {
    case STORE_IN_SOURCE:
        return commit_in_source(self);
    case STORE_IN_STATE_DIR:
        return commit_in_state_dir(self, has_transaction);
    default:
        return WEIR_OK;
    }
}

static weir_status take_steps(task *self)
{
    size_t sink_count = self->source->sink_count;
    bool has_transaction = false;
    event_time_find_idle(self);
    for (size_t i = 0; i < sink_count; i++) {
        outlet *to = &self->outlets[i];
        has_transaction |=
            to->has_begun && to->has_rows && outlet_delivery(to) == WEIR_DELIVERY_TRANSACTION;
        if (prepare(self, to) != WEIR_OK) {
            return WEIR_FATAL;
        }
    }
    weir_status status = commit(self, has_transaction);
    for (size_t i = 0; i < sink_count && status == WEIR_OK; i++) {
        outlet *to = &self->outlets[i];
        bool has_token = to->token.size > 0 && sink_of(to)->staging->publish;
        status = has_token ? checkpoint_publish(self, to, to->token.data) : WEIR_OK;
    }
    self->lost_commit = status == WEIR_END;
    /* After a loss, the next owner publishes if the commit landed, and reads again if it did not.
     */
    return status == WEIR_END ? WEIR_OK : status;
}

weir_deadline checkpoint_due(const task *self)
{
    weir_deadline due = self->next_checkpoint;
    for (size_t i = 0; i < self->source->sink_count; i++) {
        const outlet *to = &self->outlets[i];
        due = to->has_begun && to->checkpoint_by < due ? to->checkpoint_by : due;
        due = to->has_begun && to->quiet_at < due ? to->quiet_at : due;
    }
    return due;
}

weir_status checkpoint_take(task *self)
{
    weir_status status = take_steps(self);
    if (status == WEIR_OK && !self->lost_commit) {
        partitions_note_checkpoint(self);
        vitals_note_checkpoint();
    }
    /* Another try would commit the position without the tokens of this one. */
    self->sink_failed = self->sink_failed || status != WEIR_OK;
    self->next_checkpoint = weir_now() + self->run->checkpoint_interval_ms;
    return status;
}

void checkpoint_abort(task *self)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        outlet *to = &self->outlets[i];
        if (to->has_begun && to->writer->finish) {
            to->writer->finish(to->writer, FINISH_ABORT);
        }
        /* A transaction is still open after `prepare`, if its commit did not come. */
        bool may_hold_rows = to->has_begun || outlet_delivery(to) == WEIR_DELIVERY_TRANSACTION;
        if (may_hold_rows && sink_of(to)->abort) {
            sink_of(to)->abort(enter(&to->parts.connector));
        }
        to->has_begun = false;
    }
}
