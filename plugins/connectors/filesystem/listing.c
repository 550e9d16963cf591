#include "listing.h"

#include "config.h"
#include "location.h"
#include "partition.h"

#include <errno.h>
#include <pthread.h>
#include <search.h>
#include <stdatomic.h>
#include <weir/util/clock.h>

#define PCRE2_CODE_UNIT_WIDTH 8
#include <pcre2.h>

/* A file that was written this lately may not be whole, and is left for another look. */
enum { SETTLING_MS = 1000 };

struct listing {
    const weir_table *table;
    const char *root;
    pcre2_code *pattern; /* or NULL */
    int64_t interval_ms; /* between looks; WEIR_UNSET for just one */
    atomic_int_fast64_t bytes_left;
    atomic_int_fast64_t bytes_settling; /* as of the last look */
    atomic_bool has_pipe;

    pthread_mutex_t lock; /* guards the rest */
    pcre2_match_data *match;
    weir_arena *arena;
    weir_arena *scratch; /* for one look */
    void *known;         /* a tree of listed_file, by path, while the folder is watched */
    weir_deadline next_look;
    weir_deadline drained_at;
    bool has_left_files;   /* this look has, for being too new */
    int64_t size_left_out; /* of those */
    bool is_filled;
    weir_status status;
    weir_error error;
    listed_file *first;
    listed_file **end;
    size_t unmatched_count;
};

/* The folders that the walk is inside, innermost first. */
typedef struct ancestor {
    const storage_info *info;
    const struct ancestor *parent;
} ancestor;

static weir_snippet pattern_error_text(int code)
{
    weir_snippet snippet = {""};
    (void)pcre2_get_error_message(code, (PCRE2_UCHAR *)snippet.text, sizeof snippet.text);
    return snippet;
}

static weir_status compile_pattern(listing *files, const char *text, weir_error *error)
{
    uint32_t flags = PCRE2_ANCHORED | PCRE2_ENDANCHORED | PCRE2_UTF | PCRE2_MATCH_INVALID_UTF;
    int code = 0;
    size_t offset = 0;
    files->pattern =
        pcre2_compile((PCRE2_SPTR)text, PCRE2_ZERO_TERMINATED, flags, &code, &offset, NULL);
    if (!files->pattern) {
        weir_error_set(error, "invalid regular expression %s: %s at offset %zu",
                       weir_quote(text, strlen(text)).text, pattern_error_text(code).text, offset);
        weir_error_hint(error, "It must match a file's whole path, as '.*\\.json' does.");
        weir_error_option(error, "source.path.regex-pattern");
        return WEIR_FATAL;
    }
    files->match = pcre2_match_data_create(1, NULL);
    return files->match ? WEIR_OK : weir_out_of_memory(error);
}

weir_status listing_create(const weir_table *table, listing **created, weir_error *error)
{
    const filesystem_config *config = table->config;
    listing *files = weir_alloc(table->arena, sizeof *files);
    if (!files) {
        return weir_out_of_memory(error);
    }
    *files = (listing){.table = table,
                       .interval_ms = config->monitor_interval_ms,
                       .lock = PTHREAD_MUTEX_INITIALIZER,
                       .arena = weir_arena_create(),
                       .scratch = weir_arena_create(),
                       .drained_at = WEIR_UNSET,
                       .end = &files->first};
    weir_error_init(&files->error);

    weir_status status = files->arena && files->scratch
                             ? location_resolve(table, &files->root, error)
                             : weir_out_of_memory(error);
    if (status == WEIR_OK && config->path_pattern) {
        status = compile_pattern(files, config->path_pattern, error);
    }
    if (status != WEIR_OK) {
        listing_destroy(files);
        return status;
    }
    *created = files;
    return WEIR_OK;
}

static void keep(void *in_arena)
{
    (void)in_arena;
}

void listing_destroy(listing *files)
{
    tdestroy(files->known, keep);
    weir_arena_destroy(files->scratch);
    pcre2_match_data_free(files->match);
    pcre2_code_free(files->pattern);
    weir_arena_destroy(files->arena);
    pthread_mutex_destroy(&files->lock);
}

bool listing_is_pipe(const listing *files)
{
    storage_info info;
    return strcmp(files->root, "/dev/stdin") == 0 ||
           (storage_stat(files->root, &info) == 0 && info.kind == STORAGE_SPECIAL);
}

static bool is_watched(const listing *files)
{
    return files->interval_ms != WEIR_UNSET;
}

static int by_path(const void *left, const void *right)
{
    return strcmp(((const listed_file *)left)->path, ((const listed_file *)right)->path);
}

