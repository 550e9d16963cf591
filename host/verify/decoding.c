#include "verify/decoding.h"

#include "base/text.h"

#include <weir/util/clock.h>

/* Damage can make a stream claim rows without end, so the steps are counted. */
enum { MOST_STEPS = 2000, MOST_IDLE_STEPS = 1000, FIRST_WINDOW = 7 };

use *start_decoder(trial *trial, const factory *decoder, const weir_type *row_type, bool as_stream)
{
    use *started = use_start(trial, decoder, row_type);
    started->table.in_container = as_stream;
    return started;
}

decoding *decoding_open(use *decoder, row_taker *take, void *context)
{
    decoding *self = pool_alloc(decoder->trial->pool, 1, sizeof *self);
    *self = (decoding){decoder, use_open(decoder), .input = {decoder->trial->pool}, .take = take,
                       .context = context};
    tray_init(&self->tray, decoder->table.row_type, decoder->plan.row_kinds);
    return self;
}

void decoding_close(decoding *self)
{
    decoding_settle(self);
    use_close(self->use, self->opened);
    tray_free(&self->tray);
}

static void hand_over_rows(decoding *self)
{
    const row_list *list = &self->tray.collector.list;
    tray_check(&self->tray, self->use->trial);
    for (size_t i = 0; i < list->count && self->take; i++) {
        self->take(self->context, list->rows[i], (weir_row_kind)list->kinds[i]);
    }
    tray_clear(&self->tray);
}

void decoding_settle(decoding *self)
{
    hand_over_rows(self);
    loan_end(&self->input);
}

static weir_status judge(decoding *self, weir_status status, unsigned allowed)
{
    if (ran_out_of_memory(status, &self->use->error)) {
        trial_fail(
            self->use->trial,
            "Check a length or count against the bytes that remain, before allocating for it.",
            "it ran out of memory");
    }
    return trial_expect(self->use->trial, status, allowed, &self->use->error);
}

static weir_status read_record(decoding *self, weir_value record)
{
    const weir_decoding_format *format = self->use->factory->declared.decoding_format;
    const char *bytes = lend_bytes(&self->input, record.bytes, weir_size(record));
    collector *rows = &self->tray.collector;
    size_t before = rows->list.count;
    weir_deadline start = weir_now();
    weir_status status;
    do {
        status = format->decode(self->opened->state, bytes, weir_size(record), &rows->shared,
                                use_error(self->use));
        rows->list.count = status == WEIR_OK ? rows->list.count : before;
    } while (trial_repeats(self->use->trial, status, start, &self->use->error));
    return judge(self, status, MAY_REFUSE);
}

typedef struct {
    weir_input input; /* first, so that read_at can find the rest */
    weir_value bytes;
    size_t start; /* of the window */
    size_t end;
    size_t idle_steps;
} stream_window;

static weir_status read_at(weir_input *input, int64_t offset, char *into, size_t size,
                           weir_error *error)
{
    weir_value all = ((const stream_window *)input)->bytes;
    if (offset < 0 || offset > all.size || size > (size_t)(all.size - offset)) {
        return WEIR_FAIL(error, WEIR_FATAL, "the stream ends before that");
    }
    if (size > 0) {
        memcpy(into, all.bytes + offset, size);
    }
    return WEIR_OK;
}

/* It starts small and about doubles, so records are met cut at many places. */
static void widen(decoding *self, stream_window *window)
{
    decoding_settle(self);
    size_t wanted = window->end + (window->end - window->start) + FIRST_WINDOW + window->end / 8;
    window->end = wanted < weir_size(window->bytes) ? wanted : weir_size(window->bytes);
    window->input.size = window->end - window->start;
    window->input.data =
        lend_bytes(&self->input, window->bytes.bytes + window->start, window->input.size);
    window->input.at_end = window->end == weir_size(window->bytes);
}

static void check_step(decoding *self, stream_window *window, weir_status status, bool has_rows)
{
    const weir_input *input = &window->input;
    if (input->consumed > input->size || (status == WEIR_AGAIN && input->at_end)) {
        trial_fail(self->use->trial, "At the end, a record that is cut short is a bad record.",
                   "it consumed, or asked for, bytes that there are not");
    }
    window->idle_steps = has_rows || input->consumed > 0 ? 0 : window->idle_steps + 1;
    if (window->idle_steps == MOST_IDLE_STEPS) {
        trial_fail(self->use->trial,
                   "A job would hang here. A step consumes bytes, adds rows or ends the stream.",
                   "it made no progress in %d steps", MOST_IDLE_STEPS);
    }
}

