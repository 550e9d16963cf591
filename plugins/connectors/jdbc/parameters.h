/* What the parameters after a URL's question mark mean to libpq. */
#ifndef JDBC_PARAMETERS_H
#define JDBC_PARAMETERS_H

#include "url.h"

/* The first SETTING_COUNT are libpq's own settings under another name. These take more work. */
enum {
    PARAMETER_SSL = SETTING_COUNT,
    PARAMETER_SSL_FACTORY,
    PARAMETER_SCHEMA,
    PARAMETER_SERVER_TYPE,
    PARAMETER_CONNECT_TIMEOUT,
    PARAMETER_LOGIN_TIMEOUT,
    PARAMETER_SOCKET_TIMEOUT,
    PARAMETER_COUNT,
};

/* Starts zeroed. */
typedef struct parameters {
    const char *values[PARAMETER_COUNT];
} parameters;

/* Keeps `value` without copying it. */
weir_status parameters_add(parameters *given, const weir_table *table, const char *name,
                           const char *value, weir_error *error);
weir_status parameters_apply(const parameters *given, const weir_table *table, database *out,
                             weir_error *error);

#endif
