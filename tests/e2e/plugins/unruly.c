/*
 * A plugin that misbehaves when it is told to, for testing what weir then says and does.
 *
 *   source "unruly"         gives its version every 20 ms, or does what the file 'trigger' says.
 *                           What 'planning' says, it does when it plans
 *   format "unruly-lines"   does what a record says, or gives it as one STRING. For
 *                           `weir schema`, it does what the sample says
 *
 * A test makes another version by changing the text in the library.
 */
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weir/plugin.h>
#include <weir/util/clock.h>

enum { PAUSE_MS = 20, MOUTHFUL = 4 << 20, LARGE_BLOCK = 16 << 10, CHILD_STATUS = 7 };

static const char *volatile version = "version-A";

typedef struct {
    const char *trigger;
    const char *planning;
    int64_t together;
} unruly_config;

/* Sanitizers would report a real wild pointer before it got to be a crash. */
static void *crash(void *unused)
{
    (void)raise(SIGSEGV);
    return unused;
}

/* A real fault, which another runtime's handler passes on in a different way. */
static void *fault(void *unused)
{
    char *page = mmap(NULL, 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    *(volatile char *)page = 1; /* MAP_FAILED faults too */
    return unused;
}

static void fault_at_exit(void)
{
    fault(NULL);
}

static bool faults_in_destructor;

__attribute__((destructor)) static void unload(void)
{
    if (faults_in_destructor) {
        fault(NULL);
    }
}

static int overflow(volatile const char *outer) // NOLINT(misc-no-recursion)
{
    volatile char room[4096] = {outer[0]};
    return version ? overflow(room) + room[1] : 0;
}

/* Nothing but SIGKILL gets it out of this. */
static _Noreturn void hang(void)
{
    (void)signal(SIGTERM, SIG_IGN);
    (void)fputs("unruly hangs\n", stderr);
    for (;;) {
        pause();
    }
}

/* The C library notices this while it holds the heap's lock. */
static void damage_heap(void)
{
    char *volatile block = malloc(LARGE_BLOCK);
    char *volatile fence = malloc(LARGE_BLOCK);
    free(block);
    free(block); // NOLINT(clang-analyzer-unix.Malloc)
    free(fence);
}

/* As a plugin would that could not start another program. */
static weir_status fork_and_exit(weir_error *error)
{
    pid_t child = fork();
    if (child == 0) {
        exit(CHILD_STATUS);
    }
    int status = 0;
    return child > 0 && waitpid(child, &status, 0) == child && WEXITSTATUS(status) == CHILD_STATUS
               ? WEIR_OK
               : WEIR_FAIL(error, WEIR_FATAL, "its child did not exit as it was told");
}

static void run_on_own_thread(void *(*work)(void *))
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, work, NULL) == 0) {
        pthread_join(thread, NULL);
    }
}

static weir_status misbehave(const char *how, weir_error *error)
{
    if (strcmp(how, "segv") == 0) {
        crash(NULL);
    } else if (strcmp(how, "thread") == 0) {
        run_on_own_thread(crash);
    } else if (strcmp(how, "fault") == 0) {
        run_on_own_thread(fault);
    } else if (strcmp(how, "overflow") == 0) {
        overflow(how);
    } else if (strcmp(how, "exit") == 0) {
        exit(0);
    } else if (strcmp(how, "excuse") == 0) {
        (void)puts("unruly gives up");
        exit(0);
    } else if (strcmp(how, "at-exit") == 0) {
        (void)atexit(fault_at_exit);
    } else if (strcmp(how, "destructor") == 0) {
        faults_in_destructor = true;
    } else if (strcmp(how, "heap") == 0) {
        damage_heap();
    } else if (strcmp(how, "fork") == 0) {
        return fork_and_exit(error);
    } else if (strcmp(how, "hang") == 0) {
        hang();
    } else if (strcmp(how, "eat") == 0) {
        (void)mmap(NULL, MOUTHFUL, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    } else if (strcmp(how, "fail") == 0) {
        return WEIR_FAIL(error, WEIR_FATAL, "it was told to fail");
    } else if (strcmp(how, "outage") == 0) {
        return WEIR_FAIL(error, WEIR_RETRY, "it was told to be away");
    } else if (strcmp(how, "end") == 0) {
        return WEIR_END;
    }
    return WEIR_OK;
}

static weir_status add_text(weir_rows *rows, const char *text, weir_error *error)
{
    weir_value *row = rows->add(rows, WEIR_INSERT);
    if (!row) {
        return weir_out_of_memory(error);
    }
    row[0] = weir_bytes(text, strlen(text));
    return WEIR_OK;
}

/* So that they all misbehave at the same moment. */
static void await_tasks(int64_t count)
{
    static atomic_int arrived;
    for (arrived++; arrived < count;) {
        (void)sched_yield();
    }
}

static weir_status read_rows(void *source, weir_rows *rows, size_t limit, weir_deadline deadline,
                             weir_error *error)
{
    (void)limit, (void)deadline;
    const unruly_config *config = ((const weir_table *)source)->config;
    char how[16] = "";
    FILE *trigger = config->trigger ? fopen(config->trigger, "re") : NULL;
    if (trigger) {
        (void)!fread(how, 1, sizeof how - 1, trigger);
        (void)fclose(trigger);
    }
    await_tasks(config->together);
    weir_status status = misbehave(how, error);
    weir_sleep_until(weir_now() + PAUSE_MS);
    return status == WEIR_OK ? add_text(rows, version, error) : status;
}

static weir_status plan(const weir_table *table, weir_plan *planned, weir_error *error)
{
    (void)planned;
    const unruly_config *config = table->config;
    return misbehave(config->planning, error);
}

static weir_status decode(void *decoder, const char *record, size_t size, weir_rows *rows,
                          weir_error *error)
{
    (void)decoder;
    const char *text = weir_copy_text(rows->arena, record, size);
    weir_status status = text ? misbehave(text, error) : weir_out_of_memory(error);
    return status == WEIR_OK ? add_text(rows, text, error) : status;
}

static weir_status describe(weir_sample *sample, weir_error *error)
{
    const char *text = weir_copy_text(sample->arena, sample->data, sample->size);
    weir_status status = text ? misbehave(text, error) : weir_out_of_memory(error);
    return status == WEIR_OK ? WEIR_END : status;
}

static const weir_option options[] = {
    WEIR_OPTION(.key = "trigger", .type = WEIR_OPTION_PATH,
                .offset = offsetof(unruly_config, trigger)),
    WEIR_OPTION(.key = "planning", .type = WEIR_OPTION_STRING, .default_text = "well",
                .offset = offsetof(unruly_config, planning)),
    WEIR_OPTION(.key = "together", .type = WEIR_OPTION_INTEGER, .default_text = "1",
                .offset = offsetof(unruly_config, together)),
    {0},
};

static const weir_factory source = {
    .struct_size = sizeof source,
    .identifier = "unruly",
    .source = &(const weir_source){sizeof(weir_source), .read_rows = read_rows},
    .options = options,
    .config_size = sizeof(unruly_config),
    .plan = plan,
};

static const weir_factory format = {
    .struct_size = sizeof format,
    .identifier = "unruly-lines",
    .decoding_format = &(const weir_decoding_format){sizeof(weir_decoding_format), true, decode,
                                                     .describe = describe},
};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&source, &format, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
