#include "registry/library.h"

#include "base/files.h"
#include "base/last_words.h"
#include "base/memory_file.h"
#include "base/text.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <link.h>
#include <sys/stat.h>
#include <unistd.h>

enum { LARGEST_LIBRARY = 1 << 30 };

/* A plugin runs with all of weir's rights, so not just anyone may put code there. */
static bool check_protected(const char *what, const char *path, weir_error *error)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        weir_error_set(error, "cannot open %s %s: %s", what, path, weir_errno_text(errno).text);
        weir_error_hint(error, "A plugin is a manifest and the library that it names. Copy both.");
        return false;
    }
    bool is_sticky_folder = S_ISDIR(status.st_mode) && (status.st_mode & S_ISVTX);
    if ((status.st_mode & S_IWOTH) && !is_sticky_folder) {
        weir_error_set(error, "%s %s is world-writable: anyone may write to it", what, path);
        weir_error_hint(error, "Check that it is what you installed, then run: chmod o-w %s", path);
        return false;
    }
    return true;
}

/* dlopen maps segments without looking at the file's size, and dies on one that was cut short. */
static bool has_missing_segment(int descriptor)
{
    struct stat status;
    ElfW(Ehdr) header;
    if (fstat(descriptor, &status) != 0 ||
        pread(descriptor, &header, sizeof header, 0) != sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof(ElfW(Phdr))) {
        return false; /* dlopen says what is wrong with these */
    }
    for (size_t i = 0; i < header.e_phnum; i++) {
        ElfW(Phdr) segment;
        off_t at = (off_t)(header.e_phoff + i * sizeof segment);
        if (pread(descriptor, &segment, sizeof segment, at) != sizeof segment ||
            segment.p_offset + segment.p_filesz > (uint64_t)status.st_size) {
            return true;
        }
    }
    return false;
}

static bool check_whole(const char *path, weir_error *error)
{
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) {
        weir_error_set(error, "cannot open library %s: %s", path, weir_errno_text(errno).text);
        return false;
    }
    bool is_cut = has_missing_segment(descriptor);
    (void)close(descriptor);
    if (is_cut) {
        weir_error_set(error, "library %s is cut short", path);
        weir_error_hint(error, "Copy it again.");
    }
    return !is_cut;
}

static bool check_files(weir_arena *pool, const manifest *manifest, weir_error *error)
{
    const char *path = manifest->library;
    return check_protected("manifest", manifest->path, error) &&
           check_protected("library", path, error) &&
           check_protected("plugin folder", path_folder(pool, manifest->path), error) &&
           check_protected("plugin folder", path_folder(pool, path), error) &&
           check_whole(path, error);
}

static bool make_copy(snapshot *files, const char *path, weir_error *error)
{
    input *library = snapshot_read(files, INPUT_LIBRARY, path, LARGEST_LIBRARY);
    snapshot_use(files, library, WEIR_FILE_CREDENTIAL);
    int failure = library->failure;
    if (!failure && !input_needs_its_folder(library)) {
        library->descriptor = memory_file_create(path_file_name(path), library->contents.bytes,
                                                 weir_size(library->contents));
        failure = library->descriptor < 0 ? errno : 0;
    }
    if (failure) {
        weir_error_set(error, "cannot copy library %s: %s", path, weir_errno_text(failure).text);
    }
    return !failure;
}

/* What to give to dlopen, or NULL. */
static const char *find_code(snapshot *files, const manifest *manifest, weir_error *error)
{
    const char *path = manifest->library;
    const input *copy = snapshot_find(files, INPUT_LIBRARY, path);
    if (!copy || copy->descriptor < 0) {
        snapshot_watch(files, path);
        if (!check_files(files->pool, manifest, error) ||
            (files->journal >= 0 && !make_copy(files, path, error))) {
            return NULL;
        }
        copy = snapshot_find(files, INPUT_LIBRARY, path);
    }
    return copy && copy->descriptor >= 0
               ? pool_printf(files->pool, "/proc/self/fd/%d", copy->descriptor)
               : path_absolute(files->pool, path);
}

static const weir_plugin *call_entry(const char *code, const char *path, unsigned number,
                                     weir_error *error)
{
    void *handle = dlopen(code, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    if (!handle) {
        const char *reason = dlerror();
        reason += text_starts(reason, code) ? strlen(code) + strlen(": ") : 0;
        weir_error_set(error, "cannot load library %s: %s", path, reason);
        weir_error_hint(error,
                        "It must be built for this machine, with all that it links installed.");
        return NULL;
    }
    const weir_plugin *(*entry)(void);
    void *symbol = dlsym(handle, "weir_plugin_entry");
    memcpy(&entry, &symbol, sizeof entry); /* ISO C has no cast from data to code */
    last_words_add_library(number, symbol);
    const weir_plugin *plugin = entry ? entry() : NULL;
    if (!plugin) {
        weir_error_set(error, "library %s is not a weir plugin", path);
        weir_error_hint(error, "It must export weir_plugin_entry(), as <weir/plugin.h> declares.");
    }
    return plugin;
}

const weir_factory *const *library_open(snapshot *files, const manifest *manifest, unsigned number,
                                        weir_error *error)
{
    const char *path = manifest->library;
    snapshot_use(files, manifest->file, WEIR_FILE_CREDENTIAL);
    const char *code = find_code(files, manifest, error);
    const weir_plugin *plugin = code ? call_entry(code, path, number, error) : NULL;
    if (!plugin) {
        return NULL;
    }
    if (plugin->abi != WEIR_ABI) {
        weir_error_set(error, "library %s was built for ABI version %u, but this weir takes %d",
                       path, plugin->abi, WEIR_ABI);
        weir_error_hint(error, "Build the plugin against this weir's SDK.");
        return NULL;
    }
    if (plugin->struct_size < offsetof(weir_plugin, factories) + sizeof plugin->factories ||
        !plugin->factories) {
        weir_error_set(error, "library %s gives no factories", path);
        weir_error_hint(error, "Its weir_plugin must set struct_size and factories.");
        return NULL;
    }
    return plugin->factories;
}
