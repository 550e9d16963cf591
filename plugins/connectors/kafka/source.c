#include "source.h"

#include "phases.h"
#include "properties.h"

#include <stdio.h>
#include <stdlib.h>

static weir_status headers(void *instance, size_t index, weir_arena *arena, weir_value *map,
                           weir_error *error)
{
    const kafka_source *source = instance;
    return kafka_fetcher_headers(&source->fetcher, index, arena, map, error);
}

static void advance(void *instance, size_t count)
{
    kafka_source *source = instance;
    kafka_fetcher_advance(&source->fetcher, count);
}

static void keep_alive(void *instance)
{
    kafka_source *source = instance;
    if (source->plan->joins) {
        kafka_fetcher_keep_alive(&source->fetcher);
    }
}

static weir_status commit(void *instance, const weir_commit *checkpoint, weir_deadline deadline,
                          weir_error *error)
{
    kafka_source *source = instance;
    /* The host has no splits from WEIR_REVOKING on, though they are here until the next poll. */
    if (!source->plan->joins || checkpoint->count == 0) {
        return WEIR_OK;
    }
    if (checkpoint->count != source->splits.count) {
        return WEIR_FAIL(error, WEIR_FATAL, "cannot commit %zu notes for %zu partitions",
                         checkpoint->count, source->splits.count);
    }
    kafka_fetcher_keep_alive(&source->fetcher);
    bool is_lost = kafka_source_has_lost_splits(source) ||
                   kafka_group_has_dropped(&source->group, source->client);
    weir_status status =
        kafka_keeper_commit(&source->keeper, &source->splits, is_lost, source->locator.origin,
                            checkpoint->notes, deadline, error);
    if (status == WEIR_OK && source->plan->tally) {
        kafka_tally_reached(source->plan->tally, &source->splits);
    }
    source->commit_was_refused = status == WEIR_END;
    return status;
}

/* An outage is as silent as an idle partition, so only the cluster's last answer counts. */
static weir_deadline caught_up_at(void *instance, size_t index)
{
    const kafka_source *source = instance;
    const kafka_split *split = index < source->splits.count ? &source->splits.items[index] : NULL;
    return split && (split->is_caught_up || split->is_deleted || kafka_split_is_done(split))
               ? source->client->heard_at
               : WEIR_UNSET;
}

static void measure_backlog(void *instance, weir_backlog *backlog)
{
    const kafka_source *source = instance;
    backlog->is_bounded = source->plan->config->bound != KAFKA_UNBOUNDED;
    bool knows_its_splits = source->phase > LOCATING;
    if (knows_its_splits) {
        backlog->records_left = kafka_fetcher_records_left(&source->fetcher);
    }
}

/* For "weir reset", which polls nothing. */
static weir_status survey_unless_polled(kafka_source *source, weir_deadline deadline,
                                        weir_error *error)
{
    return source->survey.is_first && !source->was_polled
               ? kafka_source_survey(source, deadline, error)
               : WEIR_OK;
}

static weir_status read_notes(void *instance, weir_assignment *all, weir_deadline deadline,
                              weir_error *error)
{
    kafka_source *source = instance;
    weir_status status = survey_unless_polled(source, deadline, error);
    if (status == WEIR_OK) {
        status = kafka_take_census(&source->census, source->partitions, all, deadline, error);
    }
    if (status == WEIR_OK && !source->survey.is_first) {
        all->store = source->survey.store;
    }
    return status;
}

static weir_status reset(void *instance, weir_deadline deadline, weir_error *error)
{
    kafka_source *source = instance;
    weir_status status = survey_unless_polled(source, deadline, error);
    return status == WEIR_OK ? weir_errand_run(&source->resetting, kafka_reset_offsets,
                                               &source->resetter, deadline, error)
                             : status;
}

/* A short session would run out between two of the usual heartbeats. */
static void fit_heartbeat(rd_kafka_conf_t *conf)
{
    enum { USUAL_MS = 3000, BEATS_PER_SESSION = 3 };
    int64_t fitting_ms = kafka_integer_property(conf, "session.timeout.ms") / BEATS_PER_SESSION + 1;
    if (kafka_integer_property(conf, "heartbeat.interval.ms") == USUAL_MS &&
        fitting_ms < USUAL_MS) {
        char text[sizeof "-2147483648"];
        (void)snprintf(text, sizeof text, "%d", (int)fitting_ms);
        (void)rd_kafka_conf_set(conf, "heartbeat.interval.ms", text, NULL, 0); /* it is in range */
    }
}

