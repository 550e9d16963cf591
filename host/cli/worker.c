/* The commands by which the daemon runs and checks a job; see daemon/child.h. */
#include "cli/cli.h"

#include "base/files.h"
#include "base/last_words.h"
#include "base/memory_file.h"
#include "daemon/child.h"
#include "daemon/verdict.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/prctl.h>

static void take_input(invocation *self, input given)
{
    job_request *request = &self->request;
    const input *kept = snapshot_add(request->files, given);
    if (kept->kind == INPUT_DEFINE) {
        const char **defines = (const char **)request->defines;
        APPEND(self->pool, defines, request->define_count, kept->name);
        request->defines = defines;
    } else if (kept->descriptor >= 0) {
        (void)fcntl(kept->descriptor, F_SETFD, FD_CLOEXEC); /* or loading it says what is wrong */
    }
}

static bool take_snapshot(invocation *self)
{
    weir_value journal = memory_file_map(SNAPSHOT_DESCRIPTOR);
    if (weir_is_null(journal)) {
        return false;
    }
    weir_value rest = journal;
    for (input next; input_parse(&rest, &next);) {
        take_input(self, next);
    }
    memory_file_unmap(journal);
    return fcntl(SNAPSHOT_DESCRIPTOR, F_SETFD, FD_CLOEXEC) == 0;
}

/* NULL after reporting that this is no child of a daemon. */
static vitals *join_daemon(invocation *self)
{
    int file = VITALS_DESCRIPTOR;
    bool is_child = self->target && fcntl(file, F_GET_SEALS) >= 0 && take_snapshot(self);
    vitals *own = is_child ? vitals_map(&file) : NULL;
    /* Asked anew, since starting a program that has file capabilities undoes it. */
    if (!own || !process_end_with(own->daemon)) {
        usage_error("\"weir %s\" is for the daemon's own use", self->command);
        return NULL;
    }
    descriptor_drop(&file);
    vitals_keep(own);
    last_words_prepare();
    (void)prctl(PR_SET_NAME, "weir"); /* or ps would call it "exe", as it was started */
    self->request.path = self->target;
    self->request.config_folder = path_folder(self->pool, self->target);
    log_set_job(job_name(self->pool, self->target));
    return own;
}

int command_worker(invocation *self)
{
    run_catch_signals(STOPPED_EARLY);
    vitals *own = join_daemon(self);
    if (!own) {
        return EXIT_USAGE;
    }
    own->outcome = (int)run_until_done(self, (run_observer){0});
    return own->outcome == RUN_FAILED ? EXIT_FAILURE : EXIT_SUCCESS;
}

int command_worker_check(invocation *self)
{
    vitals *own = join_daemon(self);
    if (!own || fcntl(VERDICT_DESCRIPTOR, F_SETFD, FD_CLOEXEC) != 0) {
        return EXIT_USAGE;
    }
    self->request.files->journal = SNAPSHOT_DESCRIPTOR;
    mistake_list mistakes;
    job *planned = job_review(self->pool, &self->request, &mistakes);
    bool is_sent = verdict_send(planned, mistakes, VERDICT_DESCRIPTOR);
    job_release(planned);
    own->outcome = is_sent ? RUN_FINISHED : RUN_FAILED;
    return is_sent ? EXIT_SUCCESS : EXIT_FAILURE;
}
