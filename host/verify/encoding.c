#include "verify/encoding.h"

#include "runtime/framing.h"
#include "verify/checks.h"
#include "verify/loan.h"
#include "verify/random.h"
#include "verify/values.h"

#include <weir/util/clock.h>

static const char earlier_bytes[] = "an earlier record";

typedef struct {
    use *use;
    const weir_encoding_format *format;
    const weir_container_writer *container; /* or NULL */
    void *target;                           /* the encoder, or its stream */
    weir_buffer out;
    weir_buffer stream;
} encoding;

use *plan_encoder(trial *trial, const factory *encoder, const weir_type *row_type, bool as_stream)
{
    unsigned row_kinds = WEIR_INSERT;
    for (;;) {
        use *planned = use_start(trial, encoder, row_type);
        planned->table.in_container = as_stream && encoder->declared.encoding_format->container;
        planned->table.row_kinds = row_kinds;
        bool was_told = row_kinds != WEIR_INSERT;
        row_kinds = use_plan(planned)->plan.row_kinds;
        if (was_told || row_kinds == WEIR_INSERT) {
            return planned;
        }
        use_release(planned);
    }
}

static weir_status call_once(encoding *self, const weir_value *row, weir_row_kind kind)
{
    self->out.size = 0;
    if (self->container) {
        return self->container->write(self->target, row, kind, &self->out, use_error(self->use));
    }
    weir_append_text(&self->out, earlier_bytes);
    weir_status status =
        self->format->encode(self->target, row, kind, &self->out, use_error(self->use));
    if (self->out.size < strlen(earlier_bytes) ||
        memcmp(self->out.data, earlier_bytes, strlen(earlier_bytes)) != 0) {
        trial_fail(self->use->trial, "The buffer holds other records. Only append to it.",
                   "it changed bytes that were in its buffer before");
    }
    return status;
}

static bool encode_one(encoding *self, size_t number, sent_row *sent)
{
    trial *trial = self->use->trial;
    const weir_type *row_type = self->use->table.row_type;
    sent->values = random_row(&trial->random, trial->pool, row_type, number);
    sent->kind = random_kind(&trial->random, self->use->table.row_kinds);
    if (self->use->plan.passes_null && weir_is_null(sent->values[0])) {
        return false;
    }
    loan input = {trial->pool};
    const weir_value *lent = lend_row(&input, row_type, sent->values);
    trial_doing(trial, "encoding %s as %s",
                value_text(trial->pool, row_type, row_value(row_type, lent)),
                weir_type_name(row_type).text);
    weir_deadline start = weir_now();
    weir_status status;
    do {
        status = call_once(self, lent, sent->kind);
    } while (trial_repeats(trial, status, start, &self->use->error));
    loan_end(&input);
    return trial_expect(trial, status, MAY_REFUSE, &self->use->error) == WEIR_OK;
}

static void add_parcel(weir_arena *pool, shipment *made, const char *bytes, size_t size)
{
    APPEND(pool, made->parcels, made->parcel_count,
           weir_bytes(pool_text(pool, bytes ? bytes : "", size), size));
}

static void keep_output(encoding *self, shipment *made, bool as_stream)
{
    must(self->out.failed ? NULL : self);
    if (self->container) {
        weir_append(&self->stream, self->out.data, self->out.size);
        return;
    }
    const char *record = self->out.data + strlen(earlier_bytes);
    size_t size = self->out.size - strlen(earlier_bytes);
    if (as_stream) {
        framing usual = {self->format->is_text ? FRAMING_NEWLINE : FRAMING_VARINT};
        framing_append(&usual, &self->stream, record, size);
    } else {
        add_parcel(self->use->trial->pool, made, record, size);
    }
}

static void keep_container_output(encoding *self, weir_status status)
{
    trial_expect(self->use->trial, status, 0, &self->use->error);
    keep_output(self, NULL, true);
    self->out.size = 0;
}

static void encode_all(encoding *self, size_t count, bool as_stream, shipment *made)
{
    trial *trial = self->use->trial;
    weir_error refusal;
    weir_error_init(&refusal);
    for (size_t i = 0; i < count; i++) {
        sent_row sent;
        if (encode_one(self, i, &sent)) {
            APPEND(trial->pool, made->rows, made->row_count, sent);
            keep_output(self, made, as_stream);
        } else if (self->use->error.message[0]) {
            refusal = self->use->error;
        }
        self->out.size = 0;
        if (i == count / 2 && self->container && self->container->flush) {
            trial_doing(trial, "flushing a stream");
            keep_container_output(
                self, self->container->flush(self->target, &self->out, use_error(self->use)));
        }
    }
    if (made->row_count == 0) {
        trial_doing(trial, "encoding %zu rows of %s", count,
                    weir_type_name(self->use->table.row_type).text);
        trial_fail(trial, "Its plan should refuse a column that it cannot write.",
                   "it refused them all, the last with: %s", refusal.message);
    }
}

shipment encode_random_rows(use *encoder, size_t count, bool as_stream)
{
    trial *trial = encoder->trial;
    const weir_encoding_format *format = encoder->factory->declared.encoding_format;
    instance *opened = use_open(encoder);
    encoding self = {encoder,
                     format,
                     encoder->table.in_container ? format->container : NULL,
                     opened->state,
                     weir_buffer_make(),
                     weir_buffer_make()};
    shipment made = {0};
    if (self.container) {
        trial_doing(trial, "beginning a stream");
        keep_container_output(&self, self.container->begin(opened->state, &self.target, &self.out,
                                                           use_error(encoder)));
    }
    encode_all(&self, count, as_stream, &made);
    if (self.container) {
        trial_doing(trial, "finishing a stream");
        (void)self.container->buffered(self.target);
        keep_container_output(&self,
                              self.container->finish(self.target, &self.out, use_error(encoder)));
        self.container->end(self.target);
    }
    if (as_stream) {
        add_parcel(trial->pool, must(self.stream.failed ? NULL : &made), self.stream.data,
                   self.stream.size);
    }
    use_close(encoder, opened);
    weir_buffer_free(&self.out);
    weir_buffer_free(&self.stream);
    return made;
}

void exercise_encoder(use *encoder)
{
    (void)encode_random_rows(encoder, 4, encoder->table.in_container);
}
