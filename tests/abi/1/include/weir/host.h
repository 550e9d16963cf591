/* The host's services. A plugin imports no symbol from the host: everything comes by this table. */
#ifndef WEIR_HOST_H
#define WEIR_HOST_H

#include <weir/error.h>
#include <weir/memory.h>

WEIR_BEGIN_DECLS

typedef enum weir_log_level {
    WEIR_LOG_DEBUG,
    WEIR_LOG_INFO,
    WEIR_LOG_WARNING,
} weir_log_level;

typedef enum weir_file_role {
    WEIR_FILE_SCHEMA,     /* part of what the job means */
    WEIR_FILE_CREDENTIAL, /* a job that has finished is not run again for a new one */
} weir_file_role;

/* Works something out from files, and appends it to `out`. */
typedef weir_status weir_maker(void *context, weir_buffer *out, weir_error *error);

/* Each use of a factory has a table of its own, so the host knows who calls. It lasts as long as
 * the job. */
typedef struct weir_host {
    size_t struct_size;

    /* [any thread] Logs one line under the job's and the table's name. The host escapes it, hides
     * secrets and limits the rate of warnings. */
    void (*log)(const struct weir_host *host, weir_log_level level, const char *message);

    /* [any thread] What the job gave to SET 'key', or NULL. */
    const char *(*setting)(const struct weir_host *host, const char *key);

    /* [task thread, while decoding] Counts and logs a record or field that the format passed over
     * because the user asked for that. */
    void (*skipped)(const struct weir_host *host, const weir_error *why);

    /*
     * [control thread] Says that the table needs `resource` to itself, such as
     * "consumer group \"g\" on kafka:9092". No other job may claim it; another table of this job
     * may, for another `part`. `option` is the one to change to avoid a clash.
     */
    void (*claim)(const struct weir_host *host, const char *resource, const char *part,
                  const char *option);

    /*
     * A plan gets its files through the next three, on the control thread. The daemon then restarts
     * the job when one changes, and each worker gets the bytes that were checked, whatever is on
     * disk by then. Paths are absolute. Results have a NUL after them, and last as the job does.
     */

    /* Gives 0 or an errno value: EFBIG past 64 MiB, and EINVAL for a pipe or a device. */
    int (*read_file)(const struct weir_host *host, const char *path, weir_file_role role,
                     weir_value *contents);

    /* For what takes a search or another program. Gives what `make` makes, or has made for the same
     * `key`, which starts with the plugin's name and holds all else that the result depends on. */
    weir_status (*derive)(const struct weir_host *host, const char *key, weir_maker *make,
                          void *context, weir_value *made, weir_error *error);

    /* From `make`, also where it fails: a change here may change the result. A last part such as
     * "*.proto" stands for the list of such files in that folder, without their contents. */
    void (*watch)(const struct weir_host *host, const char *path);
} weir_host;

void weir_log(const weir_host *host, weir_log_level level, const char *format, ...)
    WEIR_PRINTF(3, 4);

/* The host's `read_file`, with its failure in words. */
weir_status weir_read_file(const weir_host *host, const char *path, weir_file_role role,
                           weir_value *contents, weir_error *error);

WEIR_END_DECLS

#endif
