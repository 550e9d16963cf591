/* Scalar and table functions. A factory's identifier is the function's name, in any letter case. */
#ifndef WEIR_FUNCTION_H
#define WEIR_FUNCTION_H

#include <weir/factory.h>

/* One call in a job's SQL. It lasts, with all it points at, as long as the job. */
typedef struct weir_call {
    size_t struct_size;
    const weir_host *host;
    weir_arena *arena; /* [control thread] for what `bind` makes; freed after `release` */
    const char *name;  /* the factory's identifier */
    size_t signature;  /* which of the signatures matched, from 0 */
    size_t argument_count;
    const weir_type *const *argument_types; /* after the casts that the signature asks for */
    const weir_value *const *constants;     /* for each argument: its value if constant, or NULL */
    /* For each argument that is written as a call of a function: its identifier. Else NULL. */
    const char *const *argument_functions;
    const char *time_zone;  /* the job's, such as "Europe/Oslo" */
    size_t max_record_size; /* make no value larger; 'weir.max-record-size' */
    size_t max_depth;       /* 'weir.max-data-depth' */

    /* `bind` may change these. */
    const weir_type *result_type; /* from the signature; NULL if that gives none */
    void *state;                  /* for `open` and `release`. Default: this weir_call */
} weir_call;

/* `result` starts as NULL. It may point into the arguments, the plan or `arena`, but not into the
 * instance. */
typedef weir_status weir_scalar_callback(void *instance, const weir_value *arguments,
                                         weir_value *result, weir_arena *arena, weir_error *error);

typedef struct weir_function {
    size_t struct_size;

    /*
     * The forms that it takes, in SQL's types, split at ';':
     *
     *     "(text STRING, start INT) -> STRING; (text STRING, start INT, length INT) -> STRING"
     *     "(line STRING) -> ROW<level STRING, took INT>"      a table function's row
     *     "(items ARRAY<T>, item T) -> BOOLEAN"               T, K and V each stand for one type
     *     "(separator STRING, text STRING...) -> STRING"      the last, once or more
     *
     * The host takes the first that fits as it is, else the first that fits by implicit casts,
     * which it then adds. A type without its length or precision takes any, and ANY takes every
     * type. With no "->", `bind` gives the result type.
     */
    const char *signatures;

    bool takes_nulls; /* otherwise a NULL argument gives NULL, or no rows, without a call */
    bool is_volatile; /* the same arguments may give another result, so no call is saved */

    /* [control thread] Optional. Checks the call and prepares what its constants allow, such as a
     * compiled pattern. The factory's `open`, `close` and `release` apply as for any plan. */
    weir_status (*bind)(weir_call *call, weir_error *error);

    /* [task thread; the control thread for constants] Exactly one of these two is set. They fail
     * with WEIR_BAD_RECORD for what is wrong with the arguments. */
    weir_scalar_callback *scalar;
    /* Adds any number of rows of the result type, as WEIR_INSERT. */
    weir_status (*table)(void *instance, const weir_value *arguments, weir_rows *rows,
                         weir_error *error);
} weir_function;

/* In C, not C++. The factory of a function that needs no `open`, `close` or `release`:
 * WEIR_FUNCTION("UPPER", "The text in capitals.", .signatures = "...", .scalar = upper) */
#define WEIR_FUNCTION(name, help_text, ...)                                                        \
    {                                                                                              \
        WEIR_FUNCTION_MEMBERS(name, help_text, __VA_ARGS__)                                        \
    }

/* The same without the braces, for a factory that sets more: {WEIR_FUNCTION_MEMBERS(...), .open =
 * ...} */
#define WEIR_FUNCTION_MEMBERS(name, help_text, ...)                                                \
    .struct_size = sizeof(weir_factory), .identifier = (name), .help = (help_text),                \
    .function = &(const weir_function)                                                             \
    {                                                                                              \
        .struct_size = sizeof(weir_function), __VA_ARGS__                                          \
    }

#endif
