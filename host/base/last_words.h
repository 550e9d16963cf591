/* Has a crash leave the name of the plugin that was running in the job's vitals. */
#ifndef HOST_BASE_LAST_WORDS_H
#define HOST_BASE_LAST_WORDS_H

#include <stddef.h>

/* [control thread] After vitals_keep(), and before any plugin is opened. */
void last_words_prepare(void);
/* In place of both, where no daemon watches: keeps vitals of its own, and also logs the name. */
void last_words_prepare_alone(void);
/* [control thread] Before that many tasks start. */
void last_words_expect_tasks(size_t count);
/* As main() returns. Only destructors can crash from then on. */
void last_words_finish(void);

/* For each other thread, which then has room for the handler even when its stack has overflowed. */
typedef struct {
    char bytes[64 * 1024];
} spare_stack;

void last_words_use_stack(spare_stack *stack); /* NULL before that goes */

/* [control thread] Tells whose code this is, for a crash on a thread that a plugin has started. */
void last_words_add_library(unsigned plugin, const void *address);

#endif
