/* The command line. */
#include "cli/cli.h"

#include "base/secrets.h"
#include "base/text.h"
#include "registry/option_value.h"

#include <getopt.h>
#include <stdio.h>
#include <weir/util/number.h>

enum { DEFAULT_JOB_SIZE = 16 * 1024 * 1024, DEFAULT_ALERT_INTERVAL_MS = 5 * 60 * 1000 };
enum {
    PLUGIN_PATH = 256,
    STATE_DIR,
    MAX_JOB_SIZE,
    METRICS_LISTEN,
    ALERT_COMMAND,
    ALERT_INTERVAL,
    LOG_FORMAT,
    AS_JSON,
    WATCH,
    FORMAT,
    MESSAGE,
    OPTION,
    COLUMNS,
    SEED,
    WRITE,
    VERSION,
};

static const struct option flags[] = {
    {"define", required_argument, NULL, 'D'},
    {"execute", required_argument, NULL, 'e'},
    {"plugin-path", required_argument, NULL, PLUGIN_PATH},
    {"state-dir", required_argument, NULL, STATE_DIR},
    {"max-job-size", required_argument, NULL, MAX_JOB_SIZE},
    {"metrics-listen", required_argument, NULL, METRICS_LISTEN},
    {"alert-command", required_argument, NULL, ALERT_COMMAND},
    {"alert-interval", required_argument, NULL, ALERT_INTERVAL},
    {"log-format", required_argument, NULL, LOG_FORMAT},
    {"json", no_argument, NULL, AS_JSON},
    {"watch", no_argument, NULL, WATCH},
    {"format", required_argument, NULL, FORMAT},
    {"message", required_argument, NULL, MESSAGE},
    {"option", required_argument, NULL, OPTION},
    {"columns", required_argument, NULL, COLUMNS},
    {"seed", required_argument, NULL, SEED},
    {"write", no_argument, NULL, WRITE},
    {"verbose", no_argument, NULL, 'v'},
    {"quiet", no_argument, NULL, 'q'},
    {"help", no_argument, NULL, 'h'},
    {"version", no_argument, NULL, VERSION},
    {0},
};

int usage_error(const char *format, ...)
{
    problem mistake = {.failed = true};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(mistake.message, sizeof mistake.message, format, arguments);
    va_end(arguments);
    problem_hint(&mistake, "\"weir --help\" shows the commands and flags.");
    problem_report(&mistake);
    return EXIT_USAGE;
}

static bool refuse_flag(invocation *self, const char *word)
{
    const char *names[WEIR_COUNT_OF(flags) - 1];
    for (size_t i = 0; i < WEIR_COUNT_OF(names); i++) {
        names[i] = pool_printf(self->pool, "--%s", flags[i].name);
    }
    /* Without its value, which could be a secret. */
    const char *name = optopt > 0 && optopt < PLUGIN_PATH && !text_starts(word, "--")
                           ? pool_printf(self->pool, "-%c", optopt)
                           : pool_text(self->pool, word, strcspn(word, "="));
    const char *nearest = text_nearest(name, names, WEIR_COUNT_OF(names));
    usage_error("unknown flag %s%s%s%s", name, nearest ? "; did you mean " : "",
                nearest ? nearest : "", nearest ? "?" : "");
    return false;
}

/* The arguments are what the process list shows, so the value is taken out of them. */
static bool add_define(invocation *self, char *define)
{
    char *value = strchr(define, '=');
    if (!value || value == define) {
        usage_error("-D takes NAME=VALUE");
        return false;
    }
    const char **defines = (const char **)self->request.defines;
    APPEND(self->pool, defines, self->request.define_count, pool_printf(self->pool, "%s", define));
    self->request.defines = defines;
    memset(value + 1, '*', strlen(value + 1));
    return true;
}

static bool add_option(invocation *self, char *option)
{
    char *value = strchr(option, '=');
    if (!value || value == option) {
        usage_error("--option takes KEY=VALUE");
        return false;
    }
    option_entry entry = {pool_text(self->pool, option, (size_t)(value - option)),
                          pool_printf(self->pool, "%s", value + 1)};
    if (secrets_key_is_secret(entry.key, strlen(entry.key))) {
        secrets_add(entry.value);
    }
    APPEND(self->pool, self->verify.options, self->verify.option_count, entry);
    memset(value + 1, '*', strlen(value + 1));
    return true;
}

