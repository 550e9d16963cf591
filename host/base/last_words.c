#include "base/last_words.h"

#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vitals.h"

#include <dlfcn.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 64, LONGEST_HANDLER_S = 2, BY_EXIT = 0 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/* Global, since a signal handler can reach nothing else. */
static struct sigaction handler;
static struct sigaction earlier[NSIG];
static const void *libraries[MOST_PLUGINS];
static pid_t owner;         /* a child that a plugin has forked has these handlers too */
static bool is_alone;       /* no daemon will report the end */
static atomic_bool is_over; /* main() has returned */
static atomic_int ending;   /* the signal, or BY_EXIT */
static atomic_bool has_spoken;

static Dl_info library_at(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) ? found : (Dl_info){""};
}

typedef struct {
    const void *frames[MOST_FRAMES];
    int count;
} call_stack;

/* In place of backtrace(), which loads a library for this, as a handler must not. */
static _Unwind_Reason_Code add_frame(struct _Unwind_Context *frame, void *context)
{
    call_stack *stack = context;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    stack->frames[stack->count++] = (const void *)_Unwind_GetIP(frame);
    return stack->count < MOST_FRAMES ? _URC_NO_REASON : _URC_END_OF_STACK;
}

/* The innermost plugin on the stack; or else the library whose thread it is, which is the last
 * before the C library's own start of the thread. */
static plugin_name search_stack(const vitals *own)
{
    call_stack stack = {0};
    (void)_Unwind_Backtrace(add_frame, &stack);
    plugin_name name = {""};
    for (int i = 1; i < stack.count; i++) {
        Dl_info library = library_at(stack.frames[i]);
        for (unsigned plugin = 1; library.dli_fbase && plugin < MOST_PLUGINS; plugin++) {
            if (libraries[plugin] == library.dli_fbase) {
                return own->plugins[plugin];
            }
        }
        const char *file = path_file_name(library.dli_fname);
        if (text_starts(file, "lib") && !text_starts(file, "libc.")) {
            name = (plugin_name){""};
            memcpy(name.text, file, strnlen(file, sizeof name.text - 1));
        }
    }
    return name;
}

static void log_end(int number)
{
    char how[64] = "a call of exit()";
    const char *hint = "A plugin must report a failure through its weir_error.";
    if (number != BY_EXIT) {
        (void)snprintf(how, sizeof how, "signal %d (%s)", number, sigdescr_np(number));
        hint = "No input should cause that: it is a fault in the code. For a plugin of your own, "
               "try \"weir verify-plugin\".";
    }
    char message[2 * sizeof(weir_snippet)];
    (void)snprintf(message, sizeof message, "weir ended with %s%s", how,
                   vitals_naming(" in", vitals_kept()->crashed_in).text);
    log_write(&(log_entry){LOG_ERROR, .message = message, .hint = hint});
}

/* Ends the process as it was about to end, without last words. */
static void give_up(int unused)
{
    (void)unused;
    sigset_t only;
    sigemptyset(&only);
    if (ending != BY_EXIT && sigaddset(&only, ending) == 0) {
        (void)signal(ending, SIG_DFL);
        (void)pthread_sigmask(SIG_UNBLOCK, &only, NULL);
        (void)raise(ending);
    }
    _exit(EXIT_FAILURE);
}

/* The search may wait for a lock of the loader's, and the log for its reader. */
static void speak(vitals *own, int number)
{
    ending = number;
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGALRM, give_up);
    alarm(LONGEST_HANDLER_S);
    own->crashed_in = own_pulse && !is_over ? own->plugins[own_pulse->plugin] : search_stack(own);
    if (is_alone) {
        log_end(number);
    }
    if (number == BY_EXIT) {
        (void)fflush(stdout); /* a plugin may have printed why */
    }
    alarm(0);
    has_spoken = true;
}

/* A fault often hits all tasks at once. None may end the process before the first is heard. */
static void speak_or_wait(int number)
{
    vitals *own = vitals_kept();
    if (!atomic_exchange(&own->has_crashed, true)) {
        speak(own, number);
    }
    while (!has_spoken) {
        (void)poll(NULL, 0, 1);
    }
}

/* weir itself only returns from main(). A plugin's exit(0) must not pass for a finished job. */
static void on_exit_call(void)
{
    if (!is_over && getpid() == owner) {
        speak_or_wait(BY_EXIT);
        if (is_alone) {
            _exit(EXIT_FAILURE);
        }
    }
}

/* A plugin's runtime, such as Go's, may have put its handler first and passed the signal on. The
 * stack cannot be followed through that, so the first fault only puts ours back in front. */
static bool take_back(int number)
{
    static atomic_flag is_taken = ATOMIC_FLAG_INIT;
    return !atomic_flag_test_and_set(&is_taken) && sigaction(number, &handler, NULL) == 0;
}

/* A fault comes again on return, and then meets what it would have without this handler. */
static void on_crash(int number, siginfo_t *about, void *context)
{
    (void)context;
    bool comes_again = about->si_code > 0 && number != SIGTRAP;
    if (comes_again && take_back(number)) {
        return;
    }
    if (getpid() == owner) {
        speak_or_wait(number);
    }
    (void)sigaction(number, &earlier[number], NULL);
    if (!comes_again) {
        (void)raise(number);
    }
}

void last_words_prepare(void)
{
    owner = getpid();
    static spare_stack spare;
    last_words_use_stack(&spare);
    handler = (struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    /* If any of this fails, a report only lacks a name. */
    for (size_t i = 0; i < WEIR_COUNT_OF(crashes); i++) {
        (void)sigaction(crashes[i], &handler, &earlier[crashes[i]]);
    }
    last_words_expect_tasks(0);
}

void last_words_prepare_alone(void)
{
    static vitals own; /* only what is used of it takes memory */
    vitals_keep(&own);
    is_alone = true;
    last_words_prepare();
}

/* Each call of exit() uses up one entry, and a thread that found none would end the process. */
void last_words_expect_tasks(size_t count)
{
    static size_t entries;
    while (entries <= count && atexit(on_exit_call) == 0) {
        entries++;
    }
}

void last_words_finish(void)
{
    is_over = true;
    log_set_job(NULL); /* its name is about to be freed */
}

/* A sanitizer has given the thread one already, and frees it later. */
void last_words_use_stack(spare_stack *stack)
{
    static _Thread_local bool is_ours;
    stack_t present;
    if (stack && sigaltstack(NULL, &present) == 0 && (present.ss_flags & SS_DISABLE)) {
        is_ours = sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof *stack}, NULL) == 0;
    } else if (!stack && is_ours) {
        is_ours = sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) != 0;
    }
}

void last_words_add_library(unsigned plugin, const void *address)
{
    libraries[plugin] = library_at(address).dli_fbase;
}