static weir_status open_consumer(kafka_source *source, weir_error *error)
{
    rd_kafka_conf_t *conf = rd_kafka_conf_dup(source->plan->conf);
    kafka_tune_fetching(conf);
    fit_heartbeat(conf);
    rd_kafka_conf_set_rebalance_cb(conf, kafka_on_rebalance);

    /* Two members with one static id would fence each other. */
    kafka_property_text id = kafka_property(conf, "group.instance.id");
    if (id.text[0] && source->task->count > 1) {
        char own_id[sizeof id.text + 16];
        (void)snprintf(own_id, sizeof own_id, "%s-%u", id.text, source->task->index);
        (void)rd_kafka_conf_set(conf, "group.instance.id", own_id, NULL, 0); /* takes any text */
    }
    return kafka_client_open(RD_KAFKA_CONSUMER, conf, source->plan->config->servers,
                             source->task->host, &source->client, error);
}

weir_status kafka_open_source(const void *state, const weir_task *task, void **instance,
                              weir_error *error)
{
    const kafka_source_plan *plan = state;
    kafka_source *source = malloc(sizeof *source);
    if (!source) {
        return weir_out_of_memory(error);
    }
    *source = (kafka_source){.plan = plan, .task = task};
    if (open_consumer(source, error) != WEIR_OK) {
        free(source);
        return WEIR_FATAL;
    }
    kafka_client *client = source->client;
    client->owner = &source->group;
    (void)rd_kafka_poll_set_consumer(client->handle); /* fails only without a group.id */
    source->partitions = rd_kafka_topic_partition_list_new(0);
    source->survey = (kafka_survey){.plan = plan, .client = client, .is_first = true};
    source->locator = (kafka_locator){.plan = plan, .client = client, .all = source->partitions};
    source->census = (kafka_census){.client = client};
    source->ending = (kafka_ending){.plan = plan, .task = task, .client = client};
    source->resetter = (kafka_resetter){client, plan->group, source->partitions};
    kafka_fetcher_init(&source->fetcher, plan, client, &source->splits);
    if (kafka_keeper_open(&source->keeper, plan, task, client, error) != WEIR_OK) {
        kafka_close_source(source);
        return WEIR_FATAL;
    }
    *instance = source;
    return WEIR_OK;
}

void kafka_close_source(void *instance)
{
    kafka_source *source = instance;
    weir_errand_cancel(&source->surveying);
    weir_errand_cancel(&source->locating);
    weir_errand_cancel(&source->resetting);
    kafka_census_free(&source->census);
    kafka_ending_free(&source->ending);
    kafka_keeper_close(&source->keeper);
    kafka_source_drop_splits(source);
    (void)kafka_group_assign(&source->group, source->client, NULL); /* a rebalance may be waiting */
    kafka_fetcher_free(&source->fetcher);
    kafka_drop_list(&source->partitions);
    kafka_drop_list(&source->survey.partitions);
    free(source->survey.store);
    kafka_drop_list(&source->locator.wanted);
    kafka_drop_list(&source->locator.starts);
    kafka_drop_list(&source->locator.committed);
    kafka_client_close(source->client);
    free(source);
}

static const weir_position_store consumer_group = {
    .struct_size = sizeof consumer_group,
    .commit = commit,
    .reset = reset,
    .read_notes = read_notes,
};

const weir_source kafka_source_callbacks = {
    .struct_size = sizeof(weir_source),
    .poll = kafka_source_poll,
    .advance = advance,
    .headers = headers,
    .position_store = &consumer_group,
    .keep_alive = keep_alive,
    .caught_up_at = caught_up_at,
    .measure_backlog = measure_backlog,
};

const weir_source kafka_upsert_source_callbacks = {
    .struct_size = sizeof(weir_source),
    .poll = kafka_source_poll,
    .advance = advance,
    .headers = headers,
    .position_store = &consumer_group,
    .keep_alive = keep_alive,
    .caught_up_at = caught_up_at,
    .measure_backlog = measure_backlog,
    .upserts = true,
};
