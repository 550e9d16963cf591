#include "verify/writing.h"

#include "expr/types.h"
#include "verify/loan.h"
#include "verify/random.h"

#include <weir/util/clock.h>

enum { ITEM_COUNT = 50, LONGEST_TOKEN = 1024 };

const char publishing_rule[] =
    "After a crash the host publishes the last checkpoint again, whether or not that was done. It "
    "must succeed, and add nothing twice.";

static const char anchor[] = "0123456789abcdef";

/* The arguments of any of a sink's calls that may have to be repeated. */
typedef struct {
    use *sink;
    const weir_sink *calls;
    void *state;
    weir_batch batch;
    weir_messages messages;
    weir_output output;
    weir_value bytes;
    size_t next;
    weir_buffer token;
    const char *given_token;
    int64_t number;
} request;

typedef weir_status sink_call(request *self, weir_deadline deadline, weir_error *error);

static request request_for(use *sink, instance *opened)
{
    return (request){sink, sink->factory->declared.sink, opened->state,
                     .token = weir_buffer_make()};
}

static weir_status insist(request *self, sink_call *call, unsigned allowed)
{
    weir_deadline start = weir_now();
    weir_status status;
    do {
        status = call(self, trial_deadline(), use_error(self->sink));
    } while (trial_repeats(self->sink->trial, status, start, &self->sink->error));
    return trial_expect(self->sink->trial, status, allowed, &self->sink->error);
}

static weir_status call_write(request *self, weir_deadline deadline, weir_error *error)
{
    if (self->calls->write_rows) {
        return self->calls->write_rows(self->state, &self->batch, &self->next, deadline, error);
    }
    if (self->calls->write_messages) {
        return self->calls->write_messages(self->state, &self->messages, &self->next, deadline,
                                           error);
    }
    return self->calls->write_stream(self->state, self->output.stream, self->bytes.bytes,
                                     weir_size(self->bytes), &self->next, deadline, error);
}

static weir_status call_open_stream(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->open_stream(self->state, &self->output, deadline, error);
}

static weir_status call_close_stream(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->close_stream(self->state, self->output.stream, deadline, error);
}

static weir_status call_prepare(request *self, weir_deadline deadline, weir_error *error)
{
    self->token.size = 0;
    return self->calls->prepare(self->state, &self->token, deadline, error);
}

static weir_status call_publish(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->staging->publish(self->state, self->given_token, deadline, error);
}

static weir_status call_commit(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->transaction->commit(self->state, self->number, deadline, error);
}

static weir_status call_recall(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->transaction->recall(self->state, 0, &self->number, deadline, error);
}

static weir_status call_begin(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->staging->begin(self->state, anchor, deadline, error);
}

static weir_status call_list(request *self, weir_deadline deadline, weir_error *error)
{
    self->token.size = 0;
    return self->calls->staging->list_staged(self->state, anchor, &self->token, deadline, error);
}

static weir_status call_sweep(request *self, weir_deadline deadline, weir_error *error)
{
    return self->calls->staging->sweep(self->state, self->given_token, false, deadline, error);
}

static void make_rows(request *self, loan *input)
{
    trial *trial = self->sink->trial;
    const weir_type *row_type = self->sink->table.row_type;
    const weir_value *rows[ITEM_COUNT];
    uint8_t kinds[ITEM_COUNT];
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        rows[i] = lend_row(input, row_type, random_row(&trial->random, trial->pool, row_type, i));
        kinds[i] = WEIR_INSERT;
    }
    self->batch = (weir_batch){sizeof self->batch, ITEM_COUNT, lend_bytes(input, rows, sizeof rows),
                               lend_bytes(input, kinds, sizeof kinds)};
}

/* As messages, and as the lines of a stream. */
static void make_words(request *self, loan *input)
{
    trial *trial = self->sink->trial;
    const weir_type *string = type_plain(WEIR_TYPE_VARCHAR);
    weir_value keys[ITEM_COUNT], words[ITEM_COUNT];
    weir_buffer lines = weir_buffer_make();
    for (size_t i = 0; i < ITEM_COUNT; i++) {
        words[i] =
            lend_value(input, string, random_value(&trial->random, trial->pool, string, false));
        keys[i] = self->sink->table.has_key_format ? words[i] : weir_null();
        weir_append(&lines, words[i].bytes, weir_size(words[i]));
        weir_append_byte(&lines, '\n');
    }
    self->messages = (weir_messages){sizeof self->messages,
                                     ITEM_COUNT,
                                     ITEM_COUNT,
                                     (weir_value *)lend_bytes(input, keys, sizeof keys),
                                     (weir_value *)lend_bytes(input, words, sizeof words),
                                     (weir_value *)lend_bytes(input, NULL, 0)};
    size_t size = lines.size;
    self->bytes = weir_bytes(lend_bytes(input, pool_take(trial->pool, &lines), size), size);
}

