#include "sink.h"

#include "committer.h"
#include "config.h"
#include "location.h"
#include "part_files.h"
#include "partition.h"
#include "storage.h"

#include <inttypes.h>
#include <stdlib.h>
#include <weir/util/calendar.h>
#include <weir/util/clock.h>

typedef struct sink_plan {
    const weir_table *table;
    const char *root;
    int64_t file_size;
    commit_rules commits;
} sink_plan;

typedef struct file_sink {
    const sink_plan *plan;
    const weir_table *table;
    file_store store;
    uuid id; /* with `next_number`, makes its files' names unique */
    uint64_t next_number;
    part_files files;
    committer *committer;
    weir_buffer folder; /* of the file being opened: "/k=v/k=v" */

    /* The checkpoint being written. */
    stage_name prefix;
    bool has_stage;
    stage_token token;
    size_t file_count;
    weir_buffer partitions; /* the text of its list of pending ones */
    bool has_failed;        /* a file may be incomplete, so the stage must never get a token */
} file_sink;

static weir_status check_options(const filesystem_config *config, weir_error *error)
{
    const struct {
        const char *key;
        int64_t value;
    } amounts[] = {
        {"sink.rolling-policy.file-size", config->file_size},
        {"sink.rolling-policy.rollover-interval", config->rollover_ms},
        {"sink.rolling-policy.inactivity-interval", config->inactivity_ms},
        {"compaction.file-size", config->compacted_size},
    };
    for (size_t i = 0; i < WEIR_COUNT_OF(amounts); i++) {
        if (amounts[i].value == 0) {
            weir_error_set(error, "the limit at which files roll must be above zero");
            weir_error_option(error, amounts[i].key);
            return WEIR_FATAL;
        }
    }
    if (config->default_partition[0] == '\0') {
        weir_error_set(error, "the default partition's name is empty");
        weir_error_option(error, "partition.default-name");
        return WEIR_FATAL;
    }
    return WEIR_OK;
}

weir_status file_sink_plan(const weir_table *table, weir_plan *plan, weir_error *error)
{
    const filesystem_config *config = table->config;
    sink_plan *state = weir_alloc_zeroed(table->arena, 1, sizeof *state);
    if (!state) {
        return weir_out_of_memory(error);
    }
    bool is_compacted = config->auto_compaction && config->compacted_size != WEIR_UNSET;
    state->table = table;
    state->file_size = is_compacted ? config->compacted_size : config->file_size;
    weir_status status = location_resolve(table, &state->root, error);
    status = status != WEIR_OK ? status : check_options(config, error);
    status = status != WEIR_OK ? status : commit_rules_plan(table, &state->commits, error);

    plan->state = state;
    plan->delivery = WEIR_DELIVERY_TOKENS;
    plan->longest_wait_ms = config->rollover_ms == WEIR_UNSET ? 0 : config->rollover_ms;
    plan->longest_pause_ms = config->inactivity_ms == WEIR_UNSET ? 0 : config->inactivity_ms;
    plan->commits_partitions = state->commits.policy_count > 0 || state->commits.catalog;
    plan->needs_watermark = state->commits.by_partition_time;
    return status;
}

/* The store, rid of the paths of the call before. */
static const file_store *fresh_store(file_sink *sink)
{
    weir_arena_reset(sink->store.scratch);
    return &sink->store;
}

static void forget_stage(file_sink *sink)
{
    sink->has_stage = sink->has_failed = false;
    sink->file_count = sink->partitions.size = 0;
}

static void abort_stage(void *instance)
{
    file_sink *sink = instance;
    weir_error error;
    weir_error_init(&error);
    if (sink->has_stage && store_delete(fresh_store(sink), &sink->token, &error) != WEIR_OK) {
        weir_log(sink->table->host, WEIR_LOG_WARNING, "unpublished files may be left behind: %s",
                 error.message);
    }
    forget_stage(sink);
}