static void notice_change(const listing *files, listed_file *known, const storage_info *now)
{
    if (known->has_changed ||
        (known->info.size == now->size && known->info.modified_seconds == now->modified_seconds &&
         known->info.modified_nanos == now->modified_nanos)) {
        return;
    }
    known->has_changed = true;
    weir_log(files->table->host, WEIR_LOG_WARNING,
             "\"%.600s\" has changed, but is not read again while the job runs. Write a file under "
             "a name "
             "that starts with a dot, and rename it when it is whole",
             known->path);
}

static bool is_settling(const storage_info *info)
{
    weir_value now = weir_wall_clock();
    double age_ms = ((double)now.integer - (double)info->modified_seconds) * 1e3 +
                    (double)(now.nanos - info->modified_nanos) / 1e6;
    return info->kind == STORAGE_FILE && age_ms > -SETTLING_MS && age_ms < SETTLING_MS;
}

/* Whether a look at a watched folder is to take the file. */
static bool is_new_and_whole(listing *files, const char *path, const storage_info *info)
{
    listed_file **known = tfind(&(listed_file){.path = path}, &files->known, by_path);
    if (known) {
        notice_change(files, *known, info);
        return false;
    }
    if (is_settling(info)) {
        files->has_left_files = true;
        files->size_left_out += info->size;
        weir_deadline soon = weir_now() + SETTLING_MS;
        files->next_look = soon < files->next_look ? soon : files->next_look;
        return false;
    }
    return true;
}

static weir_status add_file(listing *files, const char *path, const storage_info *info,
                            weir_error *error)
{
    if (is_watched(files) && !is_new_and_whole(files, path, info)) {
        return WEIR_OK;
    }
    listed_file *file = weir_alloc(files->arena, sizeof *file);
    const char *kept = weir_copy_text(files->arena, path, strlen(path));
    if (!file || !kept) {
        return weir_out_of_memory(error);
    }
    const char *below = kept + strlen(files->root);
    *file =
        (listed_file){.path = kept,
                      .relative_path = *below ? below + (*below == '/') : strrchr(kept, '/') + 1,
                      .info = *info};
    if (partition_read_values(files->table, path, files->arena, &file->partition, error)) {
        return WEIR_FATAL;
    }
    if (is_watched(files) && !tsearch(file, &files->known, by_path)) {
        return weir_out_of_memory(error);
    }
    if (info->kind != STORAGE_FILE) {
        atomic_store(&files->has_pipe, true);
    }
    atomic_fetch_add(&files->bytes_left, info->size);
    *files->end = file;
    files->end = &file->next;
    return WEIR_OK;
}

static weir_status add_file_if_matched(listing *files, const char *path, const storage_info *info,
                                       weir_error *error)
{
    if (!files->pattern) {
        return add_file(files, path, info, error);
    }
    int code =
        pcre2_match(files->pattern, (PCRE2_SPTR)path, strlen(path), 0, 0, files->match, NULL);
    if (code >= 0) {
        return add_file(files, path, info, error);
    }
    if (code == PCRE2_ERROR_NOMATCH) {
        files->unmatched_count++;
        return WEIR_OK;
    }
    weir_error_set(error, "cannot match the pattern against \"%.600s\": %s", path,
                   pattern_error_text(code).text);
    weir_error_option(error, "source.path.regex-pattern");
    return WEIR_FATAL;
}

static weir_status pass_over(const listing *files, const char *path, const char *reason)
{
    weir_log(files->table->host, files->is_filled ? WEIR_LOG_DEBUG : WEIR_LOG_WARNING,
             "skipping \"%.600s\": %s", path, reason);
    return WEIR_OK;
}

static bool is_among(const ancestor *folder, const storage_info *info)
{
    for (; folder; folder = folder->parent) {
        if (folder->info->device == info->device && folder->info->inode == info->inode) {
            return true;
        }
    }
    return false;
}

static bool is_hidden(const listing *files, const char *name)
{
    const filesystem_config *config = files->table->config;
    return strcmp(name, config->success_file) == 0 ||
           ((name[0] == '.' || name[0] == '_') && !partition_is_folder(files->table, name));
}

static weir_status add_folder(listing *files, const char *path, const ancestor *folder,
                              weir_error *error);

static weir_status add_entry(listing *files, const char *path, const ancestor *parent,
                             weir_error *error)
{
    storage_info info;
    int code = storage_stat(path, &info);
    if (code == ENOENT || code == ELOOP) {
        return pass_over(files, path, "it is a broken link, or has just been removed");
    }
    if (code != 0) {
        return storage_check(code, "read", path, error);
    }
    if (info.kind == STORAGE_FILE) {
        return add_file_if_matched(files, path, &info, error);
    }
    if (info.kind == STORAGE_SPECIAL) {
        return pass_over(files, path, "it is not a regular file");
    }
    if (is_among(parent, &info)) {
        return pass_over(files, path, "it leads back to a folder that it is in");
    }
    return add_folder(files, path, &(ancestor){&info, parent}, error);
}

