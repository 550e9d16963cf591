/* Reads a URL of PostgreSQL's JDBC driver into what libpq needs. */
#ifndef JDBC_URL_H
#define JDBC_URL_H

#include <weir/plugin.h>

/* libpq's settings that a URL can give. */
typedef enum setting {
    SETTING_DATABASE,
    SETTING_USER,
    SETTING_PASSWORD,
    SETTING_APPLICATION,
    SETTING_OPTIONS,
    SETTING_SSL_MODE,
    SETTING_SSL_ROOT_CERT,
    SETTING_SSL_CERT,
    SETTING_SSL_KEY,
    SETTING_SSL_PASSWORD,
    SETTING_CHANNEL_BINDING,
    SETTING_GSS_MODE,
    SETTING_KERBEROS_SERVICE,
    SETTING_COUNT,
} setting;

typedef struct server {
    const char *host;
    const char *port;
} server;

typedef struct database {
    server *servers; /* to be tried in this order */
    size_t server_count;
    const char *settings[SETTING_COUNT]; /* NULL where the URL says nothing */
    int64_t connect_timeout_ms;          /* 0: none */
    int64_t answer_timeout_ms;           /* 0: none */
} database;

/* The result is in the table's arena. No error repeats a value from the URL. */
weir_status url_read(const weir_table *table, const char *url, database *out, weir_error *error);

#endif
