/* What one call of any of these functions keeps from row to row, in one task. */
#ifndef SQLJSON_WORKSPACE_H
#define SQLJSON_WORKSPACE_H

#include <weir/function.h>
#include <weir/private/json.h>

/* Noted where it arises, and reported once by check_trouble(). */
typedef enum trouble {
    NO_TROUBLE,
    TROUBLE_NO_MEMORY,
    TROUBLE_TOO_LARGE,
    TROUBLE_TOO_DEEP,
} trouble;

/* The last path that was not a constant. */
typedef struct path_cache {
    weir_arena *arena;
    weir_value text;
    struct path *path;
    bool is_sound;
} path_cache;

typedef struct workspace {
    const weir_call *call;
    const void *plan;
    trouble trouble;
    weir_json_scanner scanner;
    weir_arena *scratch; /* for one row */
    weir_buffer entries; /* of the container that is being opened */
    weir_buffer matches; /* of the paths that are being followed, the innermost last */
    weir_buffer out;
    path_cache cache;
} workspace;

/* A factory whose instances are workspaces. Its `bind` must call attach_plan(). */
#define SQLJSON_FUNCTION(name, help_text, ...)                                                     \
    {                                                                                              \
        WEIR_FUNCTION_MEMBERS(name, help_text, __VA_ARGS__), .open = open_workspace,               \
                                                             .close = close_workspace              \
    }

weir_status attach_plan(weir_call *call, const void *plan, weir_error *error);
weir_status bind_without_plan(weir_call *call, weir_error *error);
weir_status open_workspace(const void *state, const weir_task *task, void **instance,
                           weir_error *error);
void close_workspace(void *instance);

/* The instance, cleared of the row before. */
workspace *begin_row(void *instance);
/* Room for `count` items that lasts for this row, or NULL with the trouble noted. */
void *take_scratch(workspace *work, size_t count, size_t size);
/* Whether to go on writing to `out`. */
bool has_room(workspace *work);
weir_status check_trouble(const workspace *work, weir_error *error);
/* Moves what was written to `out` into `arena`. */
weir_status take_output(workspace *work, weir_value *result, weir_arena *arena, weir_error *error);

/* Which of `words`, ended by NULL, a constant argument is. The parser makes these of clauses. */
weir_status bind_keyword(const weir_call *call, size_t argument, const char *const *words,
                         int *which, weir_error *error);
/* Gives the call a result of this type. */
weir_status bind_result(weir_call *call, const weir_type *type, bool nullable, weir_error *error);

static inline bool same_text(weir_value left, weir_value right)
{
    return left.size == right.size && memcmp(left.bytes, right.bytes, weir_size(left)) == 0;
}

static inline weir_value text_of(const char *text)
{
    return weir_bytes(text, strlen(text));
}

static inline weir_snippet quoted(weir_value text)
{
    return weir_quote(text.bytes, weir_size(text));
}

#endif
