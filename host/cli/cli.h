/* The commands. Each returns the process's exit status. */
#ifndef HOST_CLI_CLI_H
#define HOST_CLI_CLI_H

#include "daemon/options.h"
#include "runtime/run.h"
#include "verify/verify.h"

enum { EXIT_USAGE = 2 };

typedef struct {
    weir_arena *pool;
    const char *command;
    const char *target;        /* the word after the command, or NULL */
    const char *second_target; /* only `weir new-plugin` takes another */
    job_request request;
    daemon_options daemon; /* but for its `common` */
    verify_request verify; /* but for its manifest */
    const char *format;    /* for `weir schema` */
    const char *message;
    bool is_verbose;
    bool is_quiet;
    bool as_json;
    bool keeps_watching;
    bool wants_help;
    bool wants_version;
} invocation;

/* False after reporting a mistake. */
bool invocation_parse(invocation *self, int argc, char **argv);
int usage_error(const char *format, ...) WEIR_PRINTF(1, 2);

/* Plans and runs the job, and again after each setback. */
run_outcome run_until_done(invocation *self, run_observer observer);

int command_run(invocation *self);
int command_check(invocation *self);
int command_explain(invocation *self);
int command_reset(invocation *self);
int command_status(invocation *self);
int command_schema(invocation *self);
int command_plugins(invocation *self);
int command_new_plugin(invocation *self);
int command_verify_plugin(invocation *self);
int command_worker(invocation *self);
int command_worker_check(invocation *self);

#endif
