#include "runtime/state.h"

#include "runtime/event_time.h"
#include "runtime/note.h"
#include "runtime/patience.h"
#include "runtime/recovery.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define PLACE "the state directory"

typedef struct {
    char text[sizeof "4294967295"];
} index_text;

static index_text index_of(const task *self)
{
    index_text index;
    (void)snprintf(index.text, sizeof index.text, "%" PRIu32, self->index);
    return index;
}

/* Tells whether a transaction's number would still be looked for in the same place. */
static json_int_t hash_options(const outlet *of)
{
    const option_set *options = &of->sink->wiring->options;
    uint64_t hash = 0;
    for (size_t i = 0; i < options->count; i++) {
        const option_entry *entry = &options->entries[i];
        hash += entry->secret ? 0 : hash_stable(hash_stable(0, entry->key), entry->value);
    }
    return (json_int_t)(hash >> 1);
}

/* WEIR_END if the job is told to stop first. */
static weir_status recall(task *self, outlet *from, uint32_t index, int64_t *number)
{
    patience waiting = {.callee = &from->parts.connector};
    do {
        if (run_is_stopping(self->run)) {
            return WEIR_END;
        }
        waiting.status = sink_of(from)->transaction->recall(enter(waiting.callee), index, number,
                                                            call_deadline(), &self->error);
    } while (must_repeat(self, &waiting));
    return ok_or_fatal(self, &waiting);
}

static weir_status refuse_doubt(task *self, const outlet *from)
{
    weir_error_set(&self->error, "cannot tell whether the job's last transaction was committed: "
                                 "the sink no longer has the record of it");
    weir_error_hint(&self->error, "Only \"weir reset\" helps, which has everything read again.");
    return task_fail(self, &from->parts.connector);
}

static weir_status settle(task *self, const char *index, const json_t *entry)
{
    const json_t *proposal = json_object_get(entry, "proposal");
    outlet *decider = task_transaction_outlet(self);
    if (!decider) {
        return recovery_refuse_edit(self, PLACE, "in a transaction");
    }
    int64_t committed = 0;
    weir_status status = recall(self, decider, (uint32_t)strtoul(index, NULL, 10), &committed);
    if (status != WEIR_OK) {
        return status;
    }
    int64_t number = json_integer_value(json_object_get(proposal, "number"));
    if (committed != number &&
        json_integer_value(json_object_get(proposal, "sink")) != hash_options(decider)) {
        return recovery_refuse_edit(self, PLACE, "for a transaction with other options");
    }
    if (committed != number && committed != number - 1) {
        return refuse_doubt(self, decider);
    }
    ledger *ledger = self->run->ledger;
    bool is_saved = committed == number
                        ? ledger_commit(ledger, self->source, index, proposal, &self->problem)
                        : ledger_propose(ledger, self->source, index, NULL, &self->problem);
    return is_saved ? WEIR_OK : WEIR_FATAL;
}

static weir_status settle_if_proposed(task *self, const char *index, json_t *entry)
{
    return json_object_get(entry, "proposal") ? settle(self, index, entry) : WEIR_OK;
}

/* Its tokens then go, since a job with fewer tasks would never replace them. */
static weir_status publish_entry(task *self, const char *index, json_t *entry)
{
    const char *text = json_string_value(json_object_get(entry, "note"));
    note stored = {0};
    weir_status status = text ? recovery_read_note(self, PLACE, text, &stored) : WEIR_OK;
    if (status == WEIR_OK && json_object_size(stored.tokens) > 0) {
        char *cleared = json_object_clear(stored.tokens) == 0 ? note_format(stored) : NULL;
        if (json_object_set_new(entry, "note", json_string(cleared)) != 0) {
            status = task_out_of_memory(self);
        } else if (!ledger_commit(self->run->ledger, self->source, index, entry, &self->problem)) {
            status = WEIR_FATAL;
        }
        free(cleared);
    }
    json_decref(stored.tokens);
    return status;
}

