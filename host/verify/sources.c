/* Reads a little from a source, and has it resume. */
#include "verify/checks.h"
#include "verify/reading.h"
#include "verify/tables.h"

enum { BATCH = 3, MOST_ITEMS = 600, ITEMS_BEFORE_SAVING = 2 };

static use *plan_source(trial *self)
{
    const factory *source = trial_factory(self, KIND_SOURCE);
    use *planned = use_plan(use_start(self, source, widest_table(self, source)));
    stock_source(planned);
    return planned;
}

static const reading *read_and_stop(reading *task, size_t count)
{
    reading_go_on(task, count);
    reading_stop(task);
    return task;
}

static const reading *read_one_by_one(use *source)
{
    return read_and_stop(must(reading_start(source, weir_null(), 1)), REMEMBERED_ITEMS);
}

/* Whether `other` has the items of `whole` from number `from` on, as far as both go. */
static bool agrees(const reading *whole, size_t from, const reading *other)
{
    for (size_t i = from; i < whole->count && i < REMEMBERED_ITEMS; i++) {
        if (i - from < other->count ? other->digests[i - from] != whole->digests[i]
                                    : other->has_ended) {
            return false;
        }
    }
    return true;
}

typedef enum { SAME, OTHER, UNREPEATABLE } likeness;

/* Its records may hold the time or a random number, so a difference counts only if a reading after
 * `other` is just like the one before it. */
static likeness compare(const reading *before, size_t from, const reading *other)
{
    if (agrees(before, from, other)) {
        return SAME;
    }
    const reading *after = read_one_by_one(before->source);
    bool is_repeatable = after->count == before->count && agrees(before, 0, after);
    return is_repeatable && other->split_count <= 1 ? OTHER : UNREPEATABLE;
}

const char *check_reading(trial *self)
{
    use *source = plan_source(self);
    const weir_source *calls = source->factory->declared.source;
    bool can_compare = !calls->read && (source->plan.can_replay || calls->save);
    const reading *singly = can_compare ? read_one_by_one(source) : NULL;
    const reading *task =
        read_and_stop(must(reading_start(source, weir_null(), BATCH)), MOST_ITEMS);
    if (singly && compare(singly, 0, task) == OTHER) {
        trial_doing(self, "reading %d at a time", BATCH);
        trial_fail(self,
                   "The items of one call need memory of their own, which lasts until their batch "
                   "is done.",
                   "it gave other records than when it gave one at a time");
    }
    use_release(source);
    if (task->count == 0) {
        trial_skip(self, "Point its options at some data.", "it gave nothing to look at");
    }
    const char *unit = calls->read_rows ? "rows" : calls->poll ? "messages" : "bytes";
    return pool_printf(self->pool, "%zu %s%s", task->count, unit,
                       task->has_ended ? ", to its end" : "");
}

/* Gives the reading, which goes on after it has saved. */
static const reading *save_on_the_way(use *source, fence *position)
{
    reading *task = must(reading_start(source, weir_null(), 1));
    reading_go_on(task, ITEMS_BEFORE_SAVING);
    weir_buffer saved = weir_buffer_make();
    trial_doing(source->trial, "saving its position");
    task->calls->save(task->opened->state, &saved);
    *position = fence_copy(saved.data, saved.size);
    weir_buffer_free(&saved);
    if (task->count < ITEMS_BEFORE_SAVING ||
        read_and_stop(task, REMEMBERED_ITEMS)->count == ITEMS_BEFORE_SAVING) {
        trial_skip(source->trial, "Point its options at more data.",
                   "it gave too little to stop in the middle of");
    }
    return task;
}

const char *check_resuming(trial *self)
{
    const weir_source *calls = trial_factory(self, KIND_SOURCE)->declared.source;
    if (!calls->save || calls->read) {
        return NULL;
    }
    use *source = plan_source(self);
    fence position;
    const reading *whole = save_on_the_way(source, &position);
    reading *resumed = reading_start(source, weir_bytes(position.bytes, position.size), 1);
    if (!resumed) {
        trial_fail(self, "", "it refused the position that it had saved: %s",
                   source->error.message);
    }
    likeness found = compare(whole, ITEMS_BEFORE_SAVING,
                             read_and_stop(resumed, REMEMBERED_ITEMS - ITEMS_BEFORE_SAVING));
    if (found == OTHER) {
        trial_doing(self, "resuming from %s", weir_quote(position.bytes, position.size).text);
        trial_fail(self, "A restart would lose or repeat records.",
                   "it went on with another record than the one that was next");
    }
    reading *misled = reading_start(source, weir_bytes("\xff?", 2), 1);
    if (misled) {
        reading_stop(misled);
    }
    use_release(source);
    return found == SAME ? "it goes on with the record that was next"
                         : "it takes its position; its records differ from run to run";
}
