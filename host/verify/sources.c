/* Reads a little from a source, and has it resume. */
#include "base/hash_set.h"
#include "expr/types.h"
#include "verify/checks.h"
#include "verify/tables.h"
#include "verify/values.h"

#include <weir/util/clock.h>
#include <weir/util/compare.h>

enum { LIMIT = 3, MOST_CALLS = 200, QUIET_MS = 1000, FIRST_QUIET_MS = 5000 };

typedef struct {
    use *source;
    const weir_source *calls;
    instance *opened;
    tray tray;
    size_t split_count;
    bool has_stream;
    size_t count;    /* of rows, messages or bytes */
    uint64_t digest; /* of what the last call gave */
} reading;

static void check_count(reading *self, size_t count, size_t least)
{
    if (count < least || count > LIMIT) {
        trial_fail(self->source->trial,
                   "WEIR_OK comes with at least one item, and no more than there is room for. With "
                   "none, answer WEIR_AGAIN or WEIR_END.",
                   "it gave %zu", count);
    }
    self->count += count;
}

static weir_status read_rows(reading *self, weir_error *error)
{
    const row_list *list = &self->tray.collector.list;
    const weir_type *row_type = self->source->table.row_type;
    weir_status status = self->calls->read_rows(self->opened->state, &self->tray.collector.shared,
                                                LIMIT, trial_deadline(), error);
    if (status == WEIR_OK) {
        check_count(self, list->count, 1);
        tray_check(&self->tray, self->source->trial);
        self->digest = weir_hash(row_type, row_value(row_type, list->rows[0]));
    }
    return status;
}

static void check_messages(reading *self, const weir_messages *messages)
{
    trial *trial = self->source->trial;
    const weir_type *bytes = type_plain(WEIR_TYPE_VARBINARY);
    for (size_t i = 0; i < messages->count; i++) {
        value_check(trial, bytes, messages->keys[i]);
        value_check(trial, bytes, messages->values[i]);
        if (messages->splits[i] > 0 && messages->splits[i] >= self->split_count) {
            trial_fail(trial, "A message's split is an index into the last assignment.",
                       "it gave a message of split %u, with %zu assigned", messages->splits[i],
                       self->split_count);
        }
    }
    self->digest = weir_hash(bytes, messages->values[0]);
}

