#include "verify/trial.h"

#include "base/files.h"
#include "base/memory_file.h"
#include "base/secrets.h"
#include "base/text.h"
#include "daemon/process.h"
#include "registry/registry.h"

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
#include <weir/util/clock.h>

enum { LONGEST_CALL_SECONDS = 10, CALL_DEADLINE_MS = 100, LONGEST_WAIT_MS = 20000 };

static const char *const status_names[] = {"WEIR_OK",    "WEIR_AGAIN",      "WEIR_END",
                                           "WEIR_RETRY", "WEIR_BAD_RECORD", "WEIR_FATAL"};

WEIR_PRINTF(4, 0)
static void decide(verdict *self, outcome outcome, const char *hint, const char *format,
                   va_list arguments)
{
    (void)vsnprintf(self->text, sizeof self->text, format, arguments);
    (void)snprintf(self->hint, sizeof self->hint, "%s", hint);
    /* Only this process has learnt which options the plugin calls secret. */
    secrets_mask(self->text, strlen(self->text));
    secrets_mask(self->hint, strlen(self->hint));
    self->outcome = outcome;
}

WEIR_PRINTF(4, 5)
static void conclude(verdict *self, outcome outcome, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(self, outcome, hint, format, arguments);
    va_end(arguments);
}

void trial_fail(trial *self, const char *rule, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(self->verdict, OUTCOME_FAILED, rule, format, arguments);
    va_end(arguments);
    _exit(EXIT_SUCCESS);
}

void trial_skip(trial *self, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(self->verdict, OUTCOME_SKIPPED, hint, format, arguments);
    va_end(arguments);
    _exit(EXIT_SUCCESS);
}

void trial_doing(trial *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->verdict->doing, sizeof self->verdict->doing, format, arguments);
    va_end(arguments);
    (void)alarm(LONGEST_CALL_SECONDS);
}

static const char *hint_at_statuses(weir_arena *pool, const weir_error *error, unsigned allowed)
{
    weir_buffer hint = weir_buffer_make();
    weir_append_printf(&hint, "%s%s", error->hint, *error->hint ? " " : "");
    weir_append_text(
        &hint, allowed ? "Here it should answer WEIR_OK"
                       : "If the table is at fault, give another with --columns and --option");
    for (size_t status = WEIR_AGAIN; status <= WEIR_FATAL; status++) {
        if (allowed & 1U << status) {
            weir_append_printf(&hint, " or %s", status_names[status]);
        }
    }
    weir_append_byte(&hint, '.');
    return pool_take(pool, &hint);
}

weir_status trial_expect(trial *self, weir_status status, unsigned allowed, weir_error *error)
{
    error->message[sizeof error->message - 1] = error->hint[sizeof error->hint - 1] = '\0';
    if ((unsigned)status > WEIR_FATAL) {
        trial_fail(self, "A callback gives a weir_status.", "it answered %d", (int)status);
    }
    if (status != WEIR_OK && !(allowed & 1U << status)) {
        trial_fail(self, hint_at_statuses(self->pool, error, allowed), "it answered %s%s%s",
                   status_names[status], *error->message ? ": " : "", error->message);
    }
    if (status >= WEIR_RETRY && !*error->message) {
        trial_fail(self, "Say what is wrong, with WEIR_FAIL() or weir_error_set().",
                   "it answered %s with no message", status_names[status]);
    }
    return status;
}

weir_deadline trial_deadline(void)
{
    return weir_now() + CALL_DEADLINE_MS;
}

bool trial_repeats(trial *self, weir_status status, weir_deadline start, weir_error *error)
{
    if (status != WEIR_AGAIN && status != WEIR_RETRY) {
        return false;
    }
    trial_expect(self, status, MAY_WAIT, error);
    if (weir_now() - start > LONGEST_WAIT_MS && status == WEIR_RETRY) {
        trial_skip(self, "Start what its options point at.", "it has an outage: %s",
                   error->message);
    }
    if (weir_now() - start > LONGEST_WAIT_MS) {
        trial_fail(self, "If it waits for a server that is away, it should answer WEIR_RETRY.",
                   "it answered WEIR_AGAIN for %d s", LONGEST_WAIT_MS / 1000);
    }
    weir_sleep_until(status == WEIR_RETRY ? trial_deadline() : weir_now() + 1);
    weir_error_init(error);
    (void)alarm(LONGEST_CALL_SECONDS);
    return true;
}

const factory *trial_factory(trial *self, factory_kind kind)
{
    for (size_t i = 0; i < self->plugin->claim_count; i++) {
        registry_entry entry = {self->plugin->claims[i], self->plugin};
        if (entry.claim.kind != kind || !text_is(entry.claim.identifier, self->claim.identifier)) {
            continue;
        }
        trial_doing(self, "loading %s", self->plugin->library);
        problem failure = {0};
        const factory *opened =
            registry_open(&(registry){self->pool, self->files}, &entry, NOWHERE, &failure);
        if (!opened) {
            trial_fail(self, failure.hint, "%s", failure.message);
        }
        return opened;
    }
    return NULL;
}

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

/* Rows that a sink prints are no part of the report, and a crash that was asked for needs no core.
 */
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
    conclude(self->verdict, shown ? OUTCOME_PASSED : OUTCOME_MOOT, "", "%s", shown ? shown : "");
    _exit(EXIT_SUCCESS);
}

static void explain_end(verdict *self, int status)
{
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGALRM) {
        conclude(self, OUTCOME_FAILED,
                 "A call that has to wait answers WEIR_AGAIN at its deadline.",
                 "it did not return in %d s", LONGEST_CALL_SECONDS);
        return;
    }
    conclude(self, OUTCOME_FAILED,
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
        conclude(self->verdict, OUTCOME_FAILED, "TMPDIR names where its files go.",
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
        conclude(self->verdict, OUTCOME_FAILED, "", "cannot start a process: %s",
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
