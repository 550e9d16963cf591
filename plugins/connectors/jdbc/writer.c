#include "writer.h"

#include "diagnosis.h"

#include <stdio.h>
#include <weir/util/clock.h>

enum { COPY_PIECE_SIZE = 64 * 1024 };
enum { LOCK_SPACE = 0x77656972 /* "weir" */, ALONE_AFTER_DEADLOCK_MS = 5 * 60 * 1000 };

typedef struct {
    char text[100];
} command;

bool writer_init(writer *self, const jdbc_plan *plan)
{
    *self = (writer){.session = {.plan = plan}, .lines = weir_buffer_make()};
    return survey_init(&self->survey, plan->target.table);
}

void writer_free(writer *self)
{
    session_disconnect(&self->session);
    survey_free(&self->survey);
    weir_buffer_free(&self->lines);
}

weir_status writer_connect(writer *self, weir_error *error)
{
    if (self->session.pg) {
        return WEIR_OK;
    }
    weir_status status = session_connect(&self->session, error);
    if (status == WEIR_OK) {
        status = survey_take(&self->survey, &self->session, error);
    }
    if (status != WEIR_OK) {
        session_disconnect(&self->session);
    }
    return status;
}

static void append_copy_field(weir_buffer *out, const char *text)
{
    static const char special[] = "\\\t\n\r";
    static const char escapes[] = "\\tnr";
    for (;;) {
        size_t plain = strcspn(text, special);
        weir_append(out, text, plain);
        if (!text[plain]) {
            return;
        }
        weir_append(out, (char[]){'\\', escapes[strchr(special, text[plain]) - special]}, 2);
        text += plain + 1;
    }
}

static void append_copy_line(weir_buffer *out, const change *row)
{
    for (size_t i = 0; i < row->value_count; i++) {
        if (row->values[i]) {
            append_copy_field(out, row->values[i]);
        } else {
            weir_append_text(out, "\\N");
        }
        weir_append_byte(out, i + 1 < row->value_count ? '\t' : '\n');
    }
}

static bool queue_copy_data(PGconn *pg, const weir_buffer *lines)
{
    for (size_t at = 0; at < lines->size; at += COPY_PIECE_SIZE) {
        size_t size = lines->size - at < COPY_PIECE_SIZE ? lines->size - at : COPY_PIECE_SIZE;
        if (PQputCopyData(pg, lines->data + at, (int)size) != 1) {
            return false;
        }
    }
    return PQputCopyEnd(pg, NULL) == 1;
}

/* Tasks that write the same keys would deadlock in nearly every transaction, and the server takes a
 * second to notice each time. So all of weir's share a lock for the table, and one that has met a
 * deadlock takes it alone. It comes first, so that none holds a row while it waits its turn. */
static command take_turn(const writer *self)
{
    command sql;
    (void)snprintf(sql.text, sizeof sql.text,
                   "SELECT pg_catalog.pg_advisory_xact_lock%s(%d, %u::oid::int)",
                   weir_now() < self->alone_until ? "" : "_shared", LOCK_SPACE, self->survey.table);
    return sql;
}

static weir_status begin_copy(writer *self, weir_error *error)
{
    char begin[sizeof(command) + sizeof "BEGIN; "];
    (void)snprintf(begin, sizeof begin, "BEGIN; %s", take_turn(self).text);
    weir_status status = session_run(&self->session, begin, error);
    return status == WEIR_OK ? session_run(&self->session, self->session.plan->target.copy, error)
                             : status;
}

/* Both ways of sending begin a transaction, and leave it open. */
static weir_status send_by_copy(writer *self, const changes *rows, weir_error *error)
{
    session *link = &self->session;
    self->lines.size = 0;
    for (size_t i = 0; i < rows->count; i++) {
        append_copy_line(&self->lines, &rows->items[i]);
    }
    if (self->lines.failed) {
        return weir_out_of_memory(error);
    }
    weir_status status = begin_copy(self, error);
    return status == WEIR_OK ? session_await(link, queue_copy_data(link->pg, &self->lines), error)
                             : status;
}

static bool queue_command(PGconn *pg, const char *sql)
{
    return PQsendQueryParams(pg, sql, 0, NULL, NULL, NULL, NULL, 0);
}

