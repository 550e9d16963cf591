/* A factory's options and metadata keys. Checking, suggestions and help all come from them. */
#ifndef WEIR_OPTION_H
#define WEIR_OPTION_H

#include <weir/base.h>

/* Each names the member of the factory's config struct that the host fills, and what it holds for
 * an option that is not given and has no default. */
typedef enum weir_option_type {
    WEIR_OPTION_STRING,   /* const char *; NULL */
    WEIR_OPTION_PATH,     /* const char *; NULL. Made absolute, from the job's folder */
    WEIR_OPTION_BOOLEAN,  /* bool; false */
    WEIR_OPTION_INTEGER,  /* int64_t; WEIR_UNSET */
    WEIR_OPTION_DURATION, /* int64_t milliseconds, from "500 ms" or "1 h"; WEIR_UNSET */
    WEIR_OPTION_SIZE,     /* int64_t bytes, from "128MB"; WEIR_UNSET */
    WEIR_OPTION_CHOICE,   /* int: the index in `choices`, in any letter case; -1 */
    WEIR_OPTION_LIST,     /* const char *const *, split at ';' and ended by NULL; NULL */
    WEIR_OPTION_PATHS,    /* the same, each made absolute */
    /* For a key with one '*', such as "properties.*". const char *const *: what the star matched,
     * then the value, for each such option, and NULL at the end; just the NULL. */
    WEIR_OPTION_PAIRS,
    WEIR_OPTION_IGNORED, /* no member: it only tunes Flink's engine, and gets a notice */
} weir_option_type;

#define WEIR_UNSET INT64_MIN

typedef struct weir_option {
    size_t struct_size;
    const char *key;     /* a format's keys lack its prefix: "charset", not "raw.charset" */
    const char *aliases; /* other keys for it, split at ';', or NULL */
    weir_option_type type;
    size_t offset;            /* of its member in the config struct */
    const char *default_text; /* as a user would write it, or NULL */
    const char *choices;      /* WEIR_OPTION_CHOICE: split at ';' */
    bool required;
    /* Never printed. Keys with "password", "secret", "token" and the like are secret anyway. */
    bool secret;
    const char *help; /* whole sentences */
} weir_option;

/* What a column may name in METADATA FROM 'key'. */
typedef struct weir_metadata {
    size_t struct_size;
    const char *key;
    const char *type; /* in SQL, such as "TIMESTAMP_LTZ(3) NOT NULL"; the host casts as needed */
    const char *help;
} weir_metadata;

/* One row of a table. A table ends with {0}. */
#define WEIR_OPTION(...)                                                                           \
    {                                                                                              \
        .struct_size = sizeof(weir_option), __VA_ARGS__                                            \
    }
#define WEIR_METADATA(...)                                                                         \
    {                                                                                              \
        .struct_size = sizeof(weir_metadata), __VA_ARGS__                                          \
    }

#endif
