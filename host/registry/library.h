/* Opens a plugin's shared object, if it is safe to. */
#ifndef HOST_REGISTRY_LIBRARY_H
#define HOST_REGISTRY_LIBRARY_H

#include "registry/manifest.h"

/* The library's factories, ended by NULL; or NULL with `error` set. It is never closed.
 * For a snapshot with a journal, a private copy is opened, so that the file may be overwritten.
 * `number` is from vitals_add_plugin(). */
const weir_factory *const *library_open(snapshot *files, const manifest *manifest, unsigned number,
                                        weir_error *error);

#endif