void file_sink_close(void *instance)
{
    file_sink *sink = instance;
    committer_destroy(sink->committer);
    part_files_free(&sink->files);
    abort_stage(sink);
    weir_buffer_free(&sink->folder);
    weir_buffer_free(&sink->partitions);
    weir_arena_destroy(sink->store.scratch);
    free(sink);
}

weir_status file_sink_open(const void *state, const weir_task *task, void **instance,
                           weir_error *error)
{
    const sink_plan *plan = state;
    file_sink *sink = malloc(sizeof *sink);
    if (!sink) {
        return weir_out_of_memory(error);
    }
    *sink = (file_sink){.plan = plan,
                        .table = plan->table,
                        .store = {.root = plan->root, .scratch = weir_arena_create()},
                        .committer = committer_create(&plan->commits, plan->root),
                        .folder = weir_buffer_make(),
                        .prefix = stage_name_prefix(plan->table, ""),
                        .partitions = weir_buffer_make()};
    part_files_init(&sink->files);
    weir_status status = sink->store.scratch && sink->committer ? uuid_generate(&sink->id, error)
                                                                : weir_out_of_memory(error);
    /* A folder that cannot be made should stop the job now, not at its first row. */
    status = status != WEIR_OK ? status : store_establish(&sink->store, &sink->token.store, error);
    if (status != WEIR_OK) {
        weir_error_option(error, "path");
        file_sink_close(sink);
        return status;
    }
    if (task->index == 0 && plan->commits.policy_count > 0) {
        pending_warn_of_others(&sink->store, sink->table);
    }
    *instance = sink;
    return WEIR_OK;
}

static weir_status begin(void *instance, const char *anchor, weir_deadline deadline,
                         weir_error *error)
{
    (void)deadline, (void)error;
    file_sink *sink = instance;
    sink->prefix = stage_name_prefix(sink->table, anchor);
    return WEIR_OK;
}

/* A stage starts with its first file, so an idle checkpoint touches no disk. */
static weir_status ensure_stage(file_sink *sink, weir_error *error)
{
    if (sink->has_stage) {
        return WEIR_OK;
    }
    weir_status status = store_establish(fresh_store(sink), &sink->token.store, error);
    if (status == WEIR_OK) {
        status = stage_name_generate(&sink->prefix, &sink->token.stage, error);
    }
    sink->has_stage = status == WEIR_OK;
    return status;
}

/* Leaves the partition's folders in `sink->folder`. */
static weir_status name_partition(file_sink *sink, const weir_value *values, weir_error *error)
{
    sink->folder.size = 0;
    weir_status status = partition_append_folders(&sink->folder, sink->table, values, error);
    if (status != WEIR_OK || sink->plan->commits.policy_count == 0) {
        return status;
    }
    const char *folder = weir_buffer_text(&sink->folder);
    return sink->folder.failed ? weir_out_of_memory(error)
                               : commit_rules_admit(&sink->plan->commits, folder + 1,
                                                    fresh_store(sink)->scratch, error);
}

static weir_status add_file(file_sink *sink, weir_output *output, weir_error *error)
{
    weir_arena *scratch = fresh_store(sink)->scratch;
    const char *extension = output->extension ? output->extension : "";
    const char *stage = store_stage_path(&sink->store, &sink->token.stage);
    const char *partition = weir_buffer_text(&sink->folder);
    const char *folder = stage ? weir_alloc_printf(scratch, "%s%s", stage, partition) : NULL;
    if (!folder || sink->folder.failed) {
        return weir_out_of_memory(error);
    }
    if (storage_check_staged(storage_make_folder(folder, false), "create folder", folder, error)) {
        return WEIR_FATAL;
    }
    const char *path = weir_alloc_printf(
        scratch, "%s/" STAGED_FILE_PREFIX "part-%s-%" PRIu64 "%s%s" STAGED_FILE_SUFFIX, folder,
        sink->id.text, sink->next_number++, *extension ? "." : "", extension);
    output->stream = path ? part_file_add(&sink->files, path) : NULL;
    return output->stream ? WEIR_OK : weir_out_of_memory(error);
}

