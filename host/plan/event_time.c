/* WATERMARK. It never changes a row, and serves only sinks that commit partitions by time. */
#include "plan/planner.h"

#include "base/log.h"
#include "base/text.h"

#include <strings.h>

static const expr *plan_time(planner *p, const range *columns, const sql_expr *syntax)
{
    const expr *time = plan_expr(p, &(scope){(range *)columns, 1}, syntax);
    if (!weir_type_is_timestamp(time->type)) {
        problem_set(p->problem, syntax->place, "a watermark needs a timestamp, not %s",
                    type_label(time->type).text);
        problem_hint(p->problem, "A computed column can make one: ts AS TO_TIMESTAMP_LTZ(ms, 3).");
    }
    return time;
}

/* Of the usual form, ts - INTERVAL '5' SECOND. */
static int64_t lag_of(planner *p, const range *columns, const sql_expr *watermark)
{
    if (watermark->kind != SQL_CALL || !text_is(watermark->name, "-") ||
        watermark->argument_count != 2) {
        return 0;
    }
    const expr *lag = plan_expr(p, &(scope){(range *)columns, 1}, watermark->arguments[1]);
    bool is_known = lag->kind == EXPR_CONSTANT && lag->type->id == WEIR_TYPE_INTERVAL_MILLIS;
    return is_known && !expr_is_null(lag) ? lag->constant.integer : 0;
}

void plan_watermark(planner *p, job_source *source, const range *columns)
{
    const sql_table *table = source->wiring->table;
    sql_name name = table->watermark_column;
    source->watermark = plan_time(p, columns, &(sql_expr){SQL_NAME, name.place, name.text});
    const sql_expr *formula = table->watermark;
    if (formula->kind != SQL_CALL || strcasecmp(formula->name, "SOURCE_WATERMARK") != 0) {
        source->watermark = plan_time(p, columns, formula);
        source->watermark_lag_ms = lag_of(p, columns, formula);
    }
}

bool may_need_watermark(const job_source *source)
{
    for (size_t i = 0; i < source->sink_count; i++) {
        const wiring *sink = source->sinks[i]->wiring;
        if (sink->partition_slots.count > 0 &&
            sink->connector->factory->declared.sink->staging->commit_partitions) {
            return true;
        }
    }
    return false;
}

const char *watermark_zone(const planner *p, const job_sink *sink)
{
    for (size_t i = 0; i < p->job->source_count; i++) {
        const job_source *source = p->job->sources[i];
        if (source->watermark && job_source_reaches(source, sink)) {
            return source->watermark->type->id == WEIR_TYPE_TIMESTAMP ? "UTC" : p->b->zone_name;
        }
    }
    return NULL;
}

void plan_event_time(planner *p, job_source *source)
{
    for (size_t i = 0; source->wiring && !source->tracks_time && i < source->sink_count; i++) {
        source->tracks_time = source->sinks[i]->wiring->connector->plan.needs_watermark;
        if (source->tracks_time && !source->watermark) {
            log_event(WEIR_LOG_WARNING,
                      "table \"%s\" commits by partition time, but table \"%s\" has no WATERMARK. "
                      "Partitions are committed only when its input ends or goes quiet",
                      source->sinks[i]->name, source->name);
        }
    }
    int64_t own = source->wiring ? source->wiring->config.idle_timeout_ms : WEIR_UNSET;
    source->idle_timeout_ms = own == WEIR_UNSET ? p->job->settings.idle_timeout_ms : own;
}