static weir_status poll_messages(reading *self, weir_error *error)
{
    weir_arena *arena = &self->tray.arena;
    weir_messages messages = {sizeof messages,
                              0,
                              LIMIT,
                              pool_alloc(arena, LIMIT, sizeof(weir_value)),
                              pool_alloc(arena, LIMIT, sizeof(weir_value)),
                              pool_alloc(arena, 1, sizeof(weir_value)),
                              pool_alloc(arena, LIMIT, sizeof(uint32_t)),
                              pool_alloc(arena, LIMIT, sizeof(int64_t)),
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

static weir_status read_bytes(reading *self, weir_error *error)
{
    if (!self->has_stream) {
        weir_stream stream = {sizeof stream, "the stream", .size = -1};
        weir_status status =
            self->calls->next_stream(self->opened->state, &stream, trial_deadline(), error);
        self->has_stream = status == WEIR_OK;
        return self->has_stream ? WEIR_AGAIN : status;
    }
    fence room = fence_make(LIMIT);
    size_t size = 0;
    weir_status status =
        self->calls->read(self->opened->state, room.bytes, LIMIT, &size, trial_deadline(), error);
    fence_free(&room);
    if (status == WEIR_OK) {
        check_count(self, size, 1);
    }
    self->has_stream = status != WEIR_END;
    return self->has_stream ? status : WEIR_AGAIN;
}

/* Gives WEIR_OK, WEIR_END, or WEIR_AGAIN if it stays quiet. */
static weir_status read_once(reading *self)
{
    trial *trial = self->source->trial;
    weir_status (*read)(reading *, weir_error *) = self->calls->read_rows ? read_rows
                                                   : self->calls->poll    ? poll_messages
                                                                          : read_bytes;
    trial_doing(trial, "reading up to %d items, after %zu", LIMIT, self->count);
    weir_deadline start = weir_now();
    weir_status status;
    do {
        tray_clear(&self->tray);
        status = read(self, use_error(self->source));
        if (status == WEIR_AGAIN &&
            weir_now() - start > (self->count > 0 ? QUIET_MS : FIRST_QUIET_MS)) {
            return WEIR_AGAIN;
        }
    } while (trial_repeats(trial, status, start, &self->source->error));
    unsigned allowed = self->calls->read_rows ? MAY_END | MAY_REFUSE : MAY_END;
    return trial_expect(trial, status, allowed, &self->source->error) == WEIR_END ? WEIR_END
                                                                                  : WEIR_OK;
}

/* NULL if it refuses the position. */
static reading *start_reading(use *source, weir_value position)
{
    reading *self = pool_alloc(source->trial->pool, 1, sizeof *self);
    *self =
        (reading){source, source->factory->declared.source, use_open_at(source, 0, 1, position)};
    if (!self->opened) {
        return NULL;
    }
    tray_init(&self->tray, source->table.row_type, source->plan.row_kinds);
    return self;
}

static void stop_reading(reading *self)
{
    use_close(self->source, self->opened);
    tray_free(&self->tray);
}

static use *plan_source(trial *self)
{
    const factory *source = trial_factory(self, KIND_SOURCE);
    use *planned = use_plan(use_start(self, source, widest_table(self, source)));
    stock_source(planned);
    return planned;
}

static void call_the_optional(reading *self)
{
    trial_doing(self->source->trial, "asking how far behind it is, and keeping it alive");
    weir_backlog backlog = {sizeof backlog, WEIR_UNSET, WEIR_UNSET, WEIR_UNSET};
    if (self->calls->measure_backlog) {
        self->calls->measure_backlog(self->opened->state, &backlog);
    }
    if (self->calls->keep_alive) {
        self->calls->keep_alive(self->opened->state);
    }
}

const char *check_reading(trial *self)
{
    use *source = plan_source(self);
    reading *task = must(start_reading(source, weir_null()));
    weir_status status = WEIR_OK;
    for (size_t i = 0; i < MOST_CALLS && status == WEIR_OK; i++) {
        call_the_optional(task);
        status = read_once(task);
    }
    stop_reading(task);
    use_release(source);
    if (task->count == 0) {
        trial_skip(self, "Point its options at some data.", "it gave nothing to look at");
    }
    const char *unit = task->calls->read_rows ? "rows" : task->calls->poll ? "messages" : "bytes";
    return pool_printf(self->pool, "%zu %s%s", task->count, unit,
                       status == WEIR_END ? ", to its end" : "");
}

/* The digest of what follows `calls` reads, or 0 if nothing does. */
static uint64_t read_on(reading *task, size_t calls, weir_buffer *position)
{
    for (size_t i = 0; i < calls; i++) {
        if (read_once(task) != WEIR_OK) {
            trial_skip(task->source->trial, "Point its options at more data.",
                       "it gave too little to stop in the middle of");
        }
    }
    if (position) {
        trial_doing(task->source->trial, "saving its position");
        task->calls->save(task->opened->state, position);
    }
    uint64_t next = read_once(task) == WEIR_OK ? task->digest : 0;
    stop_reading(task);
    return next;
}

const char *check_resuming(trial *self)
{
    if (!trial_factory(self, KIND_SOURCE)->declared.source->save) {
        return NULL;
    }
    use *source = plan_source(self);
    weir_buffer saved = weir_buffer_make();
    uint64_t expected = read_on(must(start_reading(source, weir_null())), 2, &saved);
    bool is_repeatable = read_on(must(start_reading(source, weir_null())), 2, NULL) == expected;
    fence position = fence_copy(saved.data, saved.size);
    reading *resumed = start_reading(source, weir_bytes(position.bytes, position.size));
    if (!resumed) {
        trial_fail(self, "", "it refused the position that it had saved: %s",
                   source->error.message);
    }
    if (read_on(resumed, 0, NULL) != expected && is_repeatable) {
        trial_doing(self, "resuming from %s", weir_quote(position.bytes, position.size).text);
        trial_fail(self, "A restart would lose or repeat records.",
                   "it went on with another record than the one that was next");
    }
    reading *misled = start_reading(source, weir_bytes("\xff?", 2));
    if (misled) {
        stop_reading(misled);
    }
    use_release(source);
    return is_repeatable ? "it goes on with the record that was next"
                         : "it takes its position; its records differ from run to run";
}
