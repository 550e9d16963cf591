#include "plan/guarantee.h"

static bool can_resume_from_state(const wiring *source)
{
    const binding *connector = source->connector;
    return connector->plan.can_replay &&
           (source->kind == DEALS_IN_STREAMS || connector->factory->declared.source->save);
}

static const char *why_no_position(const job *planned, const job_source *source)
{
    const wiring *wiring = source->wiring;
    if (!wiring) {
        return "each run makes the same rows again";
    }
    const char *why = "cannot be read again from a position";
    if (can_resume_from_state(wiring)) {
        why = "keeps no position without --state-dir";
    } else if (wiring->connector->plan.can_replay) {
        why = "keeps no position as it is run here";
    }
    return pool_printf(planned->pool, "%s %s", wiring->options.owner, why);
}

static void refuse(const job_sink *sink, const char *reason, const char *hint, problem *problem)
{
    problem_set(problem, sink->wiring->table->name.place, "%s cannot be written exactly once: %s",
                sink->wiring->options.owner, reason);
    problem_hint(problem, "%sOr ask only for at-least-once, which may repeat rows after a crash.",
                 hint);
}

static const char *how_to_keep_position(const wiring *source)
{
    if (source && can_resume_from_state(source)) {
        return "Give weir a --state-dir. ";
    }
    return source && source->connector->plan.can_replay
               ? "Name a consumer group for it, run it from a config directory, or give weir a "
                 "--state-dir. "
               : "Read from a source that resumes. ";
}

/* One atomic commit must cover the position and every sink that is in a transaction. */
static void check_transactions(const job *planned, const job_source *source, problem *problem)
{
    const wiring *leader = source->store == STORE_IN_SOURCE ? source->wiring : NULL;
    for (size_t i = 0; i < source->sink_count; i++) {
        const job_sink *sink = source->sinks[i];
        const binding *connector = sink->wiring->connector;
        if (connector->plan.delivery != WEIR_DELIVERY_TRANSACTION) {
            continue;
        }
        leader = leader ? leader : sink->wiring;
        const weir_sink *calls = connector->factory->declared.sink;
        if (!source->resumes) {
            refuse(sink, why_no_position(planned, source), how_to_keep_position(source->wiring),
                   problem);
        } else if (leader->connector->factory->manifest != connector->factory->manifest) {
            refuse(sink,
                   pool_printf(planned->pool, "it cannot share a transaction with %s",
                               leader->options.owner),
                   "Move one of them to another job. ", problem);
        } else if (source->store == STORE_IN_STATE_DIR &&
                   !(calls->transaction->commit && calls->transaction->recall)) {
            refuse(sink, "its connector can do that only for its own sources", "", problem);
        }
    }
}

void guarantee_plan(const job *planned, job_source *source, problem *problem)
{
    const wiring *wiring = source->wiring;
    if (wiring && wiring->connector->plan.stores_position) {
        source->store = STORE_IN_SOURCE;
        source->resumes = true;
    } else if (wiring && planned->state_folder &&
               wiring->connector->table.resume != WEIR_RESUME_NEVER) {
        source->store = STORE_IN_STATE_DIR;
        source->resumes = can_resume_from_state(wiring);
    }
    check_transactions(planned, source, problem);
}

const char *guarantee_describe(const job *planned, const job_source *source, const job_sink *sink)
{
    const weir_plan *plan = &sink->wiring->connector->plan;
    if (plan->is_unconfirmed) {
        return "none: nothing confirms that a row has arrived";
    }
    if (!source->resumes) {
        return pool_printf(planned->pool, "none across a restart: %s",
                           why_no_position(planned, source));
    }
    return plan->delivery == WEIR_DELIVERY_FLUSH ? "at-least-once" : "exactly-once";
}
