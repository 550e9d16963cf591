#include "session.h"

#include "diagnosis.h"

#include <errno.h>
#include <poll.h>
#include <weir/util/clock.h>

enum { INTERRUPT_CHECK_MS = 50, LONG_SILENCE_MS = 5000 };

static const char *const keywords[SETTING_COUNT] = {
    [SETTING_DATABASE] = "dbname",
    [SETTING_USER] = "user",
    [SETTING_PASSWORD] = "password",
    [SETTING_APPLICATION] = "application_name",
    [SETTING_OPTIONS] = "options",
    [SETTING_SSL_MODE] = "sslmode",
    [SETTING_SSL_ROOT_CERT] = "sslrootcert",
    [SETTING_SSL_CERT] = "sslcert",
    [SETTING_SSL_KEY] = "sslkey",
    [SETTING_SSL_PASSWORD] = "sslpassword",
    [SETTING_CHANNEL_BINDING] = "channel_binding",
    [SETTING_GSS_MODE] = "gssencmode",
    [SETTING_KERBEROS_SERVICE] = "krbsrvname",
};

static weir_deadline after(int64_t timeout_ms)
{
    return timeout_ms > 0 ? weir_now() + timeout_ms : INT64_MAX;
}

/* False at the deadline or an interrupt. Trouble counts as ready, so that libpq can say what. */
static bool wait_for_socket(session *self, short events, weir_deadline deadline)
{
    struct pollfd socket = {.fd = PQsocket(self->pg), .events = events};
    while (!atomic_load(&self->is_interrupted) && weir_now() < deadline) {
        int ready = socket.fd < 0 ? 1 : poll(&socket, 1, INTERRUPT_CHECK_MS);
        if (ready > 0 || (ready < 0 && errno != EINTR)) {
            return true;
        }
    }
    return false;
}

static PGconn *start_connecting(const database *to, const server *at)
{
    const char *const own[][2] = {
        {"host", at->host},
        {"port", at->port},
        {"client_encoding", "UTF8"},
        {"fallback_application_name", "weir"},
        {"target_session_attrs", "read-write"},
        /* A server that has vanished is noticed in a minute. */
        {"keepalives_idle", "30"},
        {"keepalives_interval", "10"},
        {"tcp_user_timeout", "60000"},
    };
    const char *names[SETTING_COUNT + WEIR_COUNT_OF(own) + 1] = {0};
    const char *values[WEIR_COUNT_OF(names)] = {0};
    memcpy(names, keywords, sizeof keywords);
    memcpy(values, to->settings, sizeof to->settings);
    /* With none, OpenSSL would ask at the terminal, where no stop is heard. */
    if (!values[SETTING_SSL_PASSWORD] || !*values[SETTING_SSL_PASSWORD]) {
        values[SETTING_SSL_PASSWORD] = "none was given";
    }
    for (size_t i = 0; i < WEIR_COUNT_OF(own); i++) {
        names[SETTING_COUNT + i] = own[i][0];
        values[SETTING_COUNT + i] = own[i][1];
    }
    return PQconnectStartParams(names, values, false);
}

/* libpq would print it to standard error, past the host's log. */
static void log_notice(void *context, const PGresult *notice)
{
    const session *self = context;
    const char *severity = PQresultErrorField(notice, PG_DIAG_SEVERITY_NONLOCALIZED);
    const char *message = PQresultErrorField(notice, PG_DIAG_MESSAGE_PRIMARY);
    bool is_warning = severity && strcmp(severity, "WARNING") == 0;
    weir_log(self->plan->target.table->host, is_warning ? WEIR_LOG_WARNING : WEIR_LOG_DEBUG,
             "PostgreSQL says: %s", message ? message : "");
}

