/* Takes a sink through checkpoints, and through what recovery asks of it after a crash. */
#include "verify/checks.h"
#include "verify/isolation.h"
#include "verify/tables.h"
#include "verify/writing.h"

static use *plan_sink(trial *self)
{
    const factory *sink = trial_factory(self, KIND_SINK);
    return use_plan(use_start(self, sink, widest_table(self, sink)));
}

static bool can_commit(const use *sink)
{
    const weir_transaction *transaction = sink->factory->declared.sink->transaction;
    return sink->plan.delivery == WEIR_DELIVERY_TRANSACTION && transaction->commit &&
           transaction->recall;
}

static const char *stage(use *sink, instance *opened)
{
    (void)sink_write(sink, opened);
    const char *token = sink_prepare(sink, opened);
    if (!*token) {
        trial_fail(sink->trial, "What has no token is never published.",
                   "it gave no token for what it took");
    }
    return token;
}

static size_t deliver(use *sink, instance *opened, int64_t number)
{
    size_t taken = sink_write(sink, opened);
    const char *token = sink_prepare(sink, opened);
    if (*token) {
        sink_publish(sink, opened, token, "for the first time");
    }
    if (can_commit(sink)) {
        sink_commit(sink, opened, number);
    }
    return taken;
}

static instance *start_task(use *sink)
{
    instance *opened = use_open(sink);
    if (can_commit(sink)) {
        (void)sink_recall(sink, opened);
    }
    return opened;
}

void stock_source(const use *source)
{
    bool is_due = source->plan.can_replay && may_write(source->trial->request);
    const factory *twin = is_due ? trial_factory(source->trial, KIND_SINK) : NULL;
    use *sink = twin ? use_start(source->trial, twin, source->table.row_type) : NULL;
    if (sink && use_try_plan(sink)) {
        instance *opened = start_task(sink);
        (void)deliver(sink, opened, 1);
        use_close(sink, opened);
        use_release(sink);
    }
}

const char *check_writing(trial *self)
{
    use *sink = plan_sink(self);
    instance *opened = start_task(sink);
    if (*sink_prepare(sink, opened)) {
        trial_fail(self, "It appends nothing if nothing was written.",
                   "it gave a token for no rows");
    }
    size_t taken = deliver(sink, opened, 1);
    (void)sink_write(sink, opened);
    sink_abort(sink, opened);
    if (sink->plan.delivery == WEIR_DELIVERY_TRANSACTION) {
        use_close(sink, opened); /* it need not go on */
        opened = start_task(sink);
    }
    taken += deliver(sink, opened, 2);
    (void)sink_write(sink, opened);
    use_close(sink, opened); /* as when another part of the job fails */
    use_release(sink);
    return pool_printf(self->pool, "%zu items in two checkpoints; one aborted and one left open",
                       taken);
}

static void publish_again(use *sink, instance *opened, const char *token, const char *how)
{
    uint64_t before = trial_folder_size(sink->trial);
    sink_publish(sink, opened, token, how);
    uint64_t after = trial_folder_size(sink->trial);
    if (after != before) {
        trial_fail(sink->trial, publishing_rule, "its files went from %llu to %llu bytes",
                   (unsigned long long)before, (unsigned long long)after);
    }
}

static void check_sweeping(use *sink, instance *opened, const char *token)
{
    const weir_staging *staging = sink->factory->declared.sink->staging;
    if (!staging->list_staged || !staging->sweep) {
        return;
    }
    if (!sink_lists(sink, opened, token)) {
        trial_fail(sink->trial, "It would stay for ever.",
                   "it left out %s, which an earlier task staged", token);
    }
    sink_sweep(sink, opened, token);
    if (sink_lists(sink, opened, token)) {
        trial_fail(sink->trial, "", "it still has %s, which was swept", token);
    }
}

const char *check_publishing(trial *self)
{
    use *sink = plan_sink(self);
    if (sink->plan.delivery != WEIR_DELIVERY_TOKENS) {
        return NULL;
    }
    uint64_t size_at_first = trial_folder_size(self);
    instance *opened = use_open(sink);
    const char *published = stage(sink, opened);
    sink_publish(sink, opened, published, "for the first time");
    publish_again(sink, opened, published, "a second time");
    const char *committed = stage(sink, opened);
    const char *abandoned = stage(sink, opened);
    sink_abort(sink, opened);
    use_close(sink, opened);
    use_release(sink);

    sink = plan_sink(self);
    opened = use_open(sink);
    publish_again(sink, opened, published, "again, after a restart");
    sink_publish(sink, opened, committed, "after an abort and a restart");
    publish_again(sink, opened, committed, "a second time");
    check_sweeping(sink, opened, abandoned);
    use_close(sink, opened);
    use_release(sink);
    return trial_folder_size(self) > size_at_first
               ? "again, and after a restart, adds nothing"
               : "again, and after a restart, succeeds; whether that doubles rows cannot be seen "
                 "from here";
}

const char *check_transactions(trial *self)
{
    use *sink = plan_sink(self);
    if (!can_commit(sink)) {
        return NULL;
    }
    instance *opened = start_task(sink);
    (void)deliver(sink, opened, 1);
    (void)deliver(sink, opened, 2);
    (void)sink_write(sink, opened);
    (void)sink_prepare(sink, opened);
    use_close(sink, opened);
    opened = use_open(sink);
    int64_t recalled = sink_recall(sink, opened);
    if (recalled != 2) {
        trial_fail(self, "By that number the host tells which rows to write again.",
                   "it gave %lld, but the last committed was 2", (long long)recalled);
    }
    use_close(sink, opened);
    use_release(sink);
    return "after a restart, it recalls the last that was committed";
}