static weir_status for_each_entry(task *self, weir_status (*act)(task *, const char *, json_t *))
{
    json_t *entries = ledger_copy_entries(self->run->ledger, self->source);
    weir_status status = entries ? WEIR_OK : task_out_of_memory(self);
    const char *index;
    json_t *entry;
    json_object_foreach(entries, index, entry)
    {
        status = status != WEIR_OK ? status : act(self, index, entry);
    }
    json_decref(entries);
    return status;
}

/* A transaction that is left open holds up the sink's readers. Each task that runs ends its own. */
static weir_status end_transactions(task *self)
{
    outlet *decider = task_transaction_outlet(self);
    uint32_t count = ledger_take_task_count(self->run->ledger, self->source);
    weir_status status = WEIR_OK;
    int64_t unused = 0;
    for (uint32_t i = self->run->is_resetting ? 0 : self->source->task_count;
         decider && i < count && status == WEIR_OK; i++) {
        status = recall(self, decider, i, &unused);
    }
    return status;
}

/* The lock on the state directory shows that nobody else can commit what is staged. */
weir_status state_recover(task *self)
{
    weir_status status = for_each_entry(self, settle_if_proposed);
    status = status != WEIR_OK ? status : for_each_entry(self, publish_entry);
    status = status != WEIR_OK ? status : end_transactions(self);
    status = status != WEIR_OK ? status : recovery_list_staged(self, NULL, false);
    recovery_sweep(self, status == WEIR_OK);
    return status;
}

weir_status state_load(task *self)
{
    json_t *entries = ledger_copy_entries(self->run->ledger, self->source);
    json_t *entry = json_object_get(entries, index_of(self).text);
    const char *position = json_string_value(json_object_get(entry, "position"));
    const char *text = json_string_value(json_object_get(entry, "note"));
    note stored = {NULL, UNKNOWN_TIME};
    bool is_whole = entries && (!text || note_parse(text, &stored)) &&
                    (!position || ledger_unpack_bytes(position, &self->saved.position));
    self->saved.has_position = position != NULL;
    self->saved.skip = (uint64_t)json_integer_value(json_object_get(entry, "skip"));
    self->saved.time = stored.time;
    json_decref(stored.tokens);
    json_decref(entries);
    return is_whole ? WEIR_OK : task_out_of_memory(self);
}

weir_status state_start(task *self)
{
    event_time_restore(self, 0, self->saved.time);
    outlet *decider = task_transaction_outlet(self);
    return decider ? recall(self, decider, self->index, &self->saved.number) : WEIR_OK;
}

bool state_add_position(const task *self, json_t *update, const weir_buffer *position,
                        uint64_t skip)
{
    return json_object_set_new(update, "position", ledger_pack_bytes(position)) == 0 &&
           json_object_set_new(update, "skip", json_integer((json_int_t)skip)) == 0 &&
           json_object_set_new(update, "of", json_integer(self->source->task_count)) == 0;
}

static weir_status commit_in_transaction(task *self, json_t *update)
{
    outlet *decider = task_transaction_outlet(self);
    if (json_object_set_new(update, "number", json_integer(++self->saved.number)) != 0 ||
        json_object_set_new(update, "sink", json_integer(hash_options(decider))) != 0) {
        return task_out_of_memory(self);
    }
    if (!ledger_propose(self->run->ledger, self->source, index_of(self).text, update,
                        &self->problem)) {
        return WEIR_FATAL;
    }
    patience waiting = {.callee = &decider->parts.connector};
    do {
        waiting.status = sink_of(decider)->transaction->commit(
            enter(waiting.callee), self->saved.number, call_deadline(), &self->error);
    } while (must_repeat(self, &waiting));
    return ok_or_fatal(self, &waiting);
}

weir_status state_commit(task *self, const char *note_text, bool has_transaction)
{
    json_t *update = json_pack("{s:s, s:{}}", "note", note_text, "streams");
    weir_status status = update && self->reader->save(self->reader, self, update)
                             ? WEIR_OK
                             : task_out_of_memory(self);
    if (status == WEIR_OK && has_transaction) {
        status = commit_in_transaction(self, update);
    }
    if (status == WEIR_OK && !ledger_commit(self->run->ledger, self->source, index_of(self).text,
                                            update, &self->problem)) {
        status = WEIR_FATAL;
    }
    json_decref(update);
    return status;
}
