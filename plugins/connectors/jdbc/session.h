/*
 * One task's connection. Its calls wait for the server, so they run on the sink's errand, and the
 * task's thread can end any wait with session_interrupt().
 */
#ifndef JDBC_SESSION_H
#define JDBC_SESSION_H

#include "plan.h"

#include <libpq-fe.h>
#include <stdatomic.h>

/* Starts zeroed but for its plan. */
typedef struct session {
    const jdbc_plan *plan;
    PGconn *pg;       /* NULL while there is no connection */
    PGresult *answer; /* of the last session_await(): its first failure, or else its last result */
    atomic_bool is_interrupted;
} session;

/* Connects to the first server that takes writes. */
weir_status session_connect(session *self, weir_error *error);
/* The server rolls back what is not committed. Does nothing without a connection. */
void session_disconnect(session *self);

/* Sends what libpq has queued, and reads all that answers it: up to the end of a query or pipeline,
 * or the start of a COPY. `is_queued` is what libpq said when it was given that. After WEIR_RETRY
 * the connection is of no more use. */
weir_status session_await(session *self, bool is_queued, weir_error *error);
/* The same for a statement without parameters. */
weir_status session_run(session *self, const char *sql, weir_error *error);

/* [any thread] From now on, every wait fails. */
void session_interrupt(session *self);

#endif
