#include "parameters.h"

#include <ctype.h>
#include <strings.h>
#include <weir/util/number.h>
#include <weir/util/suggest.h>

enum { CONNECT_TIMEOUT_MS = 10000 };

static const struct {
    const char *name;
    const char *choices; /* split at ", "; NULL for any text */
} known[PARAMETER_COUNT] = {
    [SETTING_DATABASE] = {"dbname", NULL},
    [SETTING_USER] = {"user", NULL},
    [SETTING_PASSWORD] = {"password", NULL},
    [SETTING_APPLICATION] = {"ApplicationName", NULL},
    [SETTING_OPTIONS] = {"options", NULL},
    [SETTING_SSL_MODE] = {"sslmode", "disable, allow, prefer, require, verify-ca, verify-full"},
    [SETTING_SSL_ROOT_CERT] = {"sslrootcert", NULL},
    [SETTING_SSL_CERT] = {"sslcert", NULL},
    [SETTING_SSL_KEY] = {"sslkey", NULL},
    [SETTING_SSL_PASSWORD] = {"sslpassword", NULL},
    [SETTING_CHANNEL_BINDING] = {"channelBinding", "disable, prefer, require"},
    [SETTING_GSS_MODE] = {"gssEncMode", "disable, prefer, require"},
    [SETTING_KERBEROS_SERVICE] = {"kerberosServerName", NULL},
    [PARAMETER_SSL] = {"ssl", "true, false"},
    [PARAMETER_SSL_FACTORY] = {"sslfactory", "org.postgresql.ssl.LibPQFactory, "
                                             "org.postgresql.ssl.NonValidatingFactory"},
    [PARAMETER_SCHEMA] = {"currentSchema", NULL},
    /* Each comes to the same, as only a primary can be written to. */
    [PARAMETER_SERVER_TYPE] = {"targetServerType", "any, primary, master, preferPrimary"},
    [PARAMETER_CONNECT_TIMEOUT] = {"connectTimeout", NULL},
    [PARAMETER_LOGIN_TIMEOUT] = {"loginTimeout", NULL},
    [PARAMETER_SOCKET_TIMEOUT] = {"socketTimeout", NULL},
};

static const char only_for_java[] =
    "assumeMinServerVersion, autosave, binaryTransfer, cancelSignalTimeout, defaultRowFetchSize, "
    "hostRecheckSeconds, loadBalanceHosts, loggerFile, loggerLevel, logUnclosedConnections, "
    "preferQueryMode, prepareThreshold, preparedStatementCacheQueries, "
    "preparedStatementCacheSizeMiB, receiveBufferSize, reWriteBatchedInserts, sendBufferSize, "
    "stringtype, tcpKeepAlive, tcpNoDelay";

/* Finds a word in any letter case, and gives it as the list spells it; or NULL. */
static const char *find_word(const char *list, const char *word)
{
    for (const char *at = list; *at; at += strspn(at, ", ")) {
        size_t size = strcspn(at, ",");
        if (size == strlen(word) && strncasecmp(at, word, size) == 0) {
            return at;
        }
        at += size;
    }
    return NULL;
}

static weir_status keep(parameters *given, weir_arena *arena, size_t which, const char *value,
                        weir_error *error)
{
    if (!known[which].choices) {
        given->values[which] = value;
        return WEIR_OK;
    }
    value = which == PARAMETER_SSL && !*value ? "true" : value;
    const char *choice = find_word(known[which].choices, value);
    if (!choice) {
        weir_error_set(error, "parameter \"%s\" cannot have this value", known[which].name);
        weir_error_hint(error, "It takes one of: %s.", known[which].choices);
        return WEIR_FATAL;
    }
    given->values[which] = weir_copy_text(arena, choice, strlen(value));
    return given->values[which] ? WEIR_OK : weir_out_of_memory(error);
}

