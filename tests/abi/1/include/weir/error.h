/* How a callback ends, and what it says when it fails. */
#ifndef WEIR_ERROR_H
#define WEIR_ERROR_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

typedef enum weir_status {
    WEIR_OK,
    WEIR_AGAIN, /* nothing is wrong, but the deadline came first, or more input is needed */
    WEIR_END,   /* there is no more input */
    /* The other three come with a weir_error. WEIR_AGAIN and WEIR_RETRY are for the calls that have
     * a deadline, and a format's `decode`, `encode` and `step`; from any other they stop the job.
     */
    WEIR_RETRY,      /* an outage: the host reports it, waits, and makes the same call again */
    WEIR_BAD_RECORD, /* this record's fault; the next may be fine */
    WEIR_FATAL,      /* the job stops */
} weir_status;

/*
 * Owned by the caller. The host adds the place (file, line, table, record), so a plugin says only
 * what is wrong and how to mend it. The texts are UTF-8, each ended by a NUL. It may arrive with an
 * earlier failure in it, so code that cannot call weir_error_set() sets all five members itself.
 */
typedef struct weir_error {
    size_t struct_size;
    char message[768]; /* lower case, no period; "could not" may pass, "cannot" never will */
    char hint[768];    /* whole sentences, or empty */
    char field[256];   /* the column at fault and the way into it, as in items[2].sku, or empty */
    char option[128];  /* the option at fault, as the factory's table spells it, or empty */
    /* With WEIR_FATAL: the work since the last checkpoint is lost, as when a transaction timed out,
     * but nothing is wrong with the job. If its sources keep positions, it goes back to them. */
    bool is_setback;
} weir_error;

/* Empties `error` and sets its size. */
void weir_error_init(weir_error *error);

/* Sets the message and empties the rest. */
void weir_error_set(weir_error *error, const char *format, ...) WEIR_PRINTF(2, 3);

/* The same as an expression with a status: return WEIR_FAIL(error, WEIR_FATAL, "cannot ..."); */
#define WEIR_FAIL(error, status, ...) (weir_error_set((error), __VA_ARGS__), (weir_status)(status))

static inline weir_status weir_out_of_memory(weir_error *error)
{
    return WEIR_FAIL(error, WEIR_FATAL, "out of memory");
}

/* Passes on an error that was made earlier, or on another thread. */
void weir_error_copy(weir_error *error, const weir_error *from);

/* These add to an error that has its message. */
void weir_error_hint(weir_error *error, const char *format, ...) WEIR_PRINTF(2, 3);
void weir_error_option(weir_error *error, const char *key);
/* Each puts one step before the path so far: call them on the way out of nested values. */
void weir_error_in_field(weir_error *error, const char *name);
void weir_error_in_element(weir_error *error, size_t index); /* from 0; shown from 1, as in SQL */

typedef struct weir_snippet {
    char text[200];
} weir_snippet;

/* Bytes from a record or a user, in quotes, escaped and cut short, for use in a message:
 * printf("%s", weir_quote(bytes, size).text). */
weir_snippet weir_quote(const char *bytes, size_t size);

/* The text for an errno value, safe in any thread. */
weir_snippet weir_errno_text(int number);

WEIR_END_DECLS

#endif
