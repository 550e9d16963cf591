/* How wide text is on a terminal. */
#ifndef WEIR_PRIVATE_WIDTH_H
#define WEIR_PRIVATE_WIDTH_H

#include <weir/base.h>

WEIR_BEGIN_DECLS

/* The columns that UTF-8 text takes: two for 中 or an emoji, none for a combining accent. */
size_t weir_display_width(const char *text, size_t size);

WEIR_END_DECLS

#endif
