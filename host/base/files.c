#include "base/files.h"

#include "base/text.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 16 * 1024 };

const char *path_join(weir_arena *pool, const char *folder, const char *path)
{
    if (path[0] == '/' || text_is(folder, ".")) {
        return path;
    }
    if (text_is(path, ".")) {
        return folder;
    }
    return pool_printf(pool, "%s%s%s", folder, text_ends(folder, "/") ? "" : "/", path);
}

const char *path_folder(weir_arena *pool, const char *path)
{
    const char *slash = strrchr(path, '/');
    if (!slash) {
        return ".";
    }
    return slash == path ? "/" : pool_text(pool, path, (size_t)(slash - path));
}

const char *path_file_name(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

const char *path_absolute(weir_arena *pool, const char *path)
{
    char here[PATH_MAX];
    if (path[0] == '/' || !getcwd(here, sizeof here)) {
        return path;
    }
    return path_join(pool, pool_text(pool, here, strlen(here)), path);
}

const char *path_of_installation(weir_arena *pool)
{
    /* Unlike realpath, this still names the folder after an upgrade has replaced the program. */
    char program[PATH_MAX] = "";
    bool is_known = readlink("/proc/self/exe", program, sizeof program - 1) > 0;
    return is_known ? path_folder(pool, path_folder(pool, program)) : "/usr";
}

bool path_is_folder(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool path_is_file(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

/* Returns an errno value, or 0. */
static int read_all(int descriptor, size_t limit, weir_buffer *contents)
{
    while (contents->size <= limit) {
        ssize_t size = read(descriptor, must(weir_reserve(contents, READ_SIZE)), READ_SIZE);
        if (size == 0) {
            return 0;
        }
        if (size > 0) {
            contents->size += (size_t)size;
        } else if (errno != EINTR) {
            return errno;
        }
    }
    return EFBIG;
}

const char *file_read(weir_arena *pool, const char *path, size_t limit, size_t *size)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return NULL;
    }
    weir_buffer contents = weir_buffer_make();
    int failure = read_all(descriptor, limit, &contents);
    (void)close(descriptor);
    if (failure) {
        weir_buffer_free(&contents);
        errno = failure;
        return NULL;
    }
    *size = contents.size;
    return pool_take(pool, &contents);
}

const char **folder_list(weir_arena *pool, const char *folder, const char *suffix)
{
    struct dirent **entries;
    int entry_count = scandir(folder, &entries, NULL, alphasort);
    if (entry_count < 0) {
        return NULL;
    }
    const char **paths = NULL;
    size_t count = 0;
    for (int i = 0; i < entry_count; i++) {
        const char *name = entries[i]->d_name;
        if (name[0] != '.' && text_ends(name, suffix)) {
            const char *path = path_join(pool, folder, pool_text(pool, name, strlen(name)));
            struct stat status;
            if (stat(path, &status) != 0 ||
                S_ISREG(status.st_mode)) { /* a broken link is to be reported */
                APPEND(pool, paths, count, path);
            }
        }
        free(entries[i]);
    }
    free(entries);
    APPEND(pool, paths, count, NULL);
    return paths;
}
