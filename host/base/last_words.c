#include "base/last_words.h"

#include "base/files.h"
#include "base/text.h"
#include "base/vitals.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

enum { MOST_FRAMES = 64, LONGEST_HANDLER_S = 2 };

static const int crashes[] = {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP};

/* Global, since a signal handler can reach nothing else. */
static struct sigaction handler;
static struct sigaction earlier[NSIG];
static const void *libraries[MOST_PLUGINS];

static Dl_info library_at(const void *address)
{
    Dl_info found;
    return dladdr(address, &found) ? found : (Dl_info){""};
}

/* The innermost plugin on the stack; or else the library whose thread it is, which is the last
 * before the C library's own start of the thread. */
static plugin_name search_stack(const vitals *own)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    plugin_name name = {""};
    for (int i = 1; i < count; i++) {
        Dl_info library = library_at(frames[i]);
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

static void name_culprit(void)
{
    vitals *own = vitals_kept();
    if (!atomic_exchange(&own->has_crashed, true)) {
        own->crashed_in = own_pulse ? own->plugins[own_pulse->plugin] : search_stack(own);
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
    name_culprit();
    alarm(0);
    if (!comes_again) {
        (void)raise(number);
    }
}

void last_words_prepare(void)
{
    void *frame;
    (void)backtrace(&frame, 1); /* its first call loads a library, which a handler must not */
    handler = (struct sigaction){.sa_sigaction = on_crash, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    /* If any of this fails, a report only lacks a name. */
    for (size_t i = 0; i < WEIR_COUNT_OF(crashes); i++) {
        (void)sigaction(crashes[i], &handler, &earlier[crashes[i]]);
    }
    (void)atexit(name_culprit); /* a plugin may call exit() */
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
