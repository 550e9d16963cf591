/* One check of one factory. It has a process to itself, so on finding a fault it simply ends. */
#ifndef HOST_VERIFY_TRIAL_H
#define HOST_VERIFY_TRIAL_H

#include "registry/factory.h"
#include "verify/hints.h"

enum { LONGEST_CALL_SECONDS = 10 };

typedef enum {
    OUTCOME_NONE,
    OUTCOME_PASSED,
    OUTCOME_SKIPPED,
    OUTCOME_FAILED,
    OUTCOME_MOOT
} outcome;

typedef struct {
    outcome outcome;
    char text[2048];
    char hint[1024];
    bool is_last;     /* the factory's other checks would say the same */
    char doing[1024]; /* the call in progress, or just made */
} verdict;

void verdict_set(verdict *self, outcome outcome, const char *hint, const char *format, ...)
    WEIR_PRINTF(4, 5);

typedef struct {
    weir_arena *pool;
    const verify_request *request;
    const manifest *plugin;
    manifest_claim claim;
    const hints *hints;
    uint64_t random;

    /* Set by trial_run(). */
    snapshot *files;
    const char *folder;
    verdict *verdict; /* shared with the process that waits */
} trial;

/* Gives what the check has shown, or NULL if it does not apply. */
typedef const char *check(trial *self);

/* The plugin's factory of this kind with the claim's identifier, or NULL if it claims none. */
const factory *trial_factory(trial *self, factory_kind kind);

/* Before each call of the plugin, which then has a few seconds: "decoding ...". */
void trial_doing(trial *self, const char *format, ...) WEIR_PRINTF(2, 3);

/* `rule` is whole sentences: what the plugin must do. */
_Noreturn void trial_fail(trial *self, const char *rule, const char *format, ...) WEIR_PRINTF(3, 4);
_Noreturn void trial_skip(trial *self, const char *hint, const char *format, ...) WEIR_PRINTF(3, 4);

enum {
    MAY_WAIT = 1 << WEIR_AGAIN | 1 << WEIR_RETRY,
    MAY_END = 1 << WEIR_END,
    MAY_REFUSE = 1 << WEIR_BAD_RECORD,
    MAY_STOP = 1 << WEIR_FATAL,
};

/* Gives `status` if it is WEIR_OK or one of `allowed`, and has the message that it needs. */
weir_status trial_expect(trial *self, weir_status status, unsigned allowed, weir_error *error);

/* For a call that may answer WEIR_AGAIN or WEIR_RETRY: whether to make it once more. Past a few
 * seconds from `start`, the trial is skipped. */
bool trial_repeats(trial *self, weir_status status, weir_deadline start, weir_error *error);
weir_deadline trial_deadline(void);

#endif