static weir_status open_file(void *instance, weir_output *output, weir_deadline deadline,
                             weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    weir_status status = name_partition(sink, output->partition, error);
    status = status != WEIR_OK ? status : ensure_stage(sink, error);
    status = status != WEIR_OK ? status : add_file(sink, output, error);
    if (status != WEIR_OK) {
        return status;
    }
    if (sink->plan->commits.policy_count > 0) {
        pending_append(&sink->partitions, weir_buffer_text(&sink->folder) + 1,
                       weir_timestamp_millis(weir_wall_clock()));
    }
    sink->file_count++;
    output->roll_size = sink->plan->file_size;
    return WEIR_OK;
}

static weir_status note_outcome(file_sink *sink, weir_status status)
{
    sink->has_failed = sink->has_failed || status != WEIR_OK;
    return status;
}

static weir_status write_file(void *instance, void *stream, const char *bytes, size_t size,
                              size_t *next, weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    weir_status status = part_file_write(&sink->files, stream, bytes + *next, size - *next, error);
    *next = status == WEIR_OK ? size : *next;
    return note_outcome(sink, status);
}

static weir_status close_file(void *instance, void *stream, weir_deadline deadline,
                              weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    return note_outcome(sink, part_file_finish(&sink->files, stream, error));
}

static weir_status prepare(void *instance, weir_buffer *token, weir_deadline deadline,
                           weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    if (sink->has_failed || !part_files_are_finished(&sink->files)) {
        return WEIR_FAIL(error, WEIR_FATAL, "cannot keep incomplete files in \"%.600s\"",
                         sink->store.root);
    }
    if (sink->file_count == 0) {
        abort_stage(sink);
        return WEIR_OK;
    }
    weir_status status = store_seal(fresh_store(sink), &sink->token.stage, sink->file_count,
                                    &sink->partitions, error);
    if (status != WEIR_OK) {
        sink->has_failed = true; /* a second fsync may succeed though the first lost data */
        return status;
    }
    token_append(token, &sink->token);
    forget_stage(sink);
    return WEIR_OK;
}

static weir_status publish(void *instance, const char *text, weir_deadline deadline,
                           weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    committer_note_publication(sink->committer);
    stage_token token;
    weir_status status = token_parse(text, &token, error);
    return status != WEIR_OK ? status : store_publish(fresh_store(sink), &token, error);
}

static weir_status list_staged(void *instance, const char *anchor, weir_buffer *tokens,
                               weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    stage_name prefix = stage_name_prefix(sink->table, anchor);
    return store_list(fresh_store(sink), &prefix, tokens, error);
}

static weir_status sweep(void *instance, const char *text, bool is_in_doubt, weir_deadline deadline,
                         weir_error *error)
{
    (void)deadline;
    file_sink *sink = instance;
    stage_token token;
    if (token_parse(text, &token, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    if (!is_in_doubt) {
        return store_delete(fresh_store(sink), &token, error);
    }
    const char *kept = NULL;
    weir_status status = store_set_aside(fresh_store(sink), &token, &kept, error);
    if (status == WEIR_OK) {
        weir_log(sink->table->host, WEIR_LOG_WARNING,
                 "the unpublished files in \"%.600s\" belong to a position that has expired or was "
                 "reset. Remove them if their rows are read again; else move them into the table",
                 kept);
    }
    return status;
}

static weir_status commit_partitions(void *instance, const weir_progress *progress,
                                     weir_deadline deadline, weir_error *error)
{
    file_sink *sink = instance;
    return committer_run(sink->committer, progress, deadline, error);
}

static const weir_staging staging = {
    .struct_size = sizeof staging,
    .publish = publish,
    .begin = begin,
    .list_staged = list_staged,
    .sweep = sweep,
    .commit_partitions = commit_partitions,
};

const weir_sink file_sink_calls = {
    .struct_size = sizeof(weir_sink),
    .open_stream = open_file,
    .write_stream = write_file,
    .close_stream = close_file,
    .partitioned = true,
    .prepare = prepare,
    .abort = abort_stage,
    .staging = &staging,
};
