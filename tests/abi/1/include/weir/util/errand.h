/* Runs blocking work on a thread of its own, for a callback that has a deadline to keep. */
#ifndef WEIR_UTIL_ERRAND_H
#define WEIR_UTIL_ERRAND_H

#include <pthread.h>
#include <weir/error.h>

WEIR_BEGIN_DECLS

/* Runs on the errand's thread, again and again for as long as it answers WEIR_RETRY. */
typedef weir_status weir_work(void *context, weir_error *error);

/* Starts zeroed. While it is `running`, the work's context belongs to its thread. */
typedef struct weir_errand {
    bool running;
    weir_work *work;
    void *context;
    pthread_t thread;

    pthread_mutex_t lock; /* for the rest */
    pthread_cond_t changed;
    bool cancelled;
    weir_status status; /* of the last attempt; WEIR_AGAIN during the first */
    weir_error error;
} weir_errand;

/*
 * Starts the work unless it is running, and waits for it until the deadline. After WEIR_AGAIN and
 * WEIR_RETRY it is still running; any other answer is the work's own, and its last.
 */
weir_status weir_errand_run(weir_errand *errand, weir_work *work, void *context,
                            weir_deadline deadline, weir_error *error);

/* Waits for the attempt under way, if there is one, and makes no other. */
void weir_errand_cancel(weir_errand *errand);

WEIR_END_DECLS

#endif
