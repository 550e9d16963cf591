/*
 * The whole ABI, and the one symbol that a plugin exports. Read factory.h first, then the header of
 * your kind: format.h, function.h, source.h or sink.h. value.h shows how each type is held.
 */
#ifndef WEIR_PLUGIN_H
#define WEIR_PLUGIN_H

#include <weir/format.h>
#include <weir/function.h>
#include <weir/sink.h>
#include <weir/source.h>

WEIR_BEGIN_DECLS

typedef struct weir_plugin {
    size_t struct_size;
    uint32_t abi;                         /* WEIR_ABI */
    const weir_factory *const *factories; /* ended by NULL */
} weir_plugin;

/* [control thread] The result must stay valid: a library is never unloaded. It may be called more
 * than once, and does nothing but answer. */
WEIR_EXPORT const weir_plugin *weir_plugin_entry(void);

WEIR_END_DECLS

#endif
