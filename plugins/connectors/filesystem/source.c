#include "source.h"

#include "config.h"
#include "listing.h"
#include "storage.h"

#include <errno.h>
#include <stdlib.h>
#include <weir/util/clock.h>
#include <weir/util/utf8.h>

enum { FILE_PATH, FILE_NAME, FILE_SIZE, FILE_MODIFIED, METADATA_COUNT };
enum { NANOS_PER_MILLI = 1000000 };

typedef struct source_plan {
    const weir_table *table;
    listing *files;
} source_plan;

typedef struct file_source {
    const source_plan *plan;
    weir_arena *arena; /* for the current file's metadata */
    const char *path;
    storage_file file;
    weir_deadline starved_at; /* when the file, being a pipe, last had nothing to give */
    bool counts_untaken_files;
    int64_t bytes_taken; /* the size of all the task's files so far */
    int64_t bytes_left;  /* of the current one */
} file_source;

weir_status file_source_plan(const weir_table *table, weir_plan *plan, weir_error *error)
{
    const filesystem_config *config = table->config;
    if (config->monitor_interval_ms == 0) {
        weir_error_set(error, "the time between two looks must be above zero");
        weir_error_option(error, "source.monitor-interval");
        return WEIR_FATAL;
    }
    source_plan *state = weir_alloc_zeroed(table->arena, 1, sizeof *state);
    if (!state) {
        return weir_out_of_memory(error);
    }
    state->table = table;
    plan->state = state;
    weir_status status = listing_create(table, &state->files, error);
    plan->can_replay = status == WEIR_OK && !listing_is_pipe(state->files);
    return status;
}

void file_source_release(void *state)
{
    source_plan *plan = state;
    listing_destroy(plan->files);
}

weir_status file_source_open(const void *state, const weir_task *task, void **instance,
                             weir_error *error)
{
    const source_plan *plan = state;
    weir_status status = listing_fill(plan->files, error);
    if (status != WEIR_OK) {
        return status;
    }
    file_source *source = malloc(sizeof *source);
    weir_arena *arena = weir_arena_create();
    if (!source || !arena) {
        free(source);
        weir_arena_destroy(arena);
        return weir_out_of_memory(error);
    }
    *source = (file_source){.plan = plan,
                            .arena = arena,
                            .starved_at = WEIR_UNSET,
                            .counts_untaken_files = task->index == 0};
    *instance = source;
    return WEIR_OK;
}

void file_source_close(void *instance)
{
    file_source *source = instance;
    storage_close(&source->file);
    weir_arena_destroy(source->arena);
    free(source);
}

/* The metadata that the table asks for, or NULL when memory is out. */
static const weir_value *describe_file(file_source *source, const storage_info *info)
{
    const char *name = strrchr(source->path, '/') + 1;
    int64_t nanos = info->modified_nanos - info->modified_nanos % NANOS_PER_MILLI;
    weir_value all[METADATA_COUNT] = {
        [FILE_SIZE] = weir_integer(info->size),
        [FILE_MODIFIED] = weir_timestamp(info->modified_seconds, nanos),
    };
    if (!weir_utf8_repair(source->path, strlen(source->path), source->arena, &all[FILE_PATH]) ||
        !weir_utf8_repair(name, strlen(name), source->arena, &all[FILE_NAME])) {
        return NULL;
    }
    const weir_table *table = source->plan->table;
    weir_value *asked = weir_alloc_values(source->arena, table->metadata_count);
    for (size_t i = 0; asked && i < table->metadata_count; i++) {
        asked[i] = all[table->metadata[i]];
    }
    return asked;
}

/* Answers WEIR_AGAIN for a file that has gone from a folder that is watched. */
static weir_status open_file(file_source *source, storage_info *info, weir_error *error)
{
    const weir_table *table = source->plan->table;
    const filesystem_config *config = table->config;
    int code = storage_open(source->path, &source->file, info);
    if (code == ENOENT && config->monitor_interval_ms != WEIR_UNSET) {
        weir_log(table->host, WEIR_LOG_WARNING, "\"%.600s\" was removed before it was read",
                 source->path);
        return WEIR_AGAIN;
    }
    weir_status status = storage_check(code, "open", source->path, error);
    if (code == ENOENT) {
        weir_error_hint(error, "The file was moved or removed after the job had listed it.");
    }
    return status;
}

