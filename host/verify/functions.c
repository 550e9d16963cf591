/* Binds each of a function's signatures, and calls it with random arguments. */
#include "base/hash_set.h"
#include "base/text.h"
#include "expr/signature.h"
#include "expr/types.h"
#include "verify/checks.h"
#include "verify/loan.h"
#include "verify/random.h"
#include "verify/values.h"

#include <weir/util/compare.h>
#include <weir/util/text.h>

enum { CALLS_PER_BINDING = 40, CONSTANT_TRIES = 8 };

typedef struct {
    use *use;
    weir_call call;
    const weir_type *row_type; /* its result, as a row */
    const weir_type *arguments_type;
    loan input;
    size_t answered;   /* calls that it did not refuse */
    bool is_boundless; /* its rows outgrew a tray, so it gets no more large numbers */
} binding;

/* What stands in for T, K, V and ANY. */
static const weir_type_id stand_ins[] = {WEIR_TYPE_INT, WEIR_TYPE_VARCHAR};

static const weir_type *make_concrete(weir_arena *pool, const weir_type *pattern,
                                      weir_type_id stand_in)
{
    if (pattern->id == WEIR_TYPE_NULL) {
        return type_plain(stand_in);
    }
    if (!type_is_container(pattern)) {
        bool is_decimal = pattern->id == WEIR_TYPE_DECIMAL;
        return pattern->precision != ANY_PRECISION ? pattern
               : is_decimal                        ? type_sized(pool, pattern->id, 12, 3)
                                                   : type_plain(pattern->id);
    }
    const weir_type **parts = pool_alloc(pool, type_part_count(pattern), sizeof *parts);
    for (size_t i = 0; i < type_part_count(pattern); i++) {
        parts[i] = make_concrete(pool, type_part(pattern, i), stand_in);
    }
    return type_with_parts(pool, pattern, parts);
}

/* The types are those that the planner would give the call. */
static void describe_call(binding *self, const sql_signature *signature, weir_type_id stand_in)
{
    weir_arena *pool = self->use->trial->pool;
    size_t count = signature->parameter_count + (signature->repeats_last ? 1 : 0);
    const expr **arguments = pool_alloc(pool, count, sizeof *arguments);
    for (size_t i = 0; i < count; i++) {
        expr *column = pool_alloc(pool, 1, sizeof *column);
        *column = (expr){
            EXPR_COLUMN,
            make_concrete(pool, signature->parameters[i < signature->parameter_count ? i : i - 1],
                          stand_in)};
        arguments[i] = column;
    }
    signature_fit fit;
    if (!signature_fits(pool, signature, arguments, count, &fit)) {
        trial_fail(self->use->trial, "", "no call fits its signature %s", signature->text);
    }
    self->arguments_type = type_row(pool, NULL, fit.argument_types, count);
    self->call = (weir_call){.struct_size = sizeof self->call,
                             .host = self->use->table.host,
                             .arena = self->use->arena,
                             .name = self->use->factory->declared.identifier,
                             .argument_count = count,
                             .argument_types = fit.argument_types,
                             .argument_functions = pool_alloc(pool, count, sizeof(char *)),
                             .time_zone = "UTC",
                             .max_record_size = KIT_RECORD_SIZE,
                             .max_depth = KIT_DATA_DEPTH,
                             .result_type = fit.result_type,
                             .state = &self->call};
}

/* False if the manifest has none for this argument. */
static bool take_hinted_constant(trial *trial, size_t index, const weir_type *type,
                                 weir_value *value)
{
    const char *number = pool_printf(trial->pool, "%zu", index + 1);
    for (const char **pair = trial->hints->constants; *pair && weir_type_has_text(type);
         pair += 2) {
        weir_error error;
        weir_error_init(&error);
        if (text_is(pair[0], number) &&
            weir_parse_value(type, pair[1], strlen(pair[1]), value, &error) == WEIR_OK) {
            return true;
        }
    }
    return false;
}

