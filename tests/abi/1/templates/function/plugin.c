/* @IDENTIFIER@('4111111111111111', 4) is '************1111'. */
#include <weir/plugin.h>
#include <weir/util/utf8.h>

/* The host casts the arguments as the signature says, and gives NULL for a NULL without a call. */
static weir_status mask(void *instance, const weir_value *arguments, weir_value *result,
                        weir_arena *arena, weir_error *error)
{
    (void)instance;
    const char *text = arguments[0].bytes; /* valid UTF-8, with no NUL after it */
    size_t size = weir_size(arguments[0]);
    int64_t shown = arguments[1].integer;
    if (shown < 0) {
        weir_error_set(error, "cannot show %lld characters", (long long)shown);
        weir_error_hint(error, "The second argument must be 0 or more.");
        return WEIR_BAD_RECORD;
    }
    size_t length = weir_utf8_length(text, size);
    size_t hidden = length > (size_t)shown ? length - (size_t)shown : 0;
    size_t shown_size = size - weir_utf8_prefix(text, size, hidden);

    char *masked = weir_alloc(arena, hidden + shown_size); /* the host frees it, with the batch */
    if (!masked) {
        return weir_out_of_memory(error);
    }
    memset(masked, '*', hidden);
    memcpy(masked + hidden, text + size - shown_size, shown_size);
    *result = weir_bytes(masked, hidden + shown_size);
    return WEIR_OK;
}

static const weir_factory factory =
    WEIR_FUNCTION("@IDENTIFIER@", "The text with a * for each character but the last few.",
                  .signatures = "(text STRING, shown INT) -> STRING", .scalar = mask);

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&factory, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
