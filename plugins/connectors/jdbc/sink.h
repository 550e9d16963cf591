/* One task's sink. Rows are committed before `write_rows` moves past them, so a checkpoint has
 * nothing to wait for. */
#ifndef JDBC_SINK_H
#define JDBC_SINK_H

#include <weir/plugin.h>

/* `state` is a jdbc_plan. */
weir_status jdbc_sink_open(const void *state, const weir_task *task, void **instance,
                           weir_error *error);
void jdbc_sink_close(void *instance);

extern const weir_sink jdbc_sink_calls;

#endif
