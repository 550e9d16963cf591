/* Writes changes in one transaction: by COPY, or as a pipeline of prepared statements. */
#ifndef JDBC_WRITER_H
#define JDBC_WRITER_H

#include "changes.h"
#include "survey.h"

typedef struct writer {
    session session;
    survey survey;
    weir_deadline alone_until; /* so long, it lets no other task write beside it */
    weir_buffer lines;
} writer;

/* False when memory is out. Either way, writer_free() is due. */
bool writer_init(writer *self, const jdbc_plan *plan);
void writer_free(writer *self);

/* Connects and looks at the table, unless that is done. */
weir_status writer_connect(writer *self, weir_error *error);

/* After WEIR_OK all are durable. After WEIR_BAD_RECORD none is written, and any may be at fault.
 * After WEIR_RETRY the connection is gone, and they may have been committed or not. */
weir_status writer_commit(writer *self, const changes *rows, weir_error *error);

#endif
