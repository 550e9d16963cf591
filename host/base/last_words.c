#include "base/last_words.h"

#include "base/files.h"
#include "base/log.h"
#include "base/text.h"
#include "base/vitals.h"

#include <dlfcn.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <unwind.h>

enum { MOST_FRAMES = 64, LONGEST_HANDLER_S = 2 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/* Global, since a signal handler can reach nothing else. */
static struct sigaction handler;
static struct sigaction earlier[NSIG];
static const void *libraries[MOST_PLUGINS];
static pid_t owner;   /* a child that a plugin has forked has these handlers too */
static bool is_alone; /* no daemon will report the end */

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

/* True if it is for this call to log the end. */
static bool name_culprit(void)
{
    vitals *own = vitals_kept();
    if (getpid() != owner || atomic_exchange(&own->has_crashed, true)) {
        return false;
    }
    own->crashed_in = own_pulse ? own->plugins[own_pulse->plugin] : search_stack(own);
    return is_alone;
}

static void log_end(const char *how, const char *hint)
{
    char message[256];
    (void)snprintf(message, sizeof message, "weir ended with %s%s", how,
                   vitals_naming("in", vitals_kept()->crashed_in).text);
    log_write(&(log_entry){LOG_ERROR, .message = message, .hint = hint});
}

static void log_crash(int number)
{
    char how[64];
    (void)snprintf(how, sizeof how, "signal %d (%s)", number, sigdescr_np(number));
    log_end(how, "No input should cause that: it is a fault in the code. For a plugin of your "
                 "own, try \"weir verify-plugin\".");
}

/* weir itself only returns from main(). A plugin's exit(0) must not pass for a finished job. */
static void on_exit_call(void)
{
    if (name_culprit() && vitals_kept()->crashed_in.text[0]) {
        log_end("a call of exit()", "A plugin must report a failure through its weir_error.");
        _exit(EXIT_FAILURE);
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
    (void)sigaction(number, &earlier[number], NULL);
    alarm(own_pulse ? 0 : LONGEST_HANDLER_S); /* the search may wait for a lock of the loader's */
    if (name_culprit()) {
        alarm(LONGEST_HANDLER_S); /* and the log for that of standard error */
        log_crash(number);
    }
    alarm(0);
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
    (void)atexit(on_exit_call);
}

void last_words_prepare_alone(void)
{
    static vitals own; /* only what is used of it takes memory */
    vitals_keep(&own);
    is_alone = true;
    last_words_prepare();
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
