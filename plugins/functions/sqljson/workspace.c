#include "workspace.h"

#include <stdlib.h>
#include <weir/private/cpu.h>

typedef struct {
    const weir_call *call;
    const void *plan;
} bound_call;

weir_status attach_plan(weir_call *call, const void *plan, weir_error *error)
{
    bound_call *bound = weir_alloc(call->arena, sizeof *bound);
    if (!bound) {
        return weir_out_of_memory(error);
    }
    *bound = (bound_call){call, plan};
    call->state = bound;
    return WEIR_OK;
}

weir_status bind_without_plan(weir_call *call, weir_error *error)
{
    return attach_plan(call, NULL, error);
}

weir_status open_workspace(const void *state, const weir_task *task, void **instance,
                           weir_error *error)
{
    (void)task;
    const bound_call *bound = state;
    workspace *work = malloc(sizeof *work);
    if (!work) {
        return weir_out_of_memory(error);
    }
    *work = (workspace){
        .call = bound->call,
        .plan = bound->plan,
        .scanner = {.use_avx2 = weir_use_avx2(),
                    .takes_lone_surrogates = true,
                    .max_depth = bound->call->max_depth,
                    .closers = weir_buffer_make()},
        .scratch = weir_arena_create(),
        .entries = weir_buffer_make(),
        .matches = weir_buffer_make(),
        .out = weir_buffer_make(),
        .cache = {.arena = weir_arena_create()},
    };
    if (!work->scratch || !work->cache.arena) {
        close_workspace(work);
        return weir_out_of_memory(error);
    }
    *instance = work;
    return WEIR_OK;
}

void close_workspace(void *instance)
{
    workspace *work = instance;
    weir_buffer_free(&work->scanner.closers);
    weir_buffer_free(&work->entries);
    weir_buffer_free(&work->matches);
    weir_buffer_free(&work->out);
    weir_arena_destroy(work->scratch);
    weir_arena_destroy(work->cache.arena);
    free(work);
}

workspace *begin_row(void *instance)
{
    workspace *work = instance;
    work->trouble = NO_TROUBLE;
    work->out.size = 0;
    weir_arena_reset(work->scratch);
    return work;
}

void *take_scratch(workspace *work, size_t count, size_t size)
{
    void *memory = count <= SIZE_MAX / size ? weir_alloc(work->scratch, count * size) : NULL;
    if (!memory) {
        work->trouble = TROUBLE_NO_MEMORY;
    }
    return memory;
}

bool has_room(workspace *work)
{
    if (work->out.failed) {
        work->trouble = TROUBLE_NO_MEMORY;
    } else if (work->out.size > work->call->max_record_size) {
        work->trouble = TROUBLE_TOO_LARGE;
    }
    return work->trouble == NO_TROUBLE;
}

weir_status check_trouble(const workspace *work, weir_error *error)
{
    const weir_call *call = work->call;
    switch (work->trouble) {
    case NO_TROUBLE:
        return WEIR_OK;
    case TROUBLE_TOO_LARGE:
        weir_error_set(error, "the result of %s is larger than %zu bytes", call->name,
                       call->max_record_size);
        weir_error_hint(error, "If that is meant, raise the limit: SET 'weir.max-record-size'.");
        return WEIR_BAD_RECORD;
    case TROUBLE_TOO_DEEP:
        weir_error_set(error, "the JSON is nested more than %zu levels deep", call->max_depth);
        weir_error_hint(error, "If that is meant, raise the limit: SET 'weir.max-data-depth'.");
        return WEIR_BAD_RECORD;
    default:
        return weir_out_of_memory(error);
    }
}

weir_status take_output(workspace *work, weir_value *result, weir_arena *arena, weir_error *error)
{
    if (!has_room(work)) {
        return check_trouble(work, error);
    }
    const char *copy = weir_copy_text(arena, weir_buffer_text(&work->out), work->out.size);
    if (!copy || work->out.failed) {
        return weir_out_of_memory(error);
    }
    *result = weir_bytes(copy, work->out.size);
    work->out.size = 0;
    return WEIR_OK;
}

weir_status bind_keyword(const weir_call *call, size_t argument, const char *const *words,
                         int *which, weir_error *error)
{
    const weir_value *given = call->constants[argument];
    for (int i = 0; given && words[i]; i++) {
        if (same_text(*given, text_of(words[i]))) {
            *which = i;
            return WEIR_OK;
        }
    }
    weir_error_set(error, "argument %zu of %s must be a keyword such as '%s'", argument + 1,
                   call->name, words[0]);
    weir_error_hint(error, "Call it in SQL's own syntax, which `weir plugins %s` shows.",
                    call->name);
    return WEIR_FATAL;
}

weir_status bind_result(weir_call *call, const weir_type *type, bool nullable, weir_error *error)
{
    weir_type *result = weir_type_create(call->arena, type->id);
    if (!result) {
        return weir_out_of_memory(error);
    }
    result->nullable = nullable;
    result->precision = type->precision;
    result->element = type->element;
    call->result_type = result;
    return WEIR_OK;
}