/* Each transaction prepares anew. A statement keeps the types that its columns had at first, and so
 * would go on refusing values that an ALTER TABLE has made room for. */
static bool queue_statements(const writer *self, const changes *rows)
{
    PGconn *pg = self->session.pg;
    const target *to = &self->session.plan->target;
    struct {
        const char *name;
        const char *sql;
        const Oid *types;
        bool is_prepared;
    } statements[] = {{"weir_insert", to->insert, self->survey.column_types, false},
                      {"weir_delete", to->delete, self->survey.key_types, false}};

    bool is_queued = queue_command(pg, "BEGIN") && queue_command(pg, take_turn(self).text) &&
                     queue_command(pg, "DEALLOCATE ALL");
    for (size_t i = 0; i < rows->count && is_queued; i++) {
        const change *row = &rows->items[i];
        size_t which = row->is_delete ? 1 : 0;
        const char *name = statements[which].name;
        if (!statements[which].is_prepared) {
            is_queued = PQsendPrepare(pg, name, statements[which].sql, (int)row->value_count,
                                      statements[which].types);
            statements[which].is_prepared = true;
        }
        is_queued = is_queued && PQsendQueryPrepared(pg, name, (int)row->value_count, row->values,
                                                     NULL, NULL, 0);
    }
    return is_queued && PQpipelineSync(pg);
}

static weir_status send_by_pipeline(writer *self, const changes *rows, weir_error *error)
{
    session *link = &self->session;
    bool is_queued = PQenterPipelineMode(link->pg) && queue_statements(self, rows);
    weir_status status = session_await(link, is_queued, error);
    if (status != WEIR_RETRY && !PQexitPipelineMode(link->pg)) {
        return diagnose_loss(link->pg, error);
    }
    return status;
}

/* A failure here takes nothing from the verdict that led to it; the next write connects again. */
static void roll_back(session *link)
{
    weir_error ignored;
    weir_error_init(&ignored);
    if (PQtransactionStatus(link->pg) != PQTRANS_IDLE &&
        session_run(link, "ROLLBACK", &ignored) != WEIR_OK) {
        session_disconnect(link);
    }
}

/* INSERT does not say which value was too long or malformed, but COPY does. So the row is tried
 * that way too, and not committed. */
static void find_unfit_column(writer *self, const changes *row, weir_error *error)
{
    weir_error trial;
    weir_error_init(&trial);
    weir_status status = send_by_copy(self, row, &trial);
    if (status == WEIR_BAD_RECORD && trial.field[0] && is_unfit_value(self->session.answer)) {
        weir_error_in_field(error, trial.field);
    }
    if (status == WEIR_RETRY) {
        session_disconnect(&self->session);
    } else {
        roll_back(&self->session);
    }
}

static void recover_from_refusal(writer *self, const changes *rows, weir_error *error)
{
    bool lacks_column = rows->row_count == 1 && !rows->items[0].is_delete && !error->field[0] &&
                        is_unfit_value(self->session.answer);
    roll_back(&self->session);
    if (lacks_column && self->survey.can_copy && self->session.pg) {
        find_unfit_column(self, rows, error);
    }
}

weir_status writer_commit(writer *self, const changes *rows, weir_error *error)
{
    if (rows->count == 0) {
        return WEIR_OK;
    }
    bool only_appends = self->session.plan->target.table->primary_key_count == 0;
    weir_status status = only_appends && self->survey.can_copy
                             ? send_by_copy(self, rows, error)
                             : send_by_pipeline(self, rows, error);
    /* COMMIT is not sent along with the rows. A server that waits for a lock would keep it past
     * the end of this process, and then put old rows over those of its successor. */
    if (status == WEIR_OK) {
        status = session_run(&self->session, "COMMIT", error);
    }
    if (is_deadlock(self->session.answer)) {
        self->alone_until = weir_now() + ALONE_AFTER_DEADLOCK_MS;
    }
    if (status == WEIR_BAD_RECORD) {
        recover_from_refusal(self, rows, error);
    } else if (status != WEIR_OK) {
        session_disconnect(&self->session);
    }
    return status;
}
