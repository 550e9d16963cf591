#include "runtime/deliver.h"

#include "runtime/dead_letters.h"
#include "runtime/patience.h"
#include "runtime/recovery.h"

#include <weir/util/clock.h>

/* Several INSERTs into one sink add their rows one after the other. The sink is to see them in the
 * order of their records, as an upsert needs. This is a stable counting sort. */
static bool order_by_record(task *self, row_list *list)
{
    size_t sorted = 1;
    while (sorted < list->count && list->origins[sorted - 1] <= list->origins[sorted]) {
        sorted++;
    }
    if (sorted >= list->count) {
        return true;
    }
    size_t count = list->count;
    size_t *starts = weir_alloc_zeroed(self->arena, self->record_count + 2, sizeof *starts);
    row_list ordered = {weir_alloc(self->arena, count * sizeof *list->rows),
                        weir_alloc(self->arena, count),
                        weir_alloc(self->arena, count * sizeof *list->origins), count, count};
    if (!starts || !ordered.rows || !ordered.kinds || !ordered.origins) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        starts[list->origins[i] + 1]++;
    }
    for (size_t record = 0; record < self->record_count; record++) {
        starts[record + 1] += starts[record];
    }
    for (size_t i = 0; i < count; i++) {
        size_t to = starts[list->origins[i]]++;
        ordered.rows[to] = list->rows[i];
        ordered.kinds[to] = list->kinds[i];
        ordered.origins[to] = list->origins[i];
    }
    *list = ordered;
    return true;
}

static weir_deadline after(int64_t limit_ms)
{
    return limit_ms > 0 && limit_ms < INT32_MAX ? weir_now() + limit_ms : INT64_MAX;
}

static weir_status begin(task *self, outlet *to)
{
    to->has_begun = true;
    to->has_rows = false;
    to->checkpoint_by = after(to->sink->wiring->connector->plan.longest_wait_ms);
    if (!sink_of(to)->staging->begin) {
        return WEIR_OK;
    }
    patience waiting = {.callee = &to->parts.connector};
    do {
        waiting.status = sink_of(to)->staging->begin(enter(waiting.callee),
                                                     anchor_of(self, self->first_split).text,
                                                     call_deadline(), &self->error);
    } while (must_repeat(self, &waiting));
    return ok_or_fatal(self, &waiting);
}

weir_status deliver_reject(task *self, outlet *to, size_t record, bad_stage stage, const expr *node)
{
    if (task_keeps_letters(self)) {
        if (!to->is_missed) {
            to->is_missed = weir_alloc_zeroed(self->arena, self->record_count, sizeof(bool));
        }
        if (!to->is_missed) {
            return task_out_of_memory(self);
        }
        if (to->is_missed[record]) {
            return WEIR_OK;
        }
        to->is_missed[record] = true;
    }
    task_reject(self, record, stage, to->sink, node);
    return WEIR_OK;
}

/* A record that is replayed from its dead letter must not repeat some of its rows. */
static void drop_unwanted(const task *self, outlet *to)
{
    row_list *rows = &to->pending;
    if (to->is_missed && !self->is_in_errors) {
        size_t kept = 0;
        for (size_t i = 0; i < rows->count; i++) {
            rows->rows[kept] = rows->rows[i];
            rows->kinds[kept] = rows->kinds[i];
            rows->origins[kept] = rows->origins[i];
            kept += to->is_missed[rows->origins[i]] ? 0 : 1;
        }
        rows->count = kept;
    }
    while (self->bad.exists && rows->count > 0 &&
           rows->origins[rows->count - 1] >= self->bad.record) {
        rows->count--;
    }
}

static weir_status write_pending(task *self, outlet *to)
{
    const row_list *rows = &to->pending;
    weir_batch batch = {sizeof batch, rows->count, rows->rows, rows->kinds};
    for (size_t next = 0; next < rows->count; next++) {
        size_t first = next;
        weir_status status = to->writer->write(to->writer, &batch, &next);
        vitals_leave();
        vitals_count(TALLY_OUT, self->is_in_errors ? 0 : next - first);
        to->has_rows = to->has_rows || next > first;
        size_t taken = next > 0 && next <= rows->count ? rows->origins[next - 1] + 1 : 0;
        to->records_taken = taken > to->records_taken ? taken : to->records_taken;
        if (status != WEIR_BAD_RECORD || next >= rows->count) {
            return status == WEIR_OK || status == WEIR_FATAL
                       ? status
                       : task_fail(self, &to->parts.connector);
        }
        status = deliver_reject(self, to, rows->origins[next], to->writer->refused_at, NULL);
        if (status != WEIR_OK || !task_keeps_letters(self)) {
            return status;
        }
    }
    return WEIR_OK;
}

static weir_status deliver_to(task *self, outlet *to)
{
    if (!order_by_record(self, &to->pending)) {
        return task_out_of_memory(self);
    }
    drop_unwanted(self, to);
    if (to->pending.count == 0) {
        return WEIR_OK;
    }
    if (!to->has_begun && begin(self, to) != WEIR_OK) {
        return WEIR_FATAL;
    }
    to->quiet_at = after(to->sink->wiring->connector->plan.longest_pause_ms);
    weir_status status = write_pending(self, to);
    to->pending.count = 0;
    return status;
}

/* Sinks that promise each row once come last, so that they learn first of any record that another
 * sink refuses; and of those, files are the least likely to refuse one. */
weir_status deliver_batch(task *self)
{
    static const weir_delivery order[] = {WEIR_DELIVERY_FLUSH, WEIR_DELIVERY_TRANSACTION,
                                          WEIR_DELIVERY_TOKENS};
    for (size_t turn = 0; turn < WEIR_COUNT_OF(order); turn++) {
        for (size_t i = 0; i < self->source->sink_count; i++) {
            outlet *to = &self->outlets[i];
            if (outlet_delivery(to) == order[turn] && deliver_to(self, to) != WEIR_OK) {
                return WEIR_FATAL;
            }
        }
    }
    return WEIR_OK;
}

static bool has_staged_more_than(const task *self, size_t record_count)
{
    for (size_t i = 0; i < self->source->sink_count; i++) {
        if (outlet_stages(&self->outlets[i]) && self->outlets[i].records_taken > record_count) {
            return true;
        }
    }
    return false;
}

bool deliver_ran_ahead(const task *self)
{
    return self->bad.exists && has_staged_more_than(self, self->bad.record);
}

bool deliver_took_rows(const task *self)
{
    return has_staged_more_than(self, 0);
}
