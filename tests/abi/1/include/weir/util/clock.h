/* Clocks and deadlines. */
#ifndef WEIR_UTIL_CLOCK_H
#define WEIR_UTIL_CLOCK_H

#include <time.h>
#include <weir/value.h>

WEIR_BEGIN_DECLS

/* Now, on the clock of deadlines. */
weir_deadline weir_now(void);
/* The milliseconds left, from 0 to INT_MAX, as poll(2) takes them. */
int weir_time_left(weir_deadline deadline);
/* For the waits that take a clock, which is then CLOCK_MONOTONIC. */
struct timespec weir_timespec(weir_deadline deadline);
void weir_sleep_until(weir_deadline deadline);
/* Now, as a TIMESTAMP_LTZ. */
weir_value weir_wall_clock(void);

WEIR_END_DECLS

#endif
