/* Paths and whole files, for planning. */
#ifndef HOST_BASE_FILES_H
#define HOST_BASE_FILES_H

#include "base/pool.h"

/* `path` if it is absolute, else it under `folder`. */
const char *path_join(weir_arena *pool, const char *folder, const char *path);
const char *path_folder(weir_arena *pool, const char *path);
const char *path_file_name(const char *path);
/* From the working directory, without following links. */
const char *path_absolute(weir_arena *pool, const char *path);
/* The folder that has this program's bin/, and lib/ and share/ beside it. */
const char *path_of_installation(weir_arena *pool);
bool path_is_folder(const char *path);
bool path_is_file(const char *path); /* a regular one */

/* The contents with a NUL after them; or NULL with errno set, to EFBIG past `limit` bytes. */
const char *file_read(weir_arena *pool, const char *path, size_t limit, size_t *size);

/* The sorted paths of a folder's files that end in `suffix` and are not hidden, and NULL at the
 * end; or NULL with errno set. */
const char **folder_list(weir_arena *pool, const char *folder, const char *suffix);

#endif
