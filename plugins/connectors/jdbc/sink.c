#include "sink.h"

#include "stride.h"
#include "writer.h"

#include <stdlib.h>
#include <weir/util/clock.h>
#include <weir/util/errand.h>

typedef struct {
    const jdbc_plan *plan;
    stride stride;
    /* libpq blocks to look up a host's name, so it is used only on this errand's thread. */
    weir_errand errand;

    /* While the errand runs, the rest is its own. */
    changes rows;
    writer writer;
    weir_status outcome;
    weir_error failure;
    int64_t retry_count;        /* of the write at hand */
    weir_deadline outage_start; /* WEIR_UNSET while the database can be reached */
} jdbc_sink;

weir_status jdbc_sink_open(const void *state, const weir_task *task, void **instance,
                           weir_error *error)
{
    (void)task;
    const jdbc_plan *plan = state;
    jdbc_sink *self = malloc(sizeof *self);
    if (!self) {
        return weir_out_of_memory(error);
    }
    *self = (jdbc_sink){
        .plan = plan,
        .stride = {.most = plan->most_rows, .length = plan->most_rows},
        .outage_start = WEIR_UNSET,
    };
    weir_error_init(&self->failure);
    if (!writer_init(&self->writer, plan) || !changes_init(&self->rows)) {
        jdbc_sink_close(self);
        return weir_out_of_memory(error);
    }
    *instance = self;
    return WEIR_OK;
}

void jdbc_sink_close(void *instance)
{
    jdbc_sink *self = instance;
    session_interrupt(&self->writer.session);
    weir_errand_cancel(&self->errand);
    writer_free(&self->writer);
    changes_free(&self->rows);
    free(self);
}

/* As in Flink, the job then starts again from its last checkpoint, if it has one. */
static weir_status give_up(const char *option, weir_error *error)
{
    weir_error_hint(error, "'%s' allows no more tries. Without that option, weir keeps trying.",
                    option);
    error->is_setback = true;
    return WEIR_FATAL;
}

static weir_status connect_in_time(jdbc_sink *self, weir_error *error)
{
    if (self->outage_start == WEIR_UNSET) {
        self->outage_start = weir_now();
    }
    weir_status status = writer_connect(&self->writer, error);
    if (status != WEIR_RETRY) {
        self->outage_start = WEIR_UNSET;
    } else if (weir_now() - self->outage_start >= self->plan->longest_outage_ms) {
        return give_up("connection.max-retry-timeout", error);
    }
    return status;
}

static weir_status commit_within_retries(jdbc_sink *self, weir_error *error)
{
    weir_status status = writer_commit(&self->writer, &self->rows, error);
    self->retry_count = status == WEIR_RETRY ? self->retry_count + 1 : 0;
    return self->retry_count > self->plan->most_retries ? give_up("sink.max-retries", error)
                                                        : status;
}

/* The outcome goes past the errand, which would repeat a WEIR_RETRY without the host's pauses. */
static weir_status attempt(void *context, weir_error *unused)
{
    (void)unused;
    jdbc_sink *self = context;
    self->outcome = connect_in_time(self, &self->failure);
    if (self->outcome == WEIR_OK) {
        self->outcome = commit_within_retries(self, &self->failure);
    }
    return WEIR_OK;
}

/* Starts a transaction with the rows from `first` on, or goes on waiting for it. */
static weir_status transact(jdbc_sink *self, const weir_batch *batch, size_t first,
                            weir_deadline deadline, weir_error *error)
{
    if (!self->errand.running) {
        size_t most = stride_next(&self->stride, batch->count - first);
        weir_status status = changes_take(&self->rows, self->plan, batch, first, most, error);
        if (status != WEIR_OK) {
            return status;
        }
    }
    weir_status status = weir_errand_run(&self->errand, attempt, self, deadline, error);
    if (status != WEIR_OK) {
        return status;
    }
    if (self->outcome != WEIR_OK) {
        weir_error_copy(error, &self->failure);
    }
    return self->outcome;
}

static weir_status write_rows(void *instance, const weir_batch *batch, size_t *next,
                              weir_deadline deadline, weir_error *error)
{
    jdbc_sink *self = instance;
    while (*next < batch->count) {
        weir_status status = transact(self, batch, *next, deadline, error);
        if (status == WEIR_OK) {
            stride_note_written(&self->stride, self->rows.row_count);
            *next += self->rows.row_count;
        } else if (status != WEIR_BAD_RECORD ||
                   stride_note_refused(&self->stride, self->rows.row_count)) {
            return status;
        }
        if (*next < batch->count && weir_now() >= deadline) {
            return WEIR_AGAIN;
        }
    }
    return WEIR_OK;
}

const weir_sink jdbc_sink_calls = {
    .struct_size = sizeof(weir_sink),
    .write_rows = write_rows,
    .upserts = true,
};