static bool set_seed(invocation *self, const char *text)
{
    int64_t seed = 0;
    if (weir_parse_integer(text, strlen(text), &seed) != WEIR_PARSED) {
        usage_error("--seed takes a whole number");
        return false;
    }
    self->verify.seed = (uint64_t)seed;
    return true;
}

static bool set_alert_interval(invocation *self, const char *text)
{
    int64_t *interval_ms = &self->daemon.alert_interval_ms;
    if (!parse_duration(text, interval_ms) || *interval_ms > INT32_MAX) {
        usage_error("--alert-interval takes a time of up to 24 days, such as 10min");
        return false;
    }
    return true;
}

static bool set_log_format(const char *name)
{
    if (!text_is(name, "text") && !text_is(name, "json")) {
        usage_error("--log-format takes text or json");
        return false;
    }
    log_set_format(text_is(name, "json") ? LOG_JSON : LOG_TEXT);
    return true;
}

static bool set_job_size(invocation *self, const char *text)
{
    int64_t size = 0;
    if (!parse_size(text, &size) || size > INT32_MAX) {
        usage_error("--max-job-size takes a size below 2GB, such as 32MB");
        return false;
    }
    self->request.max_file_size = (size_t)size;
    return true;
}

static bool take_flag(invocation *self, int flag, const char *word)
{
    const char **path = &self->request.plugin_path;
    switch (flag) {
    case 'D':
        return add_define(self, optarg);
    case MAX_JOB_SIZE:
        return set_job_size(self, optarg);
    case STATE_DIR:
        self->request.state_folder = optarg;
        return *optarg || !usage_error("--state-dir takes a folder");
    case METRICS_LISTEN:
        self->daemon.metrics_address = optarg;
        return true;
    case ALERT_COMMAND:
        self->daemon.alert_command = optarg;
        return true;
    case ALERT_INTERVAL:
        return set_alert_interval(self, optarg);
    case LOG_FORMAT:
        return set_log_format(optarg);
    case FORMAT:
        self->format = optarg;
        return true;
    case MESSAGE:
        self->message = optarg;
        return true;
    case OPTION:
        return add_option(self, optarg);
    case COLUMNS:
        self->verify.columns = optarg;
        return true;
    case SEED:
        return set_seed(self, optarg);
    case 'e':
        self->request.text = pool_printf(self->pool, "%s", optarg);
        secrets_mask_sql(optarg, strlen(optarg));
        return true;
    case PLUGIN_PATH:
        *path = *path ? pool_printf(self->pool, "%s:%s", *path, optarg) : optarg;
        return true;
    case ':':
        usage_error("%s needs a value", word);
        return false;
    case '?':
        return refuse_flag(self, word);
    default:
        self->as_json |= flag == AS_JSON;
        self->keeps_watching |= flag == WATCH;
        self->verify.allows_writing |= flag == WRITE;
        self->is_verbose |= flag == 'v';
        self->is_quiet |= flag == 'q';
        self->wants_help |= flag == 'h';
        self->wants_version |= flag == VERSION;
        return true;
    }
}

bool invocation_parse(invocation *self, int argc, char **argv)
{
    self->request.max_file_size = DEFAULT_JOB_SIZE;
    self->daemon.alert_interval_ms = DEFAULT_ALERT_INTERVAL_MS;
    self->verify.seed = 1;
    self->request.files = snapshot_create(self->pool);
    for (int flag; (flag = getopt_long(argc, argv, ":D:e:vqh", flags, NULL)) != -1;) {
        if (!take_flag(self, flag, argv[optind - 1])) {
            return false;
        }
    }
    self->command = optind < argc ? argv[optind++] : NULL;
    self->target = optind < argc ? argv[optind++] : NULL;
    if (optind < argc && text_is(self->command, "new-plugin")) {
        self->second_target = argv[optind++];
    }
    if (optind < argc) {
        usage_error("one word too many: \"%s\"", argv[optind]);
    }
    return optind == argc;
}
