#include "url.h"

#include "parameters.h"

#include <ctype.h>
#include <stdlib.h>
#include <weir/util/number.h>

static const char scheme[] = "jdbc:postgresql:";

static weir_status malformed(const char *what, weir_error *error)
{
    weir_error_set(error, "%s", what);
    weir_error_hint(error,
                    "Write it as jdbc:postgresql://HOST:PORT/DATABASE?NAME=VALUE&..., with "
                    "an IPv6 address in brackets, and %%25 and %%26 for a %% or & in a value.");
    return WEIR_FATAL;
}

static weir_status refuse_scheme(const char *url, weir_error *error)
{
    const char *product = strncmp(url, "jdbc:", strlen("jdbc:")) == 0 ? url + strlen("jdbc:") : "";
    size_t size = strspn(product, "abcdefghijklmnopqrstuvwxyz0123456789");
    if (size == 0 || product[size] != ':') {
        return malformed("this is not a JDBC URL", error);
    }
    weir_error_set(error, "cannot write to a %s database: only PostgreSQL is supported",
                   weir_quote(product, size).text);
    weir_error_hint(error, "The URL must start with jdbc:postgresql://.");
    return WEIR_FATAL;
}

/* In place, and as Java's URLDecoder does, so a plus is a space. */
static bool decode(char *text)
{
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (*in != '%') {
            *out++ = (char)(*in == '+' ? ' ' : *in);
            continue;
        }
        if (!isxdigit((unsigned char)in[1]) || !isxdigit((unsigned char)in[2])) {
            return false;
        }
        long byte = strtol((char[]){in[1], in[2], '\0'}, NULL, 16);
        if (byte == 0) {
            return false;
        }
        *out++ = (char)byte;
        in += 2;
    }
    *out = '\0';
    return true;
}

static bool is_port(const char *text)
{
    int64_t port = 0;
    return weir_parse_integer(text, strlen(text), &port) == WEIR_PARSED && port >= 1 &&
           port <= UINT16_MAX;
}

static weir_status read_server(char *text, server *out, weir_error *error)
{
    char *port = text;
    if (text[0] == '[') {
        port++;
        out->host = strsep(&port, "]");
        if (!port || *strsep(&port, ":") != '\0') {
            return malformed("an address in brackets is malformed", error);
        }
    } else {
        out->host = strsep(&port, ":");
    }
    if (port && !is_port(port)) {
        return malformed("a port is not a number from 1 to 65535", error);
    }
    out->host = *out->host ? out->host : "localhost";
    out->port = port ? port : "5432";
    return WEIR_OK;
}

static weir_status read_servers(weir_arena *arena, char *list, database *out, weir_error *error)
{
    size_t count = 1;
    for (const char *at = list; *at; at++) {
        count += *at == ',' ? 1 : 0;
    }
    out->servers = weir_alloc_zeroed(arena, count, sizeof *out->servers);
    weir_status status = out->servers ? WEIR_OK : weir_out_of_memory(error);
    while (status == WEIR_OK && list) {
        status = read_server(strsep(&list, ","), &out->servers[out->server_count++], error);
    }
    return status;
}

/* "//SERVERS/DATABASE", or just "DATABASE" or "/" on this machine. */
static weir_status read_location(weir_arena *arena, char *text, database *out, weir_error *error)
{
    char *name = text;
    char *servers = text + strlen(text);
    if (strncmp(text, "//", 2) == 0) {
        name += 2;
        servers = strsep(&name, "/");
    } else if (strcmp(text, "/") == 0) {
        name = NULL;
    }
    if (strchr(servers, '@')) {
        weir_error_set(error, "a JDBC URL cannot have a user before its host");
        weir_error_hint(error, "Give 'username' and 'password' instead.");
        return WEIR_FATAL;
    }
    if (name && (strchr(name, '/') || !decode(name))) {
        return malformed("the database's name is malformed", error);
    }
    out->settings[SETTING_DATABASE] = name;
    return read_servers(arena, servers, out, error);
}

static weir_status read_query(const weir_table *table, char *query, database *out,
                              weir_error *error)
{
    parameters given = {0};
    while (query) {
        char *value = strsep(&query, "&");
        const char *name = strsep(&value, "=");
        if (value && !decode(value)) {
            return malformed("a parameter's value has a malformed % escape", error);
        }
        if (*name && parameters_add(&given, table, name, value ? value : "", error) != WEIR_OK) {
            return WEIR_FATAL;
        }
    }
    return parameters_apply(&given, table, out, error);
}

weir_status url_read(const weir_table *table, const char *url, database *out, weir_error *error)
{
    if (strncmp(url, scheme, strlen(scheme)) != 0) {
        return refuse_scheme(url, error);
    }
    char *rest = weir_alloc_printf(table->arena, "%s", url + strlen(scheme));
    if (!rest) {
        return weir_out_of_memory(error);
    }
    *out = (database){0};
    weir_status status = read_location(table->arena, strsep(&rest, "?"), out, error);
    return status == WEIR_OK ? read_query(table, rest, out, error) : status;
}
