/*
 * The layers of the schema registry client.
 *
 *   registry_read, registry_write   records' headers, the cache, references, registration
 *   registry_call                   JSON calls, and what each HTTP status means
 *   registry_http                   one request at a time, by libcurl
 */
#ifndef WEIR_REGISTRY_H
#define WEIR_REGISTRY_H

#include <jansson.h>
#include <weir/private/schema_registry.h>

typedef struct {
    const char *url;           /* without credentials or a last slash */
    const char *name;          /* for messages: its host, port and path */
    const char *authorization; /* a whole header line, or NULL */
} registry_server;

struct weir_registry_settings {
    const weir_registry_config *config;
    weir_schema_type type;
    registry_server *servers;
    size_t server_count;
    weir_value truststore; /* the bytes of the files that `config` names */
    weir_value keystore;
    const char *keystore_type; /* as libcurl names it */
};

enum { REGISTRY_LARGEST_REPLY = 16 * 1024 * 1024 };

typedef struct registry_http registry_http;

typedef struct {
    const registry_server *server;
    const char *path;
    const char *body; /* NULL for a GET */
} registry_request;

typedef struct {
    long status;
    weir_value body; /* until the next request */
} registry_reply;

/* [control thread] Loads libcurl. */
weir_status weir_registry_http_load(weir_error *error);
/* NULL when memory is out. */
registry_http *weir_registry_http_open(const weir_registry_settings *settings);
void weir_registry_http_close(registry_http *http);
/* Starts the request, or after WEIR_AGAIN goes on with it. */
weir_status weir_registry_http_send(registry_http *http, const registry_request *request,
                                    weir_deadline deadline, registry_reply *reply,
                                    weir_error *error);

/* Newer clients name a schema by a byte 1 and a GUID. */
enum { REGISTRY_GUID_HEADER_SIZE = 17 };

typedef struct registry_entry {
    struct registry_entry *next;
    char header[REGISTRY_GUID_HEADER_SIZE];
    char name[sizeof "schema 01234567-0123-0123-0123-0123456789ab"];
    void *compiled;
    const weir_error *failure; /* in place of `compiled` */
} registry_entry;

enum { REGISTRY_BUCKETS = 256 };

struct weir_registry {
    const weir_registry_settings *settings;
    registry_http *http;
    size_t server; /* the one in use */
    weir_arena *arena;
    /* An operation that answered WEIR_AGAIN starts over, and finds its calls' answers here. */
    json_t *answers;
    size_t answer_bytes;
    weir_deadline deadline;
    registry_entry *buckets[REGISTRY_BUCKETS];
    /* The last id that the registry did not know, so that a run of such records is quick. */
    registry_entry unknown;
    weir_deadline unknown_until;
};

/* These enclose the calls of one operation. The second returns `status`. */
void weir_registry_begin(weir_registry *registry);
weir_status weir_registry_end(weir_registry *registry, weir_status status);

/* Gives an object that lasts as the operation does. WEIR_END, with the error set, says that the
 * registry has no such schema, subject or version. `what` completes "cannot ...". */
weir_status weir_registry_call(weir_registry *registry, const char *what, weir_buffer *path,
                               const char *body, const json_t **answer, weir_error *error);

/* Appends "/subjects/" and the subject, percent-encoded. */
void weir_registry_append_subject(weir_buffer *path, const char *subject);

static inline const char *registry_server_name(const weir_registry *registry)
{
    return registry->settings->servers[registry->server].name;
}

/* For an answer that lacks what the API promises. */
weir_status weir_registry_odd_answer(const weir_registry *registry, weir_error *error);

#endif
