#include "verify/isolation.h"

#include "base/files.h"
#include "base/memory_file.h"
#include "daemon/process.h"

#include <errno.h>
#include <fcntl.h>
#include <fts.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

/* Sums the sizes of the folder's files, and removes it if asked. It follows no link. */
static uint64_t walk(const char *folder, bool removes)
{
    char *const roots[] = {(char *)folder, NULL};
    FTS *tree = must(fts_open(roots, FTS_PHYSICAL | FTS_NOCHDIR | FTS_XDEV, NULL));
    uint64_t size = 0;
    for (const FTSENT *entry; (entry = fts_read(tree));) {
        size += entry->fts_info == FTS_F ? (uint64_t)entry->fts_statp->st_size : 0;
        if (removes && entry->fts_info != FTS_D && remove(entry->fts_path) != 0) {
            log_event(WEIR_LOG_WARNING, "cannot remove %s: %s", entry->fts_path,
                      weir_errno_text(errno).text);
        }
    }
    (void)fts_close(tree);
    return size;
}

uint64_t trial_folder_size(trial *self)
{
    return walk(self->folder, false);
}

static void lay_out_files(trial *self)
{
    for (const char **pair = self->hints->files; *pair; pair += 2) {
        const char *path = path_join(self->pool, self->folder, pair[0]);
        int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
        if (file < 0 || !write_whole(file, pair[1], strlen(pair[1])) || close(file) != 0) {
            trial_fail(self, "", "cannot write %s: %s", path, weir_errno_text(errno).text);
        }
    }
}

/* Rows that a sink prints are no part of the report, and a provoked crash needs no core file. */
static _Noreturn void run_in_child(trial *self, check *run, pid_t parent)
{
    int nowhere = open("/dev/null", O_WRONLY | O_CLOEXEC);
    if (!process_end_with(parent) || nowhere < 0 || dup2(nowhere, STDOUT_FILENO) < 0 ||
        setrlimit(RLIMIT_CORE, &(struct rlimit){0}) != 0 || signal(SIGPIPE, SIG_IGN) == SIG_ERR ||
        signal(SIGALRM, SIG_DFL) == SIG_ERR) {
        trial_fail(self, "", "cannot set up the check: %s", weir_errno_text(errno).text);
    }
    if (log_least_level() > WEIR_LOG_DEBUG) {
        log_set_least_level(LOG_ERROR);
    }
    self->files = snapshot_create(self->pool);
    lay_out_files(self);
    const char *shown = run(self);
    verdict_set(self->verdict, shown ? OUTCOME_PASSED : OUTCOME_MOOT, "", "%s", shown ? shown : "");
    _exit(EXIT_SUCCESS);
}

static void explain_end(verdict *self, int status)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        verdict_set(self, OUTCOME_FAILED,
                    "A call that has to wait answers WEIR_AGAIN at its deadline.",
                    "it did not return in %d s", LONGEST_CALL_SECONDS);
        return;
    }
    verdict_set(
        self, OUTCOME_FAILED,
        WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV
            ? "Here it is also a crash to read past the input, to write to it, or to use it "
              "after it was lent."
            : "A plugin reports a failure through its weir_error.",
        "it ended the process with %s", process_describe_end(status).text);
}

static void make_folder(trial *self)
{
    const char *temporary = getenv("TMPDIR");
    const char *parent = path_absolute(self->pool, temporary && *temporary ? temporary : "/tmp");
    self->folder = mkdtemp(pool_printf(self->pool, "%s/weir-verify-XXXXXX", parent));
    if (!self->folder) {
        verdict_set(self->verdict, OUTCOME_FAILED, "TMPDIR names where its files go.",
                    "cannot make a folder in %s: %s", parent, weir_errno_text(errno).text);
    }
}

/* Gives the signal that asked to stop meanwhile, or 0. All of `heard` are blocked. */
static int await_child(pid_t child, const sigset_t *heard, int *status)
{
    int stop = 0;
    while (waitpid(child, status, WNOHANG) == 0) {
        int number = sigwaitinfo(heard, NULL);
        if (number == SIGINT || number == SIGTERM) {
            stop = number;
            (void)kill(child, SIGKILL);
        }
    }
    return stop;
}

/* A stop waits until the trial's folder is gone. */
static void run_and_clear(trial *self, check *run)
{
    sigset_t heard, usual;
    sigemptyset(&heard);
    sigaddset(&heard, SIGCHLD);
    sigaddset(&heard, SIGINT);
    sigaddset(&heard, SIGTERM);
    (void)signal(SIGCHLD, SIG_DFL);
    (void)sigprocmask(SIG_BLOCK, &heard, &usual);
    make_folder(self);
    pid_t parent = getpid();
    pid_t child = self->folder ? fork() : -1;
    if (child == 0) {
        (void)sigprocmask(SIG_SETMASK, &usual, NULL);
        run_in_child(self, run, parent);
    }
    int status = 0;
    int stop = child > 0 ? await_child(child, &heard, &status) : 0;
    if (child < 0 && self->folder) {
        verdict_set(self->verdict, OUTCOME_FAILED, "", "cannot start a process: %s",
                    weir_errno_text(errno).text);
    } else if (self->verdict->outcome == OUTCOME_NONE) {
        explain_end(self->verdict, status);
    }
    if (self->folder) {
        (void)walk(self->folder, true);
    }
    (void)sigprocmask(SIG_SETMASK, &usual, NULL);
    if (stop) {
        (void)signal(stop, SIG_DFL);
        (void)raise(stop);
    }
}

verdict trial_run(trial self, check *run)
{
    void *shared =
        mmap(NULL, sizeof(verdict), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    self.verdict = must(shared == MAP_FAILED ? NULL : shared);
    (void)fflush(stdout); /* or a plugin that calls exit() would print it again */
    run_and_clear(&self, run);
    verdict result = *self.verdict;
    (void)munmap(shared, sizeof result);
    return result;
}
