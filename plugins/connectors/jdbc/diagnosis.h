/*
 * Says whose fault a failure is, and puts it into words: a row's (WEIR_BAD_RECORD), the job's
 * (WEIR_FATAL), or nobody's, as in an outage or a deadlock (WEIR_RETRY).
 */
#ifndef JDBC_DIAGNOSIS_H
#define JDBC_DIAGNOSIS_H

#include "plan.h"

#include <libpq-fe.h>

/* For a statement's failure. */
weir_status diagnose_result(const PGresult *result, const target *to, weir_error *error);
/* Whether that was a value which does not suit its column's type. */
bool is_unfit_value(const PGresult *result);
bool is_deadlock(const PGresult *result); /* takes NULL too */

/* For a failure to connect, with PQERRORS_VERBOSE set. */
weir_status diagnose_login(const PGconn *pg, const server *at, weir_error *error);
/* For a connection that broke. */
weir_status diagnose_loss(const PGconn *pg, weir_error *error);

#endif