weir_status parameters_add(parameters *given, const weir_table *table, const char *name,
                           const char *value, weir_error *error)
{
    weir_suggestion suggestion = {.wanted = name};
    for (size_t i = 0; i < PARAMETER_COUNT; i++) {
        if (strcmp(known[i].name, name) == 0) {
            return keep(given, table->arena, i, value, error);
        }
        weir_suggest(&suggestion, known[i].name);
    }
    if (find_word(only_for_java, name)) {
        weir_log(table->host, WEIR_LOG_INFO,
                 "parameter \"%s\" of 'url' only tunes the Java driver, and is ignored", name);
        return WEIR_OK;
    }
    weir_error_set(error, "parameter %s is not supported", weir_quote(name, strlen(name)).text);
    if (suggestion.best) {
        weir_error_hint(error, "Did you mean \"%s\"?", suggestion.best);
    } else {
        weir_error_hint(error, "Remove it. A & inside a value is written %%26.");
    }
    return WEIR_FATAL;
}

static weir_status read_seconds(const parameters *given, size_t which, int64_t *milliseconds,
                                weir_error *error)
{
    const char *text = given->values[which];
    int64_t seconds = 0;
    if (!text) {
        return WEIR_OK;
    }
    if (weir_parse_integer(text, strlen(text), &seconds) != WEIR_PARSED || seconds < 0 ||
        seconds > INT32_MAX) {
        return WEIR_FAIL(error, WEIR_FATAL, "parameter \"%s\" must be a whole number of seconds",
                         known[which].name);
    }
    *milliseconds = seconds * 1000;
    return WEIR_OK;
}

static weir_status apply_timeouts(const parameters *given, database *out, weir_error *error)
{
    int64_t login_ms = 0;
    out->connect_timeout_ms = CONNECT_TIMEOUT_MS;
    if (read_seconds(given, PARAMETER_CONNECT_TIMEOUT, &out->connect_timeout_ms, error) !=
            WEIR_OK ||
        read_seconds(given, PARAMETER_LOGIN_TIMEOUT, &login_ms, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    out->connect_timeout_ms = login_ms > 0 ? login_ms : out->connect_timeout_ms;
    return read_seconds(given, PARAMETER_SOCKET_TIMEOUT, &out->answer_timeout_ms, error);
}

/* To the Java driver, ssl=true means that the server's certificate and name are checked. */
static const char *implied_ssl_mode(const parameters *given)
{
    const char *ssl = given->values[PARAMETER_SSL];
    const char *factory = given->values[PARAMETER_SSL_FACTORY];
    if (!ssl || strcmp(ssl, "true") != 0) {
        return NULL;
    }
    return factory && strstr(factory, "NonValidating") ? "require" : "verify-full";
}

static bool resolve_paths(const weir_table *table, database *out)
{
    static const setting files[] = {SETTING_SSL_ROOT_CERT, SETTING_SSL_CERT, SETTING_SSL_KEY};
    for (size_t i = 0; i < WEIR_COUNT_OF(files); i++) {
        const char **path = &out->settings[files[i]];
        if (*path && **path && **path != '/') {
            *path = weir_alloc_printf(table->arena, "%s/%s", table->job_folder, *path);
            if (!*path) {
                return false;
            }
        }
    }
    return true;
}

/* The server splits its options at each space that has no backslash before it. */
static bool add_search_path(weir_arena *arena, const char *schemas, const char **options)
{
    weir_buffer text = weir_buffer_make();
    weir_append_printf(&text, "%s -c search_path=", *options ? *options : "");
    for (const char *at = schemas; *at; at++) {
        if (*at == '\\' || isspace((unsigned char)*at)) {
            weir_append_byte(&text, '\\');
        }
        weir_append_byte(&text, *at);
    }
    *options = text.failed ? NULL : weir_copy_text(arena, text.data, text.size);
    weir_buffer_free(&text);
    return *options != NULL;
}

weir_status parameters_apply(const parameters *given, const weir_table *table, database *out,
                             weir_error *error)
{
    for (size_t i = 0; i < SETTING_COUNT; i++) {
        out->settings[i] = given->values[i] ? given->values[i] : out->settings[i];
    }
    if (!out->settings[SETTING_SSL_MODE]) {
        out->settings[SETTING_SSL_MODE] = implied_ssl_mode(given);
    }
    const char *schemas = given->values[PARAMETER_SCHEMA];
    if (!resolve_paths(table, out) ||
        (schemas && !add_search_path(table->arena, schemas, &out->settings[SETTING_OPTIONS]))) {
        return weir_out_of_memory(error);
    }
    return apply_timeouts(given, out, error);
}