/* Each try makes one more argument a constant, from the last, where patterns tend to be. */
static void make_constants(binding *self, size_t attempt)
{
    trial *trial = self->use->trial;
    size_t count = self->call.argument_count;
    weir_value *values =
        (weir_value *)random_row(&trial->random, trial->pool, self->arguments_type, 0);
    const weir_value **constants = pool_alloc(trial->pool, count, sizeof *constants);
    for (size_t i = 0; i < count; i++) {
        bool is_hinted = take_hinted_constant(trial, i, self->call.argument_types[i], &values[i]);
        constants[i] = is_hinted || count - i <= attempt ? &values[i] : NULL;
    }
    self->call.constants = constants;
}

static bool try_bind(binding *self)
{
    use *bound = self->use;
    const weir_function *function = bound->factory->declared.function;
    trial_doing(bound->trial, "binding a call with %s", weir_type_name(self->arguments_type).text);
    weir_status status = function->bind ? function->bind(&self->call, use_error(bound)) : WEIR_OK;
    if (trial_expect(bound->trial, status, MAY_REFUSE | MAY_STOP, &bound->error) != WEIR_OK) {
        use_drop(bound);
        return false;
    }
    self->call.result_type = type_adopt(bound->trial->pool, self->call.result_type);
    const weir_type *const *result = &self->call.result_type;
    if (!*result) {
        trial_fail(bound->trial,
                   "End the signature with \"-> TYPE\", or set result_type in bind, with every "
                   "field's name and type.",
                   "it gave no whole result type");
    }
    bool is_row = function->table && (*result)->id == WEIR_TYPE_ROW;
    self->row_type = is_row ? *result : type_row(bound->trial->pool, NULL, result, 1);
    bound->context = self;
    use_adopt(bound, self->call.state);
    return true;
}

/* NULL, with the last refusal in `error`, if it takes none of the calls tried. */
static binding *bind_signature(trial *trial, const factory *function,
                               const sql_signature *signatures, size_t index, weir_type_id stand_in,
                               weir_error *error)
{
    for (size_t attempt = 0; attempt < CONSTANT_TRIES; attempt++) {
        binding *self = pool_alloc(trial->pool, 1, sizeof *self);
        self->use = use_start(trial, function, NULL);
        describe_call(self, &signatures[index], stand_in);
        self->call.signature = index;
        make_constants(self, attempt);
        if (try_bind(self)) {
            return self;
        }
        *error = self->use->error;
    }
    return NULL;
}

static size_t read_signatures(trial *trial, const factory *function, sql_signature **signatures)
{
    problem fault = {0};
    size_t count =
        parse_signatures(trial->pool, function->declared.function->signatures, signatures, &fault);
    if (fault.failed) {
        trial_doing(trial, "%s", "");
        trial_fail(trial, "A signature is like \"(line STRING, n INT) -> STRING\".",
                   "it has a faulty signature: %s", fault.message);
    }
    return count;
}

static _Noreturn void skip_unbound(trial *trial, const weir_error *refusal)
{
    trial_skip(trial, "Give \"constants\" under \"verify\" in the manifest.",
               "it takes no random call: %s", refusal->message);
}

use *bind_any_call(trial *trial, const factory *function)
{
    sql_signature *signatures;
    size_t count = read_signatures(trial, function, &signatures);
    weir_error refusal = {0};
    for (size_t i = 0; i < count * WEIR_COUNT_OF(stand_ins); i++) {
        binding *bound =
            bind_signature(trial, function, signatures, i % count, stand_ins[i / count], &refusal);
        if (bound) {
            return bound->use;
        }
    }
    skip_unbound(trial, &refusal);
}

static const weir_value *random_arguments(binding *self, size_t number)
{
    trial *trial = self->use->trial;
    weir_value *arguments = (weir_value *)random_row(
        &trial->random, trial->pool, self->arguments_type, self->is_boundless ? 0 : number);
    for (size_t i = 0; i < self->call.argument_count; i++) {
        if (self->call.constants[i]) {
            arguments[i] = *self->call.constants[i];
        }
        while (weir_is_null(arguments[i]) && !self->use->factory->declared.function->takes_nulls) {
            arguments[i] =
                random_value(&trial->random, trial->pool, self->call.argument_types[i], true);
        }
    }
    return lend_row(&self->input, self->arguments_type, arguments);
}