static weir_status step(decoding *self, stream_window *window)
{
    const weir_container_reader *container =
        self->use->factory->declared.decoding_format->container;
    weir_input *input = &window->input;
    collector *rows = &self->tray.collector;
    size_t before = rows->list.count;
    weir_deadline start = weir_now();
    weir_status status;
    do {
        input->consumed = 0;
        input->record = weir_null();
        input->ends_batch = input->is_one_row = false;
        status = container->step(self->opened->state, input, &rows->shared, use_error(self->use));
        rows->list.count = status == WEIR_OK ? rows->list.count : before;
    } while (status == WEIR_RETRY &&
             trial_repeats(self->use->trial, status, start, &self->use->error));
    judge(self, status, MAY_WAIT | MAY_END | MAY_REFUSE | MAY_STOP);
    check_step(self, window, status, rows->list.count > before || input->is_one_row);
    window->start += input->consumed;
    input->data += input->consumed;
    input->size -= input->consumed;
    if (status == WEIR_AGAIN) {
        widen(self, window);
    } else if (input->ends_batch) {
        hand_over_rows(self);
    }
    return status;
}

/* Goes on past a bad record where a job with dead letters would. WEIR_AGAIN: the steps ran out. */
static weir_status read_stream(decoding *self, weir_value bytes, weir_value position, size_t steps)
{
    const weir_container_reader *container =
        self->use->factory->declared.decoding_format->container;
    weir_status status = container->begin
                             ? container->begin(self->opened->state, position, use_error(self->use))
                             : WEIR_OK;
    judge(self, status, 0);
    stream_window window = {{sizeof window.input, .total_size = bytes.size, .read_at = read_at},
                            bytes};
    widen(self, &window);
    weir_status worst = WEIR_OK;
    weir_error failure = self->use->error;
    bool goes_on = true;
    for (size_t taken = 0; goes_on && taken < steps; taken += status == WEIR_AGAIN ? 0 : 1) {
        status = step(self, &window);
        if (status > WEIR_END && worst == WEIR_OK) {
            worst = status;
            failure = self->use->error;
        }
        bool is_passed = status == WEIR_BAD_RECORD &&
                         (!weir_is_null(window.input.record) || window.input.is_one_row);
        goes_on = status == WEIR_OK || status == WEIR_AGAIN || is_passed;
    }
    decoding_settle(self);
    self->use->error = failure;
    return worst == WEIR_OK && goes_on ? WEIR_AGAIN : worst;
}

weir_status decoding_read(decoding *self, weir_value parcel)
{
    bool is_stream = self->use->table.in_container;
    trial_doing(self->use->trial, "decoding the %s %s (%zu byte%s) as %s",
                is_stream ? "stream" : "record", weir_quote(parcel.bytes, weir_size(parcel)).text,
                weir_size(parcel), plural(weir_size(parcel)),
                weir_type_name(self->use->table.row_type).text);
    weir_status status =
        is_stream ? read_stream(self, parcel, weir_null(), MOST_STEPS) : read_record(self, parcel);
    return status == WEIR_AGAIN ? WEIR_OK : status;
}

weir_status decoding_read_in_two(decoding *self, weir_value stream, size_t steps)
{
    trial_doing(self->use->trial, "decoding a stream of %s, and resuming it after %zu steps",
                weir_type_name(self->use->table.row_type).text, steps);
    weir_status status = read_stream(self, stream, weir_null(), steps);
    if (status != WEIR_AGAIN) {
        return status;
    }
    weir_buffer position = weir_buffer_make();
    self->use->factory->declared.decoding_format->container->save(self->opened->state, &position);
    must(position.failed ? NULL : &position);
    status = read_stream(self, stream,
                         position.size > 0 ? weir_bytes(position.data, position.size) : weir_null(),
                         MOST_STEPS);
    weir_buffer_free(&position);
    return status == WEIR_AGAIN ? WEIR_OK : status;
}
