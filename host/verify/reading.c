#include "verify/reading.h"

#include "expr/types.h"

#include <weir/util/clock.h>
#include <weir/util/compare.h>

enum { QUIET_MS = 1000, FIRST_QUIET_MS = 5000, MOST_BAD_RECORDS = 1000 };

static void check_count(reading *self, size_t count, size_t least)
{
    if (count < least || count > self->limit) {
        trial_fail(self->source->trial,
                   "WEIR_OK comes with at least one item, and no more than there is room for. With "
                   "none, answer WEIR_AGAIN or WEIR_END.",
                   "it gave %zu", count);
    }
}

static void count_item(reading *self, const weir_type *type, weir_value item)
{
    if (self->count < REMEMBERED_ITEMS) {
        self->digests[self->count] = weir_hash(type, item);
    }
    self->count++;
}

static weir_status read_rows(reading *self, weir_error *error)
{
    const row_list *list = &self->tray.collector.list;
    const weir_type *row_type = self->source->table.row_type;
    weir_status status = self->calls->read_rows(self->opened->state, &self->tray.collector.shared,
                                                self->limit, trial_deadline(), error);
    if (status == WEIR_BAD_RECORD && list->count > 1) {
        trial_fail(self->source->trial, "Give the rows before a bad record in a call of their own.",
                   "it gave rows and a bad record at once");
    }
    if (status >= WEIR_RETRY) {
        return status;
    }
    check_count(self, list->count, status == WEIR_OK ? 1 : 0);
    tray_check(&self->tray, self->source->trial);
    for (size_t i = 0; i < list->count; i++) {
        count_item(self, row_type, row_value(row_type, list->rows[i]));
    }
    return status == WEIR_AGAIN && list->count > 0 ? WEIR_OK : status;
}

static void check_messages(reading *self, const weir_messages *messages)
{
    trial *trial = self->source->trial;
    const weir_type *bytes = type_plain(WEIR_TYPE_VARBINARY);
    for (size_t i = 0; i < messages->count; i++) {
        if (!weir_is_null(messages->keys[i]) && !messages->keys[i].bytes) {
            trial_fail(trial, "For no key, set weir_null().", "it left a message's key unset");
        }
        value_check(trial, bytes, messages->keys[i]);
        value_check(trial, bytes, messages->values[i]);
        if (messages->splits[i] > 0 && messages->splits[i] >= self->split_count) {
            trial_fail(trial, "A message's split is an index into the last assignment.",
                       "it gave a message of split %u, with %zu assigned", messages->splits[i],
                       self->split_count);
        }
        count_item(self, bytes, messages->values[i]);
    }
}

static weir_status poll_messages(reading *self, weir_error *error)
{
    weir_arena *arena = &self->tray.arena;
    weir_messages messages = {sizeof messages,
                              0,
                              self->limit,
                              pool_alloc(arena, self->limit, sizeof(weir_value)),
                              pool_alloc(arena, self->limit, sizeof(weir_value)),
                              pool_alloc(arena, 1, sizeof(weir_value)),
                              pool_alloc(arena, self->limit, sizeof(uint32_t)),
                              pool_alloc(arena, self->limit, sizeof(int64_t)),
                              arena};
    weir_assignment news = {sizeof news};
    weir_status status =
        self->calls->poll(self->opened->state, &messages, &news, trial_deadline(), error);
    if (status != WEIR_OK) {
        return status;
    }
    if (news.change != WEIR_UNCHANGED) {
        if (messages.count > 0) {
            trial_fail(self->source->trial, "Give them in two polls.",
                       "it gave both messages and a change of splits");
        }
        self->split_count = news.change == WEIR_ASSIGNED ? news.count : 0;
        return WEIR_AGAIN;
    }
    check_count(self, messages.count, 1);
    check_messages(self, &messages);
    self->calls->advance(self->opened->state, messages.count);
    return WEIR_OK;
}

/* False for an outage or the like, which is left to `read`. */
static bool peek(reading *self, fence *room, weir_error *error)
{
    return self->calls->read_at(self->opened->state, 0, room->bytes, room->size, trial_deadline(),
                                error) == WEIR_OK;
}

/* The first byte of a stored stream is read in both ways. */
static weir_status read_bytes(reading *self, weir_error *error)
{
    weir_stream stream = {sizeof stream, "the stream", .size = -1};
    if (!self->has_stream) {
        weir_status status =
            self->calls->next_stream(self->opened->state, &stream, trial_deadline(), error);
        if (status != WEIR_OK) {
            return status;
        }
    }
    fence first = fence_make(1), room = fence_make(self->limit);
    bool has_first = self->calls->read_at && stream.size > 0 && peek(self, &first, error);
    size_t size = 0;
    weir_status status = self->calls->read(self->opened->state, room.bytes, room.size, &size,
                                           trial_deadline(), error);
    if (status == WEIR_OK) {
        check_count(self, size, 1);
        self->count += size;
    }
    if (status == WEIR_OK && has_first && first.bytes[0] != room.bytes[0]) {
        trial_fail(self->source->trial, "\"read_at\" must not move \"read\".",
                   "its two ways of reading disagree");
    }
    fence_free(&first);
    fence_free(&room);
    self->has_stream = status != WEIR_END;
    return self->has_stream ? status : WEIR_AGAIN;
}

static weir_status call_once(reading *self)
{
    tray_clear(&self->tray);
    weir_backlog backlog = {sizeof backlog, WEIR_UNSET, WEIR_UNSET, WEIR_UNSET};
    if (self->calls->measure_backlog) {
        self->calls->measure_backlog(self->opened->state, &backlog);
    }
    if (self->calls->keep_alive) {
        self->calls->keep_alive(self->opened->state);
    }
    if (self->calls->read_rows) {
        return read_rows(self, use_error(self->source));
    }
    return (self->calls->poll ? poll_messages : read_bytes)(self, use_error(self->source));
}

/* WEIR_AGAIN if it stays quiet. */
static weir_status read_once(reading *self)
{
    trial *trial = self->source->trial;
    trial_doing(trial, "reading up to %zu items, after %zu", self->limit, self->count);
    weir_deadline start = weir_now();
    weir_status status;
    do {
        status = call_once(self);
        if (status == WEIR_AGAIN &&
            weir_now() - start > (self->count > 0 ? QUIET_MS : FIRST_QUIET_MS)) {
            return WEIR_AGAIN;
        }
    } while (trial_repeats(trial, status, start, &self->source->error));
    return trial_expect(trial, status, self->calls->read_rows ? MAY_END | MAY_REFUSE : MAY_END,
                        &self->source->error);
}

void reading_go_on(reading *self, size_t count)
{
    for (size_t bad = 0; self->count < count && !self->has_ended && bad < MOST_BAD_RECORDS;) {
        weir_status status = read_once(self);
        if (status == WEIR_AGAIN) {
            return;
        }
        self->has_ended = status == WEIR_END;
        bad += status == WEIR_BAD_RECORD;
    }
}

reading *reading_start(use *source, weir_value position, size_t limit)
{
    reading *self = pool_alloc(source->trial->pool, 1, sizeof *self);
    *self = (reading){source, source->factory->declared.source, use_open_at(source, 0, 1, position),
                      limit};
    if (!self->opened) {
        return NULL;
    }
    tray_init(&self->tray, source->table.row_type, source->plan.row_kinds);
    return self;
}

void reading_stop(reading *self)
{
    use_close(self->source, self->opened);
    tray_free(&self->tray);
}
