/* What the database's catalog says about the table. It is asked once for each connection. */
#ifndef JDBC_SURVEY_H
#define JDBC_SURVEY_H

#include "session.h"

typedef struct survey {
    Oid table;
    bool can_copy; /* to this table, COPY does what INSERT would */
    /* The types of the INSERT's and the DELETE's parameters: 0 to have the text read as the
     * column's own type, else the type that the server is to cast from. */
    Oid *column_types;
    Oid *key_types;
} survey;

/* False when memory is out. Either way, survey_free() is due. */
bool survey_init(survey *self, const weir_table *table);
void survey_free(survey *self);

/* Also makes the session's commits durable. */
weir_status survey_take(survey *self, session *link, weir_error *error);

#endif
