#include "diagnosis.h"

enum { CODE_SIZE = 5 };

typedef struct {
    const char *code; /* an SQLSTATE, or the start of one */
    weir_status status;
    const char *hint;
} verdict;

/* The first that matches counts. */
static const verdict verdicts[] = {
    {"08", WEIR_RETRY, ""},    /* connection */
    {"25006", WEIR_RETRY, ""}, /* read-only, as after a failover */
    {"25P0", WEIR_RETRY, ""},  /* a transaction timed out */
    {"40", WEIR_RETRY, ""},    /* deadlock, serialization */
    {"53", WEIR_RETRY, ""},    /* out of disk, memory or connections */
    {"55P03", WEIR_RETRY, ""}, /* lock_timeout */
    {"57", WEIR_RETRY, ""},    /* cancelled, starting, shutting down */
    {"58", WEIR_RETRY, ""},    /* input and output */

    {"22", WEIR_BAD_RECORD, ""},    /* data */
    {"23", WEIR_BAD_RECORD, ""},    /* constraints */
    {"44", WEIR_BAD_RECORD, ""},    /* a view's CHECK OPTION */
    {"54000", WEIR_BAD_RECORD, ""}, /* too large, as for an index */
    {"P0", WEIR_BAD_RECORD, ""},    /* a trigger's exception */

    {"28", WEIR_FATAL, "Check 'username' and 'password', and the server's pg_hba.conf."},
    {"3D", WEIR_FATAL, "Check the database's name in 'url'."},
    {"3F", WEIR_FATAL, "Check the schema in 'table-name'."},
    {"42501", WEIR_FATAL,
     "The user needs CONNECT, USAGE on the schema and INSERT on the table; with a PRIMARY KEY also "
     "SELECT, UPDATE and DELETE."},
    {"42703", WEIR_FATAL,
     "Columns go by name, in lower case. To keep its capitals, write a column as `\"userId\"`."},
    {"42P01", WEIR_FATAL,
     "Create the table first, or mend 'table-name'. A name is read in lower case unless it is in "
     "double quotes, as in 'shop.\"Orders\"'."},
    {"42P10", WEIR_FATAL,
     "The database's table needs a primary key or unique index on just the columns of the PRIMARY "
     "KEY that is declared here."},
};

static verdict find_verdict(const char *code)
{
    for (size_t i = 0; i < WEIR_COUNT_OF(verdicts); i++) {
        if (strncmp(code, verdicts[i].code, strlen(verdicts[i].code)) == 0) {
            return verdicts[i];
        }
    }
    return (verdict){code, WEIR_FATAL, ""};
}

static const char *field(const PGresult *result, int which)
{
    const char *text = PQresultErrorField(result, which);
    return text ? text : "";
}

static int line_size(const char *text)
{
    return (int)strcspn(text, "\n");
}

/* A trigger may raise any code, and a row that a policy refuses has the code of a missing GRANT. */
static bool is_objection_to_row(const PGresult *result)
{
    const char *origin = field(result, PG_DIAG_SOURCE_FUNCTION);
    return strcmp(origin, "exec_stmt_raise") == 0 || strcmp(origin, "ExecWithCheckOptions") == 0;
}

/* A constraint's column has a field of its own. COPY has it in 'COPY t, line 1, column c: ...'. */
static bool blames_column(const PGresult *result, const char *name)
{
    static const char label[] = ", column ";
    const char *named = strstr(field(result, PG_DIAG_CONTEXT), label);
    if (!named) {
        return strcmp(field(result, PG_DIAG_COLUMN_NAME), name) == 0;
    }
    named += strlen(label);
    return strncmp(named, name, strlen(name)) == 0 && named[strlen(name)] == ':';
}

static void name_column(const PGresult *result, const target *to, weir_error *error)
{
    const weir_type *row = to->table->row_type;
    for (size_t i = 0; i < row->field_count && !error->field[0]; i++) {
        if (blames_column(result, to->columns[i])) {
            weir_error_in_field(error, row->field_names[i]);
        }
    }
}

