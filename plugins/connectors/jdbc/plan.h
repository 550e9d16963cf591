/* What a table's options come to. All of its tasks share it. */
#ifndef JDBC_PLAN_H
#define JDBC_PLAN_H

#include "target.h"
#include "url.h"

#include <weir/util/zone.h>

typedef struct jdbc_plan {
    database database;
    target target;
    const weir_zone *zone;
    size_t most_rows;          /* in one transaction */
    int64_t most_retries;      /* of one write */
    int64_t longest_outage_ms; /* without a connection */
} jdbc_plan;

#endif
