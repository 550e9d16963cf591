#include "cli/cli.h"

#include "base/last_words.h"
#include "base/log.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static const char help[] =
    "weir moves and converts records, as Flink SQL files describe.\n"
    "\n"
    "Commands:\n"
    "  weir run JOB.sql       run one job; it ends when its input does, or on Ctrl-C\n"
    "  weir run -e 'SQL'      the same, with the job on the command line\n"
    "  weir run DIR           run every DIR/*.sql, each in a process of its own, and follow "
    "changes\n"
    "                         until stopped; all of them see DIR/catalog/*.sql and DIR/plugins/\n"
    "  weir status DIR        show how the jobs of a running directory are\n"
    "  weir check JOB.sql|DIR find mistakes, without running anything\n"
    "  weir explain JOB.sql   draw a job's plan: what is decoded, filtered and written, and by "
    "what\n"
    "  weir reset JOB.sql     forget a stopped job's position, so that it starts over\n"
    "  weir schema FILE       print a CREATE TABLE for a schema file or a sample of data\n"
    "  weir plugins [DIR]     list the connectors, formats and functions that are installed\n"
    "  weir plugins NAME      describe one, with its options\n"
    "  weir new-plugin KIND NAME\n"
    "                         write NAME/, a working format, source, sink or function to start "
    "from\n"
    "  weir verify-plugin MANIFEST\n"
    "                         check that a plugin keeps the rules of the SDK\n"
    "\n"
    "Flags:\n"
    "  -D, --define NAME=VALUE   the value of ${NAME} in a job's options\n"
    "      --state-dir DIR       where jobs keep their position, if their source does not\n"
    "      --plugin-path DIRS    folders, split at ':', to search for plugins before those of\n"
    "                            WEIR_PLUGIN_PATH, DIR/plugins and the bundled ones\n"
    "      --max-job-size SIZE   the largest job file to read (16MB)\n"
    "      --metrics-listen ADDRESS\n"
    "                            for \"weir run DIR\": serve /metrics, /healthz and /livez there\n"
    "      --alert-command PROGRAM\n"
    "                            for \"weir run DIR\": run it for each alert, with JSON on its "
    "input\n"
    "      --alert-interval TIME after three, send a job's alerts of a kind this far apart (5min)\n"
    "      --log-format FORMAT   text or json: one line an event, with the time and the job\n"
    "      --json                for \"weir status\" and \"weir plugins\": answer in JSON\n"
    "      --watch               for \"weir status\": show it anew each second\n"
    "      --format NAME         for \"weir schema\": the file's format, where its name does not "
    "tell\n"
    "      --message NAME        for \"weir schema\": which message of a schema file to take\n"
    "      --option KEY=VALUE    for \"weir verify-plugin\": an option for the tables that it "
    "tries\n"
    "      --columns COLUMNS     their columns, such as 'id INT, name STRING'; else it tries all "
    "types\n"
    "      --seed NUMBER         which random input it takes (1)\n"
    "      --write               let its sinks write random rows to where --option points\n"
    "  -v, --verbose             log more\n"
    "  -q, --quiet               log only warnings and errors, and show no progress\n"
    "  -h, --help                show this\n"
    "      --version             show the version of weir and of its plugin ABI\n"
    "\n"
    "Rows go to standard output and all else to standard error. The exit status is 0 for success,\n"
    "1 for a failure and 2 for a mistake in the command line.\n";

static const struct {
    const char *name;
    int (*run)(invocation *self);
    bool is_internal;
} commands[] = {
    {"run", command_run, false},
    {"check", command_check, false},
    {"explain", command_explain, false},
    {"reset", command_reset, false},
    {"schema", command_schema, false},
    {"plugins", command_plugins, false},
    {"new-plugin", command_new_plugin, false},
    {"verify-plugin", command_verify_plugin, false},
    {"status", command_status, false},
    {"worker", command_worker, true},
    {"worker-check", command_worker_check, true},
};

static int dispatch(invocation *self)
{
    if (self->wants_version) {
        printf("weir %s (plugin ABI %d)\n", WEIR_VERSION, WEIR_ABI);
        return EXIT_SUCCESS;
    }
    if (self->wants_help || !self->command || text_is(self->command, "help")) {
        bool was_asked = self->wants_help || self->command;
        (void)fputs(help, was_asked ? stdout : stderr);
        return was_asked ? EXIT_SUCCESS : EXIT_USAGE;
    }
    const char *names[WEIR_COUNT_OF(commands)];
    size_t count = 0;
    for (size_t i = 0; i < WEIR_COUNT_OF(commands); i++) {
        if (text_is(self->command, commands[i].name)) {
            return commands[i].run(self);
        }
        if (!commands[i].is_internal) {
            names[count++] = commands[i].name;
        }
    }
    const char *nearest = text_ends(self->command, ".sql")
                              ? pool_printf(self->pool, "run %s", self->command)
                              : text_nearest(self->command, names, count);
    return nearest ? usage_error("unknown command \"%s\"; did you mean \"weir %s\"?", self->command,
                                 nearest)
                   : usage_error("unknown command \"%s\"", self->command);
}

/* A file that took the number of a closed one would get the log, or printed rows. Each is opened
 * the wrong way round, so that using it still fails. */
static bool reserve_standard_descriptors(void)
{
    for (int number = STDIN_FILENO; number <= STDERR_FILENO; number++) {
        if (fcntl(number, F_GETFD) < 0 &&
            open("/dev/null", number == STDIN_FILENO ? O_WRONLY : O_RDONLY) < 0) {
            problem_report_plain("descriptor %d is closed, and /dev/null cannot take its place: %s",
                                 number, weir_errno_text(errno).text);
            return false;
        }
    }
    return true;
}

/* A task has descriptors for each sink, and the daemon for each job. If this fails, opening one
 * says so. */
static void allow_all_descriptors(void)
{
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        (void)setrlimit(RLIMIT_NOFILE, &limit);
    }
}

int main(int argc, char **argv)
{
    if (!reserve_standard_descriptors()) {
        return EXIT_FAILURE;
    }
    allow_all_descriptors();
    invocation self = {.pool = pool_create()};
    int status = EXIT_USAGE;
    if (invocation_parse(&self, argc, argv)) {
        weir_log_level usual = self.is_quiet ? WEIR_LOG_WARNING : WEIR_LOG_INFO;
        log_set_least_level(self.is_verbose ? WEIR_LOG_DEBUG : usual);
        status = dispatch(&self);
    }
    if (status == EXIT_SUCCESS && (fflush(stdout) != 0 || ferror(stdout))) {
        problem_report_plain("cannot write to standard output: %s", weir_errno_text(errno).text);
        status = EXIT_FAILURE;
    }
    last_words_finish();
    weir_arena_destroy(self.pool);
    return status;
}
