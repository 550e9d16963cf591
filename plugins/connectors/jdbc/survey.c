#include "survey.h"

#include <stdlib.h>

/* A row for each column. COPY would pass by a table's rules and GENERATED ALWAYS, and refuses views
 * and row security. With synchronous_commit off, a crash of the server could lose rows that a
 * checkpoint has counted. A server before version 12 has no attgenerated. */
static const char question[] =
    "SELECT c.oid, relkind IN ('r', 'p') AND NOT relhasrules AND NOT relrowsecurity,"
    " relpersistence = 'u', attname, coalesce(nullif(typbasetype, 0), atttypid),"
    " attidentity = 'a' OR (atthasdef AND to_jsonb(a) ->> 'attgenerated' <> ''),"
    " set_config('synchronous_commit',"
    "  replace(current_setting('synchronous_commit'), 'off', 'local'), false)"
    " FROM pg_catalog.pg_class c"
    " LEFT JOIN pg_catalog.pg_attribute a ON attrelid = c.oid"
    " LEFT JOIN pg_catalog.pg_type t ON t.oid = atttypid"
    " WHERE c.oid = $1::regclass";
enum { TABLE_OID, TABLE_TAKES_COPY, TABLE_IS_UNLOGGED, COLUMN_NAME, COLUMN_TYPE, COLUMN_GENERATED };

/* The built-in types' numbers are fixed, but only the server's headers have them. */
enum {
    OID_INT8 = 20,
    OID_INT2 = 21,
    OID_INT4 = 23,
    OID_TEXT = 25,
    OID_FLOAT4 = 700,
    OID_FLOAT8 = 701,
    OID_CHAR = 1042,
    OID_VARCHAR = 1043,
    OID_NUMERIC = 1700,
};

bool survey_init(survey *self, const weir_table *table)
{
    size_t count = table->row_type->field_count;
    *self = (survey){.column_types = calloc(count + table->primary_key_count, sizeof(Oid))};
    self->key_types = self->column_types ? self->column_types + count : NULL;
    return self->column_types != NULL;
}

void survey_free(survey *self)
{
    free(self->column_types);
}

static bool is_true(const PGresult *answer, int row, int field)
{
    return strcmp(PQgetvalue(answer, row, field), "t") == 0;
}

static Oid read_oid(const PGresult *answer, int row, int field)
{
    return (Oid)strtoul(PQgetvalue(answer, row, field), NULL, 10);
}

/* Flink's driver gives each number its type, and the server casts it. This does so too wherever
 * reading the text as the column's type would fail, as for 5.00 in an integer, or differ. */
static Oid type_to_cast_from(const weir_type *declared, Oid stored)
{
    bool is_integer = stored == OID_INT2 || stored == OID_INT4 || stored == OID_INT8;
    bool is_text = stored == OID_TEXT || stored == OID_VARCHAR || stored == OID_CHAR;
    switch (declared->id) {
    case WEIR_TYPE_DECIMAL:
        return is_integer && declared->scale > 0 ? OID_NUMERIC : InvalidOid;
    case WEIR_TYPE_FLOAT:
        return is_integer || is_text || stored == OID_FLOAT8 ? OID_FLOAT4 : InvalidOid;
    case WEIR_TYPE_DOUBLE:
        return is_integer || is_text ? OID_FLOAT8 : InvalidOid;
    default:
        return InvalidOid;
    }
}

/* A column that is not found is left to the first write, for the server to name. */
static void survey_column(survey *self, const target *to, size_t column, const PGresult *answer)
{
    Oid *type = &self->column_types[column];
    *type = InvalidOid;
    for (int row = 0; row < PQntuples(answer); row++) {
        if (strcmp(PQgetvalue(answer, row, COLUMN_NAME), to->columns[column]) == 0) {
            *type = type_to_cast_from(to->table->row_type->field_types[column],
                                      read_oid(answer, row, COLUMN_TYPE));
            self->can_copy =
                self->can_copy && *type == InvalidOid && !is_true(answer, row, COLUMN_GENERATED);
            return;
        }
    }
}

static void read_answer(survey *self, const target *to, const PGresult *answer)
{
    self->table = read_oid(answer, 0, TABLE_OID);
    self->can_copy = is_true(answer, 0, TABLE_TAKES_COPY);
    for (size_t i = 0; i < to->table->row_type->field_count; i++) {
        survey_column(self, to, i, answer);
    }
    for (size_t i = 0; i < to->table->primary_key_count; i++) {
        self->key_types[i] = self->column_types[to->table->primary_key[i]];
    }
    if (is_true(answer, 0, TABLE_IS_UNLOGGED)) {
        weir_log(to->table->host, WEIR_LOG_WARNING,
                 "%s is UNLOGGED, so a crash of PostgreSQL will empty it", to->name);
    }
}

weir_status survey_take(survey *self, session *link, weir_error *error)
{
    const target *to = &link->plan->target;
    bool is_queued = PQsendQueryParams(link->pg, question, 1, NULL, &to->name, NULL, NULL, 0);
    weir_status status = session_await(link, is_queued, error);
    if (status != WEIR_OK) {
        return status == WEIR_RETRY ? WEIR_RETRY : WEIR_FATAL;
    }
    if (PQntuples(link->answer) == 0) {
        return WEIR_FAIL(error, WEIR_RETRY, "could not write to %s: it is being replaced",
                         to->name);
    }
    read_answer(self, to, link->answer);
    return WEIR_OK;
}
