#include "sink.h"

#include "metadata.h"
#include "recall.h"

#include <stdlib.h>
#include <weir/util/clock.h>

enum {
    RUN_SIZE = 256,
    /* The most that a batch, and each record in it, add. The broker's limit is on the batch. */
    BATCH_OVERHEAD = 61,
    RECORD_OVERHEAD = 36,
};

typedef struct kafka_sink {
    const kafka_sink_plan *plan;
    kafka_routes routes;

    kafka_transaction *transaction; /* for 'exactly-once', with the producer; else NULL */
    kafka_recaller recaller;
    kafka_producer own_producer;

    rd_kafka_message_t run[RUN_SIZE];
} kafka_sink;

static kafka_producer *producer_of(kafka_sink *sink)
{
    return sink->transaction ? &sink->transaction->session->producer : &sink->own_producer;
}

static weir_status find_route(kafka_sink *sink, weir_value topic, const kafka_route **route,
                              weir_deadline deadline, weir_error *error)
{
    weir_status status = kafka_find_route(&sink->routes, topic, route, deadline, error);
    if (status == WEIR_OK) {
        producer_of(sink)->last_topic = (*route)->name;
    }
    return status;
}

static size_t size_of(weir_value bytes)
{
    return weir_is_null(bytes) ? 0 : weir_size(bytes);
}

/* librdkafka copies the bytes, but does not declare them const. */
static void *bytes_of(weir_value bytes)
{
    return weir_is_null(bytes) ? NULL : (void *)bytes.bytes;
}

static size_t record_size(const weir_messages *messages, size_t index)
{
    return size_of(messages->keys[index]) + size_of(messages->values[index]) + RECORD_OVERHEAD;
}

static size_t topic_limit(const kafka_sink *sink, const kafka_route *route)
{
    return sink->plan->counts_on_compression ? SIZE_MAX : route->limits.batch_size;
}

/* Refuses here what the broker would refuse later, when it could no longer be a bad record. */
static weir_status check_message(const kafka_sink *sink, const kafka_route *route, weir_value key,
                                 size_t record, weir_error *error)
{
    size_t size = BATCH_OVERHEAD + record;
    if (size > sink->plan->max_message_size) {
        weir_error_set(error, "cannot write a message of %zu bytes: the limit is %zu", size,
                       sink->plan->max_message_size);
        weir_error_hint(error,
                        "Raise 'properties.max.request.size' and the topic's "
                        "max.message.bytes, and keep 'properties.buffer.memory' above them.");
    } else if (size > topic_limit(sink, route)) {
        weir_error_set(error, "cannot write a message of %zu bytes: topic \"%s\" takes %zu", size,
                       route->name, route->limits.batch_size);
        weir_error_hint(error, "Raise the topic's max.message.bytes. If such messages are sure to "
                               "fit once compressed, set 'properties.compression.type' and "
                               "'properties.max.request.size' instead.");
    } else if (route->limits.needs_key && weir_is_null(key)) {
        weir_error_set(error, "cannot write a message without a key to the compacted topic \"%s\"",
                       route->name);
        weir_error_hint(error, "Set 'key.format' and 'key.fields', and give every row a key.");
    } else {
        return WEIR_OK;
    }
    return WEIR_BAD_RECORD;
}

/*
 * librdkafka's batch size is fixed before any topic is known. So for a topic that takes less, no
 * more is queued at a time than would fit in one batch. False if the queue must empty first.
 */
static bool take_ration(kafka_sink *sink, const kafka_route *route, size_t record)
{
    if (route->limits.batch_size >= sink->plan->max_batch_size) {
        return true;
    }
    size_t *rationed = &producer_of(sink)->rationed;
    bool fits = *rationed == 0 || BATCH_OVERHEAD + *rationed + record <= route->limits.batch_size;
    *rationed += fits ? record : 0;
    return fits;
}

/* If the queue is only full, waits for room; WEIR_OK then means that it is worth trying again. */
static weir_status after_refusal(kafka_sink *sink, const kafka_route *route,
                                 rd_kafka_resp_err_t code, weir_deadline deadline,
                                 weir_error *error)
{
    if (code != RD_KAFKA_RESP_ERR__QUEUE_FULL) {
        return kafka_producer_undelivered(producer_of(sink), code, route->name, error);
    }
    int time_left = weir_time_left(deadline);
    weir_status status = kafka_producer_check(producer_of(sink), time_left, error);
    return status == WEIR_OK && time_left == 0 ? WEIR_AGAIN : status;
}