static weir_status next_file(void *instance, weir_stream *stream, weir_deadline deadline,
                             weir_error *error)
{
    file_source *source = instance;
    storage_close(&source->file);
    weir_arena_reset(source->arena);
    source->bytes_left = 0;

    const listed_file *listed = NULL;
    weir_status status = listing_take(source->plan->files, &listed, deadline, error);
    if (status != WEIR_OK) {
        return status;
    }
    source->path = listed->path;
    storage_info info;
    status = open_file(source, &info, error);
    if (status != WEIR_OK) {
        return status;
    }
    source->bytes_taken += info.size;
    source->bytes_left = info.size;
    stream->name = source->path;
    stream->size = info.kind == STORAGE_FILE ? info.size : -1;
    stream->id = listed->relative_path;
    stream->partition = listed->partition;
    stream->metadata = describe_file(source, &info);
    return stream->metadata ? WEIR_OK : weir_out_of_memory(error);
}

/* A format may read a part twice, and a file may grow. */
static void count_as_read(file_source *source, size_t size)
{
    source->bytes_left -= (int64_t)size < source->bytes_left ? (int64_t)size : source->bytes_left;
}

static weir_status read_file(void *instance, char *into, size_t capacity, size_t *size,
                             weir_deadline deadline, weir_error *error)
{
    file_source *source = instance;
    int code = storage_read(&source->file, into, capacity, size, deadline);
    source->starved_at = code == EAGAIN ? weir_now() : WEIR_UNSET;
    if (code == 0) {
        count_as_read(source, *size);
        return *size > 0 ? WEIR_OK : WEIR_END;
    }
    return code == EAGAIN ? WEIR_AGAIN : storage_check(code, "read", source->path, error);
}

static weir_status read_file_at(void *instance, int64_t offset, char *into, size_t size,
                                weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    file_source *source = instance;
    int code = storage_read_at(&source->file, offset, into, size);
    count_as_read(source, code == 0 ? size : 0);
    if (code == ENODATA) {
        return WEIR_FAIL(error, WEIR_FATAL, "file \"%.600s\" ends before %zu bytes at offset %lld",
                         source->path, size, (long long)offset);
    }
    if (code == ESPIPE) {
        weir_error_set(error, "cannot read this format from the pipe \"%.600s\"", source->path);
        weir_error_hint(error, "The format is not read from front to back. Save it to a file.");
        return WEIR_FATAL;
    }
    return storage_check(code, "read", source->path, error);
}

static weir_deadline caught_up_at(void *instance, size_t split)
{
    (void)split;
    const file_source *source = instance;
    return source->file.is_open ? source->starved_at : listing_drained_at(source->plan->files);
}

static void measure_backlog(void *instance, weir_backlog *backlog)
{
    const file_source *source = instance;
    const filesystem_config *config = source->plan->table->config;
    int64_t untaken = listing_bytes_left(source->plan->files);
    if (untaken == WEIR_UNSET) {
        return;
    }
    backlog->bytes_read = source->bytes_taken - source->bytes_left;
    backlog->bytes_left = source->bytes_left + (source->counts_untaken_files ? untaken : 0);
    backlog->is_bounded = config->monitor_interval_ms == WEIR_UNSET;
}

const weir_metadata file_source_metadata[] = {
    [FILE_PATH] = WEIR_METADATA(.key = "file.path", .type = "STRING NOT NULL",
                                .help = "The file's absolute path."),
    [FILE_NAME] = WEIR_METADATA(.key = "file.name", .type = "STRING NOT NULL",
                                .help = "The last part of the file's path."),
    [FILE_SIZE] = WEIR_METADATA(.key = "file.size", .type = "BIGINT NOT NULL",
                                .help = "The file's size in bytes; 0 for a pipe."),
    [FILE_MODIFIED] =
        WEIR_METADATA(.key = "file.modification-time", .type = "TIMESTAMP_LTZ(3) NOT NULL",
                      .help = "When the file was last written."),
    [METADATA_COUNT] = {0},
};

const weir_source file_source_calls = {
    .struct_size = sizeof(weir_source),
    .next_stream = next_file,
    .read = read_file,
    .read_at = read_file_at,
    .partitioned = true,
    .caught_up_at = caught_up_at,
    .measure_backlog = measure_backlog,
};
