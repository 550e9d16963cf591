/* Time zones, from the system's database. A zone is immutable, so threads may share it. */
#ifndef WEIR_UTIL_ZONE_H
#define WEIR_UTIL_ZONE_H

#include <weir/memory.h>

WEIR_BEGIN_DECLS

typedef struct weir_zone weir_zone;

/*
 * "Europe/Oslo", "UTC", or a fixed offset east of UTC, such as "GMT+05:30" or "-08:00"; and
 * "localtime" for the machine's own. NULL if there is no such zone, or memory is out.
 */
const weir_zone *weir_zone_load(weir_arena *arena, const char *name);

/* Seconds east of UTC at a moment, given in seconds since 1970. */
int32_t weir_zone_offset(const weir_zone *zone, int64_t utc_seconds);

/* The moment of a wall-clock time. As in java.time, a time that comes twice is the earlier, and one
 * that is skipped is moved later by the length of the gap. */
int64_t weir_zone_to_utc(const weir_zone *zone, int64_t local_seconds);

/* A TIMESTAMP_LTZ as the zone's TIMESTAMP, and back. */
static inline weir_value weir_zone_local(const weir_zone *zone, weir_value moment)
{
    uint64_t offset = (uint64_t)weir_zone_offset(zone, moment.integer);
    return weir_timestamp((int64_t)(moment.low + offset), moment.nanos);
}

static inline weir_value weir_zone_moment(const weir_zone *zone, weir_value local)
{
    return weir_timestamp(weir_zone_to_utc(zone, local.integer), local.nanos);
}

WEIR_END_DECLS

#endif