static weir_status add_folder(listing *files, const char *path, const ancestor *folder,
                              weir_error *error)
{
    storage_names names;
    int code = storage_list(path, files->scratch, &names);
    weir_status status =
        storage_check(code == ENOENT && is_watched(files) ? 0 : code, "list folder", path, error);
    for (size_t i = 0; status == WEIR_OK && i < names.count; i++) {
        if (!is_hidden(files, names.items[i])) {
            const char *child = storage_join(files->scratch, path, names.items[i]);
            status = child ? add_entry(files, child, folder, error) : weir_out_of_memory(error);
        }
    }
    return status;
}

static void explain_root(const char *root, int code, weir_error *error)
{
    storage_explain(error, code, "read", root);
    if (code == ENOENT && strpbrk(root, "*?")) {
        weir_error_hint(error, "A path has no wildcards. Name the folder, and choose among its "
                               "files with 'source.path.regex-pattern'.");
    } else if (code == ENOENT) {
        weir_error_hint(error, "'path' must name a file or folder that exists. A relative path "
                               "starts at the job's file.");
    }
    weir_error_option(error, "path");
}

static weir_status look(listing *files, weir_error *error)
{
    weir_arena_reset(files->scratch);
    files->next_look =
        weir_now() +
        (files->interval_ms < INT32_MAX && is_watched(files) ? files->interval_ms : INT32_MAX);
    storage_info info;
    int code = storage_stat(files->root, &info);
    if (code != 0) {
        explain_root(files->root, code, error);
        return files->is_filled ? WEIR_RETRY : WEIR_FATAL;
    }
    files->has_left_files = false;
    files->size_left_out = 0;
    weir_status status = info.kind == STORAGE_FOLDER
                             ? add_folder(files, files->root, &(ancestor){&info, NULL}, error)
                             : add_file_if_matched(files, files->root, &info, error);
    atomic_store(&files->bytes_settling, files->size_left_out);
    return status;
}

weir_status listing_fill(listing *files, weir_error *error)
{
    pthread_mutex_lock(&files->lock);
    if (!files->is_filled) {
        files->status = look(files, &files->error);
        files->is_filled = true;
        if (!files->first && files->unmatched_count > 0 && !is_watched(files)) {
            weir_log(files->table->host, WEIR_LOG_WARNING,
                     "'source.path.regex-pattern' matches no file in \"%.600s\": it must match "
                     "the whole absolute path",
                     files->root);
        }
    }
    pthread_mutex_unlock(&files->lock);

    if (files->status != WEIR_OK) {
        weir_error_copy(error, &files->error);
    }
    return files->status;
}

static weir_status look_again(listing *files, weir_error *error)
{
    weir_deadline start = weir_now();
    weir_status status = look(files, error);
    if (status == WEIR_OK) {
        files->drained_at = files->first || files->has_left_files ? WEIR_UNSET : start;
    } else {
        files->next_look = start; /* the host paces an outage */
    }
    return status;
}

weir_deadline listing_drained_at(listing *files)
{
    pthread_mutex_lock(&files->lock);
    weir_deadline moment = files->drained_at;
    pthread_mutex_unlock(&files->lock);
    return moment;
}

int64_t listing_bytes_left(const listing *files)
{
    int64_t size = atomic_load(&files->bytes_left) + atomic_load(&files->bytes_settling);
    return atomic_load(&files->has_pipe) ? WEIR_UNSET : size;
}

weir_status listing_take(listing *files, const listed_file **taken, weir_deadline deadline,
                         weir_error *error)
{
    pthread_mutex_lock(&files->lock);
    bool must_look = !files->first && is_watched(files) && weir_now() >= files->next_look;
    weir_status status = must_look ? look_again(files, error) : WEIR_OK;
    *taken = status == WEIR_OK ? files->first : NULL;
    if (*taken) {
        atomic_fetch_sub(&files->bytes_left, (*taken)->info.size);
        files->first = files->first->next;
        files->end = files->first ? files->end : &files->first;
    }
    weir_deadline next_look = files->next_look;
    pthread_mutex_unlock(&files->lock);

    if (*taken || status != WEIR_OK) {
        return status;
    }
    if (!is_watched(files)) {
        return WEIR_END;
    }
    weir_sleep_until(next_look < deadline ? next_look : deadline);
    return WEIR_AGAIN;
}
