#include "runtime/recovery.h"

#include "runtime/checkpoint.h"
#include "runtime/event_time.h"
#include "runtime/note.h"
#include "runtime/patience.h"

#include <inttypes.h>
#include <stdio.h>

anchor anchor_of(const task *self, const char *split)
{
    const char *store = self->assignment.store ? self->assignment.store : self->store.text;
    bool has_splits = self->source->store == STORE_IN_SOURCE;
    anchor made;
    (void)snprintf(made.text, sizeof made.text, "%016" PRIx64,
                   hash_stable(hash_stable(0, store), split && has_splits ? split : ""));
    return made;
}

static outlet *find_outlet(const task *self, const char *key)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        if (strcmp(self->outlets[i].sink->key, key) == 0 &&
            sink_of(&self->outlets[i])->staging->publish) {
            return &self->outlets[i];
        }
    }
    return NULL;
}

weir_status recovery_publish(task *self, json_t *tokens)
{
    const char *key;
    json_t *token;
    json_object_foreach(tokens, key, token)
    {
        outlet *to = find_outlet(self, key);
        if (to && checkpoint_publish(self, to, json_string_value(token)) != WEIR_OK) {
            return WEIR_FATAL;
        }
    }
    return WEIR_OK;
}

weir_status recovery_refuse_edit(task *self, const char *holder, const char *output)
{
    problem_set(&self->problem, NOWHERE,
                "table \"%s\": the checkpoint of %s has output %s that may not be published yet, "
                "but the job no longer writes it",
                self->source->name, holder, output);
    problem_hint(&self->problem,
                 "Run the job once more as it was, stop it, and then make the change.");
    return WEIR_FATAL;
}

static weir_status check_sinks_remain(task *self, const char *holder, json_t *tokens)
{
    const char *key;
    json_t *token;
    json_object_foreach(tokens, key, token)
    {
        if (!find_outlet(self, key)) {
            const char *output = weir_alloc_printf(self->arena, "for table \"%s\"", key);
            return output ? recovery_refuse_edit(self, holder, output) : task_out_of_memory(self);
        }
    }
    return WEIR_OK;
}

weir_status recovery_read_note(task *self, const char *holder, const char *text, note *last)
{
    note stored;
    if (!note_parse(text, &stored)) {
        problem_set(&self->problem, NOWHERE, "table \"%s\": cannot read the checkpoint of %s: %s",
                    self->source->name, holder, weir_quote(text, strlen(text)).text);
        problem_hint(&self->problem, "It is damaged, or a newer weir wrote it. Run that weir.");
        return WEIR_FATAL;
    }
    weir_status status = check_sinks_remain(self, holder, stored.tokens);
    if (status == WEIR_OK && !json_equal(stored.tokens, last->tokens)) {
        status = recovery_publish(self, stored.tokens);
    }
    json_decref(last->tokens);
    *last = stored;
    return status;
}

static weir_status list_staged(task *self, outlet *to, const char *split, weir_buffer *tokens)
{
    size_t before = tokens->size;
    patience waiting = {.callee = &to->parts.connector};
    do {
        tokens->size = before;
        waiting.status =
            sink_of(to)->staging->list_staged(enter(waiting.callee), anchor_of(self, split).text,
                                              tokens, call_deadline(), &self->error);
    } while (must_repeat(self, &waiting));
    return ok_or_fatal(self, &waiting);
}

weir_status recovery_list_staged(task *self, const char *split, bool is_in_doubt)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        outlet *to = &self->outlets[i];
        const weir_staging *staging = sink_of(to)->staging;
        if (staging->list_staged && staging->sweep &&
            list_staged(self, to, split, &to->left_over[is_in_doubt]) != WEIR_OK) {
            return WEIR_FATAL;
        }
    }
    return WEIR_OK;
}

/* What stays is hidden and harmless, and the next reader tries again. */
static void sweep_tokens(task *self, outlet *to, bool is_in_doubt)
{
    weir_buffer *tokens = &to->left_over[is_in_doubt];
    char *rest = *weir_buffer_text(tokens) ? tokens->data : NULL;
    while (rest && *rest) {
        const char *token = strsep(&rest, "\n");
        weir_status status;
        do {
            status = sink_of(to)->staging->sweep(enter(&to->parts.connector), token, is_in_doubt,
                                                 call_deadline(), &self->error);
        } while (status == WEIR_AGAIN && !run_is_stopping(self->run));
        if (status >= WEIR_RETRY) {
            service_point_warn(&to->parts.connector.binding->services,
                               "unpublished files are left behind: %s", self->error.message);
        }
    }
}

void recovery_sweep(task *self, bool is_safe)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        outlet *to = &self->outlets[i];
        for (size_t doubt = 0; doubt < WEIR_COUNT_OF(to->left_over); doubt++) {
            if (is_safe) {
                sweep_tokens(self, to, doubt);
            }
            weir_buffer_free(&to->left_over[doubt]);
        }
    }
}

static weir_status publish_notes(task *self, const weir_assignment *splits)
{
    weir_status status = WEIR_OK;
    note last = {0};
    for (size_t i = 0; status == WEIR_OK && splits->notes && i < splits->count; i++) {
        if (splits->notes[i]) {
            status = recovery_read_note(self, splits->names[i], splits->notes[i], &last);
            event_time_restore(self, i, last.time);
        }
    }
    json_decref(last.tokens);
    return status;
}

/*
 * The order matters. The first commit proves that the splits were still this task's after it had
 * listed what was staged, so none of that is a later reader's; and earlier ones can no longer
 * commit. Without a note, as after an operator's reset, a stage may have been committed.
 */
static weir_status take_over(task *self, const weir_assignment *news)
{
    self->assignment = *news;
    weir_status status = event_time_reset(self);
    status = status != WEIR_OK ? status : publish_notes(self, news);
    bool cleans_up = news->store && self->source->store == STORE_IN_SOURCE;
    for (size_t i = 0; status == WEIR_OK && cleans_up && i < news->count; i++) {
        status = recovery_list_staged(self, news->names[i], !news->notes || !news->notes[i]);
    }
    /* A commit now would overwrite a note, and with it the only trace of that output. */
    self->sink_failed = self->sink_failed || status != WEIR_OK;
    status = status != WEIR_OK ? status : checkpoint_take(self);
    recovery_sweep(self, status == WEIR_OK && !self->lost_commit);
    return status;
}

weir_status recovery_follow_assignment(task *self, const weir_assignment *news)
{
    if (news->change == WEIR_ASSIGNED) {
        return take_over(self, news);
    }
    weir_status status = news->change == WEIR_REVOKING ? checkpoint_take(self) : WEIR_OK;
    checkpoint_abort(self);
    self->assignment = (weir_assignment){0};
    self->first_split = NULL;
    return status != WEIR_OK ? status : event_time_reset(self);
}

weir_status recovery_publish_all_notes(task *self)
{
    weir_assignment all = {.struct_size = sizeof all};
    patience waiting = {&self->parts.connector, WEIR_OK};
    while (source_of(self)->position_store->read_notes) {
        waiting.status = source_of(self)->position_store->read_notes(enter(waiting.callee), &all,
                                                                     call_deadline(), &self->error);
        if (!must_repeat(self, &waiting)) {
            break;
        }
    }
    return ok_or_fatal(self, &waiting) == WEIR_OK ? publish_notes(self, &all) : WEIR_FATAL;
}
