/*
 * 'connector' = '@IDENTIFIER@': a sink that appends each message to a file, as a line, at least
 * once. It deals in messages, so the host encodes the rows in whatever 'format' the table names.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>
#include <weir/plugin.h>

typedef struct {
    const char *path;
} config;

/* The checks on a table's options, their defaults and their help all come from this. */
static const weir_option options[] = {
    WEIR_OPTION(.key = "path", .type = WEIR_OPTION_PATH, .offset = offsetof(config, path),
                .required = true, .help = "The file to append to."),
    {0},
};

/* One task's own state. */
typedef struct {
    const char *path;
    int file;
} appender;

/* WEIR_RETRY has the host report an outage, wait, and call again. Here nothing passes by itself. */
static weir_status fail_on_file(const char *action, const char *path, weir_error *error)
{
    weir_error_set(error, "cannot %s %s: %s", action, path, weir_errno_text(errno).text);
    weir_error_option(error, "path");
    return WEIR_FATAL;
}

/* Without a `plan`, `state` is the table. A client would connect later, in calls with a deadline.
 */
static weir_status open_sink(const void *state, const weir_task *task, void **instance,
                             weir_error *error)
{
    (void)task;
    const char *path = ((const config *)((const weir_table *)state)->config)->path;
    appender *self = malloc(sizeof *self);
    if (!self) {
        return weir_out_of_memory(error);
    }
    *self = (appender){path, open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666)};
    if (self->file < 0) {
        weir_status status = fail_on_file("open", path, error);
        free(self);
        return status;
    }
    *instance = self;
    return WEIR_OK;
}

/* `*next` moves past what is written, so the host knows which message is refused, and goes on. */
static weir_status write_messages(void *sink, const weir_messages *messages, size_t *next,
                                  weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    const appender *self = sink;
    for (; *next < messages->count; ++*next) {
        weir_value value = messages->values[*next];
        if (weir_is_null(value) || memchr(value.bytes, '\n', weir_size(value))) {
            return WEIR_FAIL(error, WEIR_BAD_RECORD, "the message is NULL or holds a line end");
        }
        /* In one call, so that the lines of several tasks do not mix. */
        struct iovec line[] = {{(void *)value.bytes, weir_size(value)}, {(void *)"\n", 1}};
        errno = ENOSPC; /* a short write sets none */
        if (writev(self->file, line, 2) != value.size + 1) {
            return fail_on_file("write to", self->path, error);
        }
    }
    return WEIR_OK;
}

/* At a checkpoint. Once this answers WEIR_OK, the sources forget what has been written. */
static weir_status prepare(void *sink, weir_buffer *token, weir_deadline deadline,
                           weir_error *error)
{
    (void)token, (void)deadline;
    const appender *self = sink;
    return fsync(self->file) == 0 ? WEIR_OK : fail_on_file("sync", self->path, error);
}

static void close_sink(void *sink)
{
    (void)close(((appender *)sink)->file); /* `prepare` has reported what could go wrong */
    free(sink);
}

static const weir_sink sink = {sizeof sink, .write_messages = write_messages, .prepare = prepare};

static const weir_factory factory = {
    .struct_size = sizeof factory,
    .identifier = "@IDENTIFIER@",
    .help = "Appends each message to a file, as a line.",
    .sink = &sink,
    .options = options,
    .config_size = sizeof(config),
    .open = open_sink,
    .close = close_sink,
};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&factory, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
