/* Dates and times on the proleptic Gregorian calendar, without time zones. */
#ifndef WEIR_UTIL_CALENDAR_H
#define WEIR_UTIL_CALENDAR_H

#include <weir/util/number.h>
#include <weir/value.h>

WEIR_BEGIN_DECLS

#define WEIR_SECONDS_PER_DAY INT64_C(86400)
#define WEIR_NANOS_PER_SECOND INT64_C(1000000000)
#define WEIR_NANOS_PER_MILLI INT64_C(1000000)

/* Division and remainder that round down, as times before 1970 need. `divisor` is positive. */
static inline int64_t weir_floor_div(int64_t dividend, int64_t divisor)
{
    return dividend / divisor - (dividend % divisor < 0 ? 1 : 0);
}

static inline int64_t weir_floor_mod(int64_t dividend, int64_t divisor)
{
    int64_t remainder = dividend % divisor;
    return remainder < 0 ? remainder + divisor : remainder;
}

static inline weir_value weir_timestamp_of_millis(int64_t millis)
{
    return weir_timestamp(weir_floor_div(millis, 1000),
                          weir_floor_mod(millis, 1000) * WEIR_NANOS_PER_MILLI);
}

/* Wraps, as in Java, for a time more than 292 million years away. */
static inline int64_t weir_timestamp_millis(weir_value timestamp)
{
    return (int64_t)((uint64_t)timestamp.integer * 1000 +
                     (uint64_t)(timestamp.nanos / WEIR_NANOS_PER_MILLI));
}

typedef struct weir_date {
    int64_t year;
    int month; /* 1 to 12 */
    int day;   /* from 1 */
} weir_date;

/* These hold for the day of any 64-bit count of seconds. */
int64_t weir_days_of_date(weir_date date);
weir_date weir_date_of_days(int64_t days);
int weir_days_in_month(int64_t year, int month);
/* The same day of the month, or the month's last if that is earlier. */
int64_t weir_add_months(int64_t days, int32_t months);

/* Drops the digits of a second past `precision`. */
int64_t weir_truncate_nanos(int64_t nanos, int precision);

/* For `digits` below, a number from 0 to 9 gives exactly so many digits of a second. Or: */
enum {
    WEIR_DIGITS_FEWEST = -1, /* no zeros at the end, and no point for a whole second */
    WEIR_DIGITS_GROUPS = -2, /* 0, 3, 6 or 9 digits, as Instant.toString */
    WEIR_DIGITS_SHORT = -3,  /* the same, but 12:30:00 is 12:30, as LocalTime.toString */
};

/* "2024-02-29". Years past 0 to 9999 have a sign, as in LocalDate.toString. */
size_t weir_format_date(char *out, int64_t days);
size_t weir_format_time(char *out, int64_t nanos_of_day, int digits);
/* The date, `separator` and the time, with no zone. */
size_t weir_format_timestamp(char *out, weir_value timestamp, char separator, int digits);

/* These read ISO 8601. WEIR_OUT_OF_RANGE is a day or time that does not exist: 2023-02-30. */

weir_parse_result weir_parse_date(const char *text, size_t size, int64_t *days);
/* HH:MM, with optional seconds and up to nine digits of a second. */
weir_parse_result weir_parse_time(const char *text, size_t size, int64_t *nanos_of_day);

typedef struct weir_parsed_timestamp {
    weir_value local; /* the date and time as written */
    bool has_offset;
    int32_t offset_seconds; /* east of UTC */
} weir_parsed_timestamp;

/* A date, 'T' or a space, a time, and an optional Z, +HH, +HHMM or +HH:MM. */
weir_parse_result weir_parse_timestamp(const char *text, size_t size,
                                       weir_parsed_timestamp *timestamp);

WEIR_END_DECLS

#endif