/* Gives how many it took. */
static size_t write_items(request *self, size_t count, unsigned allowed)
{
    trial *trial = self->sink->trial;
    size_t refused = 0;
    while (self->next < count) {
        size_t from = self->next;
        trial_doing(trial, "writing %zu items, from item %zu", count, from + 1);
        weir_status status = insist(self, call_write, allowed);
        if (status == WEIR_OK ? self->next != count : self->next < from || self->next >= count) {
            trial_fail(trial, "It moves *next past each item that it takes, and no further.",
                       "it %s, and left *next at %zu",
                       status == WEIR_OK ? "answered WEIR_OK" : "refused an item", self->next);
        }
        refused += status != WEIR_OK;
        self->next += status != WEIR_OK;
    }
    if (refused == count) {
        trial_fail(trial, "Name a table that it takes, with --columns and --option.",
                   "it refused them all, the last with: %s", self->sink->error.message);
    }
    return count - refused;
}

static void write_stream(request *self)
{
    self->output = (weir_output){sizeof self->output};
    trial_doing(self->sink->trial, "opening a stream");
    (void)insist(self, call_open_stream, 0);
    (void)write_items(self, weir_size(self->bytes), 0);
}

size_t sink_write(use *sink, instance *opened)
{
    request self = request_for(sink, opened);
    if (self.calls->staging->begin) {
        trial_doing(sink->trial, "beginning a checkpoint");
        (void)insist(&self, call_begin, 0);
    }
    loan input = {sink->trial->pool};
    (self.calls->write_rows ? make_rows : make_words)(&self, &input);
    size_t taken = ITEM_COUNT;
    if (self.calls->write_stream) {
        write_stream(&self);
    } else {
        taken = write_items(&self, ITEM_COUNT, MAY_REFUSE);
    }
    loan_revoke(&input);
    if (self.calls->write_stream) {
        trial_doing(sink->trial, "closing a stream");
        (void)insist(&self, call_close_stream, 0);
    }
    return taken;
}

static bool is_fit_token(const weir_buffer *token)
{
    for (size_t i = 0; i < token->size; i++) {
        if (token->data[i] < ' ' || token->data[i] > '~') {
            return false;
        }
    }
    return token->size <= LONGEST_TOKEN;
}

const char *sink_prepare(use *sink, instance *opened)
{
    request self = request_for(sink, opened);
    trial_doing(sink->trial, "preparing a checkpoint");
    if (self.calls->prepare) {
        (void)insist(&self, call_prepare, 0);
    }
    if (!is_fit_token(&self.token)) {
        trial_fail(sink->trial, "A token is short, and of printable ASCII.", "it gave the token %s",
                   weir_quote(self.token.data, self.token.size).text);
    }
    if (self.token.size > 0 && sink->plan.delivery != WEIR_DELIVERY_TOKENS) {
        trial_fail(sink->trial, "Its plan must set delivery to WEIR_DELIVERY_TOKENS.",
                   "it gave a token, though its plan announces none");
    }
    return pool_take(sink->trial->pool, &self.token);
}

void sink_publish(use *sink, instance *opened, const char *token, const char *how)
{
    request self = request_for(sink, opened);
    self.given_token = token;
    trial_doing(sink->trial, "publishing %s %s", weir_quote(token, strlen(token)).text, how);
    if (insist(&self, call_publish, MAY_STOP) != WEIR_OK) {
        trial_fail(sink->trial, publishing_rule, "it answered WEIR_FATAL: %s", sink->error.message);
    }
}

void sink_abort(use *sink, instance *opened)
{
    trial_doing(sink->trial, "aborting a checkpoint");
    if (sink->factory->declared.sink->abort) {
        sink->factory->declared.sink->abort(opened->state);
    }
}

void sink_commit(use *sink, instance *opened, int64_t number)
{
    request self = request_for(sink, opened);
    self.number = number;
    trial_doing(sink->trial, "committing transaction %lld", (long long)number);
    (void)insist(&self, call_commit, 0);
}

int64_t sink_recall(use *sink, instance *opened)
{
    request self = request_for(sink, opened);
    trial_doing(sink->trial, "recalling its last transaction");
    (void)insist(&self, call_recall, 0);
    return self.number;
}

bool sink_lists(use *sink, instance *opened, const char *token)
{
    request self = request_for(sink, opened);
    trial_doing(sink->trial, "listing what it has staged");
    (void)insist(&self, call_list, 0);
    weir_arena *pool = sink->trial->pool;
    return strstr(pool_printf(pool, "\n%s", pool_take(pool, &self.token)),
                  pool_printf(pool, "\n%s\n", token));
}

void sink_sweep(use *sink, instance *opened, const char *token)
{
    request self = request_for(sink, opened);
    self.given_token = token;
    trial_doing(sink->trial, "sweeping %s", token);
    (void)insist(&self, call_sweep, 0);
}