static weir_status connect_to(session *self, const server *at, weir_error *error)
{
    self->pg = start_connecting(&self->plan->database, at);
    if (!self->pg) {
        return weir_out_of_memory(error);
    }
    (void)PQsetNoticeReceiver(self->pg, log_notice, self);
    (void)PQsetErrorVerbosity(self->pg, PQERRORS_VERBOSE);
    weir_deadline deadline = after(self->plan->database.connect_timeout_ms);
    PostgresPollingStatusType step =
        PQstatus(self->pg) == CONNECTION_BAD ? PGRES_POLLING_FAILED : PGRES_POLLING_WRITING;
    while (step == PGRES_POLLING_READING || step == PGRES_POLLING_WRITING) {
        if (!wait_for_socket(self, step == PGRES_POLLING_READING ? POLLIN : POLLOUT, deadline)) {
            return WEIR_FAIL(error, WEIR_RETRY,
                             "could not connect to PostgreSQL at %s, port %s: no answer in time",
                             at->host, at->port);
        }
        step = PQconnectPoll(self->pg);
    }
    if (step != PGRES_POLLING_OK) {
        return diagnose_login(self->pg, at, error);
    }
    (void)PQsetErrorVerbosity(self->pg, PQERRORS_TERSE);
    return PQsetnonblocking(self->pg, true) == 0 ? WEIR_OK : diagnose_loss(self->pg, error);
}

weir_status session_connect(session *self, weir_error *error)
{
    const database *to = &self->plan->database;
    weir_status status = WEIR_RETRY;
    for (size_t i = 0; i < to->server_count && status == WEIR_RETRY; i++) {
        status = connect_to(self, &to->servers[i], error);
        if (status != WEIR_OK) {
            session_disconnect(self);
        }
    }
    return status;
}

void session_disconnect(session *self)
{
    PQclear(self->answer);
    PQfinish(self->pg);
    self->answer = NULL;
    self->pg = NULL;
}

/* A wait for a lock has no end and no error, so nothing else would say why the job stands still. */
static bool wait_for_server(session *self, short events)
{
    weir_deadline deadline = after(self->plan->database.answer_timeout_ms);
    weir_deadline report = after(LONG_SILENCE_MS);
    if (report < deadline && !wait_for_socket(self, events, report) &&
        !atomic_load(&self->is_interrupted)) {
        weir_log(self->plan->target.table->host, WEIR_LOG_WARNING,
                 "PostgreSQL has not answered a write to %s for %d s; if a lock holds it up, "
                 "SELECT pg_blocking_pids(%d) says whose",
                 self->plan->target.name, LONG_SILENCE_MS / 1000, PQbackendPID(self->pg));
    }
    return wait_for_socket(self, events, deadline);
}

/* It reads while it sends, or a server with much to say would stop reading in turn. */
static weir_status wait_for_result(session *self, weir_error *error)
{
    while (PQisBusy(self->pg)) {
        int unsent = PQflush(self->pg);
        if (unsent < 0) {
            return diagnose_loss(self->pg, error);
        }
        if (!PQisBusy(self->pg)) { /* flushing may have read it */
            break;
        }
        if (!wait_for_server(self, unsent ? POLLIN | POLLOUT : POLLIN)) {
            return WEIR_FAIL(error, WEIR_RETRY,
                             "could not write to %s: no answer within the URL's socketTimeout",
                             self->plan->target.name);
        }
        if (!PQconsumeInput(self->pg)) {
            return diagnose_loss(self->pg, error);
        }
    }
    return PQstatus(self->pg) == CONNECTION_OK ? WEIR_OK : diagnose_loss(self->pg, error);
}

static bool has_failed(const session *self)
{
    return self->answer && PQresultStatus(self->answer) == PGRES_FATAL_ERROR;
}

/* Takes one result, and says whether more are to come. */
static bool take_result(session *self)
{
    PGresult *result = PQgetResult(self->pg);
    if (!result) { /* the end of one statement */
        return PQpipelineStatus(self->pg) != PQ_PIPELINE_OFF;
    }
    ExecStatusType kind = PQresultStatus(result);
    if (has_failed(self)) {
        PQclear(result);
    } else {
        PQclear(self->answer);
        self->answer = result;
    }
    return kind != PGRES_PIPELINE_SYNC && kind != PGRES_COPY_IN;
}

weir_status session_await(session *self, bool is_queued, weir_error *error)
{
    PQclear(self->answer);
    self->answer = NULL;
    if (!is_queued) {
        return diagnose_loss(self->pg, error);
    }
    do {
        if (wait_for_result(self, error) != WEIR_OK) {
            return WEIR_RETRY;
        }
    } while (take_result(self));
    return has_failed(self) ? diagnose_result(self->answer, &self->plan->target, error) : WEIR_OK;
}

weir_status session_run(session *self, const char *sql, weir_error *error)
{
    return session_await(self, PQsendQuery(self->pg, sql), error);
}

void session_interrupt(session *self)
{
    atomic_store(&self->is_interrupted, true);
}
