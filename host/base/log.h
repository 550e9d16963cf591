/* The log, on standard error. */
#ifndef HOST_BASE_LOG_H
#define HOST_BASE_LOG_H

#include <weir/host.h>
#include <weir/memory.h>

typedef enum {
    LOG_PLAIN, /* as a compiler talks: for a command that someone is watching */
    LOG_TEXT,  /* one line an event, with the time and the job */
    LOG_JSON,
} log_format;

/* Follows the levels that plugins have. */
#define LOG_ERROR ((weir_log_level)(WEIR_LOG_WARNING + 1))

/* The settings are to change only while there are no threads. */
void log_set_least_level(weir_log_level level);
weir_log_level log_least_level(void);
void log_set_format(log_format format);
log_format log_current_format(void);
void log_set_job(const char *name); /* of the events that name none; it must stay valid */
/* It takes each event in place of standard error, unless it is NULL. */
void log_set_outlet(void (*outlet)(const char *text));

/* An event. Its texts are raw, and may be NULL. */
typedef struct {
    weir_log_level level;
    const char *job;
    const char *place;
    const char *message;
    const char *detail;
    const char *hint;
    const char *excerpt; /* whole lines, escaped already, which only LOG_PLAIN shows */
} log_entry;

/* A short one allocates nothing, so the handler of a crash may write it. */
void log_write(const log_entry *entry);
void log_event(weir_log_level level, const char *format, ...) WEIR_PRINTF(2, 3);
void log_job_event(const char *job, weir_log_level level, const char *format, ...)
    WEIR_PRINTF(3, 4);

/* Appends its place, message, detail and hint as one escaped line, without a line end. */
void log_append_summary(weir_buffer *out, const log_entry *entry);

/* Appends text that cannot end a line, drive a terminal or show a secret. */
void log_escape(weir_buffer *out, const char *text, size_t size);

/* [any thread] Shows a line on the terminal until the next call or event. NULL takes it away. */
void log_show_progress(const char *line);

#endif