/* A scalar result is added as a row too. */
static void call(binding *self, instance *opened, const weir_value *arguments, tray *results)
{
    use *bound = self->use;
    const weir_function *function = bound->factory->declared.function;
    collector *rows = &results->collector;
    trial_doing(bound->trial, "calling %s%s", self->call.name,
                value_text(bound->trial->pool, self->arguments_type,
                           row_value(self->arguments_type, arguments)));
    weir_status status =
        function->table ? function->table(opened->state, arguments, &rows->shared, use_error(bound))
                        : function->scalar(opened->state, arguments,
                                           must(rows->shared.add(&rows->shared, WEIR_INSERT)),
                                           &results->arena, use_error(bound));
    bool is_too_many = function->table && ran_out_of_memory(status, &bound->error);
    self->is_boundless |= is_too_many;
    if (is_too_many || trial_expect(bound->trial, status, MAY_REFUSE, &bound->error) != WEIR_OK) {
        rows->list.count = 0;
    }
    self->answered += status == WEIR_OK;
    tray_check(results, bound->trial);
}

static uint64_t digest_of(const tray *results)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < results->collector.list.count; i++) {
        weir_value row = row_value(results->row_type, results->collector.list.rows[i]);
        digest = hash_combine(digest + 1, weir_hash(results->row_type, row));
    }
    return digest;
}

/* Another call comes between two that are alike. */
static void call_thrice(binding *self, instance *opened, size_t number, tray results[2])
{
    trial *trial = self->use->trial;
    const weir_value *arguments = random_arguments(self, number);
    call(self, opened, arguments, &results[0]);
    uint64_t first = digest_of(&results[0]);
    call(self, opened, random_arguments(self, number), &results[1]);
    if (digest_of(&results[0]) != first) {
        trial_fail(trial, "Allocate a result from the arena that the call is given.",
                   "the result of the call before it changed");
    }
    tray_clear(&results[1]);
    call(self, opened, arguments, &results[1]);
    if (digest_of(&results[1]) != first && !self->use->factory->declared.function->is_volatile) {
        trial_fail(trial, "Set is_volatile, or the host will reuse results.",
                   "it gave another result the second time");
    }
    tray_clear(&results[0]);
    tray_clear(&results[1]);
    loan_end(&self->input);
}

static void call_often(binding *self, size_t count)
{
    instance *opened = use_open(self->use);
    self->input = (loan){self->use->trial->pool};
    tray results[2];
    tray_init(&results[0], self->row_type, WEIR_INSERT);
    tray_init(&results[1], self->row_type, WEIR_INSERT);
    for (size_t i = 0; i < count; i++) {
        call_thrice(self, opened, i, results);
    }
    use_close(self->use, opened);
    tray_free(&results[0]);
    tray_free(&results[1]);
}

void exercise_function(use *function)
{
    call_often(function->context, 2);
}

const char *check_calls(trial *self)
{
    const factory *function = trial_factory(self, KIND_FUNCTION);
    sql_signature *signatures;
    size_t count = read_signatures(self, function, &signatures);
    size_t called = 0, answered = 0;
    weir_error refusal = {0};
    for (size_t i = 0; i < count; i++) {
        bool is_called = false;
        for (size_t j = 0; j < WEIR_COUNT_OF(stand_ins); j++) {
            binding *bound = bind_signature(self, function, signatures, i, stand_ins[j], &refusal);
            if (bound) {
                call_often(bound, CALLS_PER_BINDING);
                answered += bound->answered;
                use_release(bound->use);
                is_called = true;
            }
        }
        called += is_called;
    }
    if (called == 0) {
        skip_unbound(self, &refusal);
    }
    return pool_printf(self->pool, "random arguments for %zu of %zu signature%s; %s", called, count,
                       plural(count),
                       answered ? pool_printf(self->pool, "%zu results", answered)
                                : "it refused them all, so no result was seen");
}
