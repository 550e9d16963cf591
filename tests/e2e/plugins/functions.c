/* Functions that count their calls, and some that are declared wrongly. */
#include <stdatomic.h>
#include <weir/plugin.h>

/* Gives how often it has been called in this process, whatever its argument. */
static weir_status tally(void *instance, const weir_value *arguments, weir_value *result,
                         weir_arena *arena, weir_error *error)
{
    (void)instance, (void)arguments, (void)arena, (void)error;
    static atomic_int calls;
    *result = weir_integer(++calls);
    return WEIR_OK;
}

static weir_status no_rows(void *instance, const weir_value *arguments, weir_rows *rows,
                           weir_error *error)
{
    (void)instance, (void)arguments, (void)rows, (void)error;
    return WEIR_OK;
}

/* A type as from headers that ended at `key`. What follows is then not its to read. */
static weir_status bind_short_type(weir_call *call, weir_error *error)
{
    (void)error;
    static const weir_type shorter = {
        offsetof(weir_type, key), WEIR_TYPE_INT,       true,
        .key = &shorter,          .element = &shorter, .field_count = 9};
    call->result_type = &shorter;
    return WEIR_OK;
}

static const weir_factory functions[] = {
    WEIR_FUNCTION("tally", "Counts.", .signatures = "(n INT) -> INT", .scalar = tally),
    WEIR_FUNCTION("volatile_tally", "Counts.", .signatures = "(n INT) -> INT", .is_volatile = true,
                  .scalar = tally),
    WEIR_FUNCTION("untyped", "Declares no rows.", .signatures = "(n INT)", .table = no_rows),
    WEIR_FUNCTION("misspelt", "Names no type.", .signatures = "(n INT) -> ROW<word STRNG>",
                  .table = no_rows),
    WEIR_FUNCTION("older", "Counts.", .signatures = "(n INT)", .bind = bind_short_type,
                  .scalar = tally),
};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&functions[0], &functions[1], &functions[2],
                                                    &functions[3], &functions[4], NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