/* Queues a run of messages in one call, at half the cost of one call each. It takes no metadata. */
static weir_status write_run(kafka_sink *sink, const weir_messages *messages, size_t *next,
                             weir_deadline deadline, weir_error *error)
{
    const kafka_route *route = NULL;
    weir_status status = find_route(sink, weir_null(), &route, deadline, error);
    if (status != WEIR_OK) {
        return status;
    }
    size_t count = 0;
    for (size_t i = *next; i < messages->count && count < RUN_SIZE; i++) {
        size_t size = record_size(messages, i);
        status = check_message(sink, route, messages->keys[i], size, error);
        if (status != WEIR_OK || !take_ration(sink, route, size)) {
            break;
        }
        sink->run[count++] = (rd_kafka_message_t){.key = bytes_of(messages->keys[i]),
                                                  .key_len = size_of(messages->keys[i]),
                                                  .payload = bytes_of(messages->values[i]),
                                                  .len = size_of(messages->values[i])};
    }
    if (count == 0) {
        return status == WEIR_OK ? kafka_producer_flush(producer_of(sink), deadline, error)
                                 : status;
    }
    producer_of(sink)->queued += (uint64_t)rd_kafka_produce_batch(
        route->topic, route->partition, RD_KAFKA_MSG_F_COPY, sink->run, (int)count);
    /* Once the queue is full it refuses the rest of the run, so the order is kept. */
    size_t taken = 0;
    while (taken < count && !sink->run[taken].err) {
        taken++;
    }
    *next += taken;
    return taken == count ? WEIR_OK
                          : after_refusal(sink, route, sink->run[taken].err, deadline, error);
}

static rd_kafka_resp_err_t produce(kafka_sink *sink, const kafka_route *route, weir_value key,
                                   weir_value value, const kafka_envelope *envelope)
{
    rd_kafka_headers_t *headers = envelope->header_count ? kafka_make_headers(envelope) : NULL;
    rd_kafka_resp_err_t code = rd_kafka_producev(
        sink->routes.client->handle, RD_KAFKA_VTYPE_RKT, route->topic, RD_KAFKA_VTYPE_PARTITION,
        route->partition, RD_KAFKA_VTYPE_MSGFLAGS, RD_KAFKA_MSG_F_COPY, RD_KAFKA_VTYPE_KEY,
        bytes_of(key), size_of(key), RD_KAFKA_VTYPE_VALUE, bytes_of(value), size_of(value),
        RD_KAFKA_VTYPE_TIMESTAMP, envelope->timestamp_ms, RD_KAFKA_VTYPE_HEADERS, headers,
        RD_KAFKA_VTYPE_END);
    if (headers && code) {
        rd_kafka_headers_destroy(headers);
    }
    return code;
}

static weir_status write_one(kafka_sink *sink, const weir_messages *messages, size_t *next,
                             weir_deadline deadline, weir_error *error)
{
    const weir_table *table = sink->plan->table;
    kafka_envelope envelope;
    weir_status status = kafka_fill_envelope(
        table, &messages->metadata[*next * table->metadata_count], &envelope, error);
    if (status != WEIR_OK) {
        return status;
    }
    const kafka_route *route = NULL;
    size_t size = record_size(messages, *next) + envelope.header_size;
    status = find_route(sink, envelope.topic, &route, deadline, error);
    if (status == WEIR_OK) {
        status = check_message(sink, route, messages->keys[*next], size, error);
    }
    if (status != WEIR_OK) {
        return status;
    }
    if (!take_ration(sink, route, size)) {
        return kafka_producer_flush(producer_of(sink), deadline, error);
    }
    rd_kafka_resp_err_t code =
        produce(sink, route, messages->keys[*next], messages->values[*next], &envelope);
    if (code) {
        return after_refusal(sink, route, code, deadline, error);
    }
    producer_of(sink)->queued++;
    ++*next;
    return WEIR_OK;
}