weir_status diagnose_result(const PGresult *result, const target *to, weir_error *error)
{
    const char *code = field(result, PG_DIAG_SQLSTATE);
    if (!*code) { /* libpq's own, so the server has judged nothing */
        const char *message = PQresultErrorMessage(result);
        return WEIR_FAIL(error, WEIR_RETRY, "could not write to %s: %.*s", to->name,
                         line_size(message), message);
    }
    verdict found = find_verdict(code);
    if (found.status == WEIR_FATAL && is_objection_to_row(result)) {
        found = (verdict){code, WEIR_BAD_RECORD, ""};
    }
    const char *lead = found.status == WEIR_RETRY ? "could not write to" : "cannot write to";
    const char *detail = field(result, PG_DIAG_MESSAGE_DETAIL);
    weir_error_set(error, "%s %s: %.300s (SQLSTATE %s)%s%.*s",
                   found.status == WEIR_BAD_RECORD ? "PostgreSQL refused the row for" : lead,
                   to->name, field(result, PG_DIAG_MESSAGE_PRIMARY), code, *detail ? ": " : "",
                   line_size(detail), detail);
    weir_error_hint(error, "%s", *found.hint ? found.hint : field(result, PG_DIAG_MESSAGE_HINT));
    name_column(result, to, error);
    return found.status;
}

bool is_unfit_value(const PGresult *result)
{
    return strncmp(field(result, PG_DIAG_SQLSTATE), "22", 2) == 0;
}

/* libpq has a refused login's code only in its text, as in "FATAL:  28P01: password ...". */
static const char *find_code(const char *message)
{
    for (const char *at = message; (at = strstr(at, ":  "));) {
        at += strlen(":  ");
        if (strspn(at, "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ") == CODE_SIZE &&
            strncmp(at + CODE_SIZE, ": ", 2) == 0) {
            return at;
        }
    }
    return NULL;
}

/* Of libpq's line for each address that it tried, the last is the one that got furthest. */
static const char *find_last_cause(const char *message)
{
    const char *cause = message;
    for (const char *at = message; (at = strstr(at, "connection to server ")); at++) {
        const char *end = strstr(at, " failed: ");
        cause = end ? end + strlen(" failed: ") : cause;
    }
    return cause;
}

static verdict judge_without_code(const PGconn *pg, const char *cause)
{
    if (PQconnectionNeedsPassword(pg)) {
        return (verdict){"", WEIR_FATAL, "Give 'username' and 'password'."};
    }
    if (strstr(cause, "certificate") || strstr(cause, "private key") || strstr(cause, "required")) {
        return (verdict){"", WEIR_FATAL,
                         "Check sslmode, sslrootcert, sslcert and sslkey in 'url'."};
    }
    return (verdict){"", WEIR_RETRY,
                     "Check the host and port in 'url', and that it is a running primary."};
}

weir_status diagnose_login(const PGconn *pg, const server *at, weir_error *error)
{
    const char *code = find_code(PQerrorMessage(pg));
    const char *cause =
        code ? code + CODE_SIZE + strlen(": ") : find_last_cause(PQerrorMessage(pg));
    verdict found = code ? find_verdict(code) : judge_without_code(pg, cause);
    bool may_pass = found.status == WEIR_RETRY;
    weir_error_set(error, "%s connect to PostgreSQL at %s, port %s: %.*s",
                   may_pass ? "could not" : "cannot", at->host, at->port, line_size(cause), cause);
    weir_error_hint(error, "%s", found.hint);
    return may_pass ? WEIR_RETRY : WEIR_FATAL;
}

weir_status diagnose_loss(const PGconn *pg, weir_error *error)
{
    const char *message = PQerrorMessage(pg);
    return WEIR_FAIL(error, WEIR_RETRY, "lost the connection to PostgreSQL at %s, port %s: %.*s",
                     PQhost(pg), PQport(pg), line_size(message), message);
}
