/* Reads from a table's first file, for a format that takes the columns from a header or footer. */
#include "plan/wiring.h"

#include "base/unwrap.h"
#include "expr/types.h"

#include <weir/util/clock.h>

enum { HEAD_SIZE = 1024 * 1024, LONGEST_WAIT_MS = 1500, LONGEST_READ_MS = 5000 };

/* Each read opens the source anew, so that planning leaves nothing open. */
typedef struct {
    weir_file shown;
    wiring *table;
} first_file;

/* A piece of the file, or else its head. */
typedef struct {
    weir_buffer *head;
    int64_t offset;
    char *into;
    size_t size;
    int64_t file_size; /* the answer */
} request;

static weir_status read_stream(wiring *self, void *instance, const char *name, const request *asked,
                               weir_error *error)
{
    const weir_source *source = self->connector->factory->declared.source;
    weir_deadline deadline = weir_now() + LONGEST_READ_MS;
    weir_status status;
    if (asked->head) {
        unwrapper *bytes = must(unwrapper_create(source, instance));
        unwrapper_start(bytes, name, self->framing.is_text);
        status = unwrapper_read_head(bytes, HEAD_SIZE, asked->head, deadline, error);
        unwrapper_destroy(bytes);
    } else {
        do {
            status =
                source->read_at(instance, asked->offset, asked->into, asked->size, deadline, error);
        } while (status == WEIR_AGAIN && weir_now() < deadline);
    }
    return status != WEIR_AGAIN
               ? status
               : WEIR_FAIL(error, WEIR_RETRY, "could not read its columns from %s in %d s", name,
                           LONGEST_READ_MS / 1000);
}

static weir_status read_first_stream(wiring *self, void *instance, request *asked,
                                     weir_error *error)
{
    const weir_source *source = self->connector->factory->declared.source;
    weir_deadline deadline = weir_now() + LONGEST_WAIT_MS;
    weir_status status = WEIR_END;
    /* An empty file has no header to give. */
    while (status == WEIR_END && (!asked->head || asked->head->size == 0)) {
        weir_stream stream = {sizeof stream, "", .size = -1};
        do { /* a watched folder may hold back a file that has just come */
            status = source->next_stream(instance, &stream, deadline, error);
        } while (status == WEIR_AGAIN && weir_now() < deadline);
        if (status != WEIR_OK || stream.size < 0) {
            return status == WEIR_OK ? WEIR_END
                                     : status; /* what is not stored can be read only once */
        }
        asked->file_size = stream.size;
        status = stream.size > 0 || asked->head
                     ? read_stream(self, instance, stream.name, asked, error)
                     : WEIR_END;
    }
    return status;
}

static weir_status open_and_read(wiring *self, void *state, request *asked, weir_error *error)
{
    const factory *source = self->connector->factory;
    void *shared = NULL;
    weir_task task = {sizeof task, self->connector->table.host, .count = 1, .shared = &shared,
                      .position = weir_null()};
    void *instance;
    weir_status status = factory_open(source, state, &task, &instance, error);
    if (status == WEIR_OK) {
        vitals_enter(source->plugin);
        status = read_first_stream(self, instance, asked, error);
        factory_close(source, instance);
    }
    return status;
}

static weir_status plan_and_read(wiring *self, request *asked, weir_error *error)
{
    static const weir_usage everything = {sizeof everything, NULL};
    const factory *source = self->connector->factory;
    weir_table table = self->connector->table;
    table.row_type = type_row(self->context->pool, NULL, NULL, 0);
    table.used = &everything;
    table.resume = WEIR_RESUME_NEVER;
    table.checkpoint_interval_ms = WEIR_UNSET;
    weir_plan plan;
    weir_status status = factory_plan(source, &table, &plan, error);
    if (status == WEIR_OK) {
        status = open_and_read(self, plan.state, asked, error);
        factory_release(source, plan.state);
    }
    return status;
}

static weir_status read_at(const weir_file *file, int64_t offset, char *into, size_t size,
                           weir_error *error)
{
    request asked = {NULL, offset, into, size};
    weir_status status = plan_and_read(((const first_file *)file)->table, &asked, error);
    if (status < WEIR_RETRY && (status != WEIR_OK || asked.file_size != file->size)) {
        return WEIR_FAIL(error, WEIR_FATAL, "its first file changed while its columns were read");
    }
    return status;
}

bool wiring_read_head(wiring *self, weir_value *head)
{
    /* Only stored streams can be read at an offset, so this keeps planning off the network. */
    if (self->is_sink || self->kind != DEALS_IN_STREAMS ||
        !self->connector->factory->declared.source->read_at) {
        return false;
    }
    weir_error error;
    weir_error_init(&error);
    weir_buffer bytes = weir_buffer_make();
    request asked = {&bytes};
    weir_status status = plan_and_read(self, &asked, &error);
    if (status >= WEIR_RETRY) {
        wiring_blame(self, self->connector, &error, self->context->problem);
    }
    size_t size = bytes.size;
    *head = weir_bytes(pool_take(self->context->pool, &bytes), size);
    first_file *file = pool_alloc(self->context->pool, 1, sizeof *file);
    *file = (first_file){{sizeof file->shown, asked.file_size, read_at}, self};
    self->value->table.file = &file->shown;
    return size > 0 && status < WEIR_RETRY;
}