static weir_status write_messages(void *instance, const weir_messages *messages, size_t *next,
                                  weir_deadline deadline, weir_error *error)
{
    kafka_sink *sink = instance;
    bool has_metadata = sink->plan->table->metadata_count > 0;
    weir_status status =
        sink->transaction ? kafka_transaction_begin(sink->transaction, deadline, error) : WEIR_OK;
    if (status == WEIR_OK) {
        status = kafka_producer_check(producer_of(sink), 0, error);
    }
    while (status == WEIR_OK && *next < messages->count) {
        status = has_metadata ? write_one(sink, messages, next, deadline, error)
                              : write_run(sink, messages, next, deadline, error);
    }
    return status;
}

static weir_status prepare(void *instance, weir_buffer *token, weir_deadline deadline,
                           weir_error *error)
{
    (void)token;
    kafka_sink *sink = instance;
    if (sink->transaction && !kafka_transaction_is_open(sink->transaction)) {
        return WEIR_OK; /* if it was aborted, the commit says so */
    }
    return kafka_producer_flush(producer_of(sink), deadline, error);
}

static void abort_transaction(void *instance)
{
    kafka_sink *sink = instance;
    if (sink->transaction) {
        kafka_transaction_abort(sink->transaction);
    }
}

static weir_status recall(void *instance, uint32_t task_index, int64_t *number,
                          weir_deadline deadline, weir_error *error)
{
    kafka_sink *sink = instance;
    return kafka_recall(&sink->recaller, sink->transaction, task_index, number, deadline, error);
}

static weir_status commit(void *instance, int64_t number, weir_deadline deadline, weir_error *error)
{
    kafka_sink *sink = instance;
    return kafka_commit_number(sink->transaction, number, deadline, error);
}

weir_status kafka_open_sink(const void *state, const weir_task *task, void **instance,
                            weir_error *error)
{
    const kafka_sink_plan *plan = state;
    kafka_sink *sink = calloc(1, sizeof *sink);
    if (!sink) {
        return weir_out_of_memory(error);
    }
    sink->plan = plan;
    sink->routes =
        (kafka_routes){.plan = plan, .task_index = task->index, .known = weir_buffer_make()};
    weir_status status =
        plan->config->guarantee == KAFKA_EXACTLY_ONCE
            ? kafka_transaction_add_sink(task, &sink->routes, &sink->transaction, error)
            : kafka_producer_open(&sink->own_producer, rd_kafka_conf_dup(plan->conf),
                                  plan->config->servers, task->host, error);
    if (status != WEIR_OK) {
        free(sink);
        return WEIR_FATAL;
    }
    sink->routes.client = sink->own_producer.client; /* a transaction sets it for each session */
    *instance = sink;
    return WEIR_OK;
}

/* What is still queued belongs to no checkpoint, so the source will give it again. */
static void close_own_producer(kafka_sink *sink)
{
    kafka_client *client = sink->own_producer.client;
    kafka_close_routes(&sink->routes);
    (void)rd_kafka_purge(client->handle, RD_KAFKA_PURGE_F_QUEUE | RD_KAFKA_PURGE_F_INFLIGHT |
                                             RD_KAFKA_PURGE_F_NON_BLOCKING);
    rd_kafka_poll(client->handle, 0);
    kafka_client_close(client);
}

void kafka_close_sink(void *instance)
{
    kafka_sink *sink = instance;
    if (sink->transaction) {
        kafka_recaller_free(&sink->recaller);
        kafka_transaction_leave(sink->transaction, &sink->routes);
    } else {
        close_own_producer(sink);
    }
    free(sink);
}

static const weir_transaction transaction_callbacks = {
    .struct_size = sizeof transaction_callbacks,
    .recall = recall,
    .commit = commit,
};

const weir_sink kafka_sink_callbacks = {
    .struct_size = sizeof(weir_sink),
    .write_messages = write_messages,
    .prepare = prepare,
    .abort = abort_transaction,
    .transaction = &transaction_callbacks,
};

const weir_sink kafka_upsert_sink_callbacks = {
    .struct_size = sizeof(weir_sink),
    .write_messages = write_messages,
    .prepare = prepare,
    .abort = abort_transaction,
    .transaction = &transaction_callbacks,
    .upserts = true,
};
