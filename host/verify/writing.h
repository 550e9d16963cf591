/* Has a sink write random rows, messages or bytes, and take the steps of a checkpoint. */
#ifndef HOST_VERIFY_WRITING_H
#define HOST_VERIFY_WRITING_H

#include "verify/use.h"

/* Begins a checkpoint and writes into it. Gives how many items it took, which is at least one. */
size_t sink_write(use *sink, instance *opened);
/* Gives the token, which may be empty. */
const char *sink_prepare(use *sink, instance *opened);
/* `how` says for the report which time this is. */
void sink_publish(use *sink, instance *opened, const char *token, const char *how);
void sink_abort(use *sink, instance *opened);
void sink_commit(use *sink, instance *opened, int64_t number);
int64_t sink_recall(use *sink, instance *opened);
/* Whether `list_staged` has the token. */
bool sink_lists(use *sink, instance *opened, const char *token);
void sink_sweep(use *sink, instance *opened, const char *token);

extern const char publishing_rule[];

#endif
