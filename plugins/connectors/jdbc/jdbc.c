/* 'connector' = 'jdbc': writes to a PostgreSQL table, through libpq. */
#include "literal.h"
#include "plan.h"
#include "sink.h"

#include <stdlib.h>

typedef struct {
    const char *url;
    const char *table_name;
    const char *username;
    const char *password;
    const char *driver;
    const char *compatible_mode;
    int64_t retry_timeout_ms;
    int64_t max_rows;
    int64_t flush_interval_ms; /* any is met, as no row is held back */
    int64_t max_retries;
} jdbc_config;

static weir_status refuse(const char *option, const char *message, const char *hint,
                          weir_error *error)
{
    weir_error_set(error, "%s", message);
    weir_error_hint(error, "%s", hint);
    weir_error_option(error, option);
    return WEIR_FATAL;
}

static bool is_negative(int64_t number)
{
    return number < 0 && number != WEIR_UNSET;
}

static weir_status check_options(const jdbc_config *config, weir_error *error)
{
    if (config->driver && !strstr(config->driver, "org.postgresql.Driver")) {
        return refuse("driver", "only PostgreSQL's driver is supported",
                      "Leave the option out, or give 'org.postgresql.Driver'.", error);
    }
    if (config->compatible_mode && *config->compatible_mode) {
        return refuse("compatible-mode", "PostgreSQL has no compatible modes",
                      "Leave the option out.", error);
    }
    if (!config->username != !config->password) {
        return refuse(config->username ? "username" : "password",
                      "'username' and 'password' must be given together",
                      "For a login without a password, give 'password' = ''.", error);
    }
    if (is_negative(config->max_rows)) {
        return refuse("sink.buffer-flush.max-rows", "it cannot be negative", "Give 0 for no limit.",
                      error);
    }
    if (is_negative(config->max_retries)) {
        return refuse("sink.max-retries", "it cannot be negative",
                      "Leave the option out for no limit.", error);
    }
    return WEIR_OK;
}

static weir_status check_columns(const weir_table *table, weir_error *error)
{
    const weir_type *row = table->row_type;
    for (size_t i = 0; i < row->field_count; i++) {
        if (!literal_supports(row->field_types[i])) {
            weir_error_set(error, "cannot write type %s to PostgreSQL",
                           weir_type_name(row->field_types[i]).text);
            weir_error_hint(error, "Declare the column as STRING. The database reads that as its "
                                   "column's type, so JSON_STRING(...) fills a jsonb.");
            weir_error_in_field(error, row->field_names[i]);
            return WEIR_FATAL;
        }
    }
    if ((table->row_kinds & ~(unsigned)WEIR_INSERT) && table->primary_key_count == 0) {
        weir_error_set(error, "cannot take updates and deletes without a primary key");
        weir_error_hint(error, "Declare the database's key, as in PRIMARY KEY (id) NOT ENFORCED.");
        return WEIR_FATAL;
    }
    return WEIR_OK;
}

static weir_status plan_database(const weir_table *table, database *out, weir_error *error)
{
    const jdbc_config *config = table->config;
    if (url_read(table, config->url, out, error) != WEIR_OK) {
        weir_error_option(error, "url");
        return WEIR_FATAL;
    }
    /* The URL's own come first, as in the Java driver. */
    if (!out->settings[SETTING_USER]) {
        out->settings[SETTING_USER] = config->username;
    }
    if (!out->settings[SETTING_PASSWORD]) {
        out->settings[SETTING_PASSWORD] = config->password;
    }
    return WEIR_OK;
}

/* The job's zone, or else the machine's. NULL when memory is out. */
static const weir_zone *load_zone(const weir_table *table)
{
    const char *name = table->host->setting(table->host, "table.local-time-zone");
    if (!name || strcmp(name, "default") == 0) {
        name = getenv("TZ");
        name = name ? name + (name[0] == ':' ? 1 : 0) : "localtime";
    }
    const weir_zone *zone = weir_zone_load(table->arena, name);
    return zone ? zone : weir_zone_load(table->arena, "UTC");
}

static int64_t or_no_limit(int64_t limit)
{
    return limit == WEIR_UNSET ? INT64_MAX : limit;
}

static weir_status plan_sink(const weir_table *table, weir_plan *plan, weir_error *error)
{
    const jdbc_config *config = table->config;
    jdbc_plan *self = weir_alloc(table->arena, sizeof *self);
    if (!self) {
        return weir_out_of_memory(error);
    }
    *self = (jdbc_plan){
        .most_rows = config->max_rows > 0 ? (size_t)config->max_rows : SIZE_MAX,
        .most_retries = or_no_limit(config->max_retries),
        .longest_outage_ms = or_no_limit(config->retry_timeout_ms),
    };
    plan->state = self;
    plan->row_kinds = WEIR_ALL_ROW_KINDS;
    if (plan_database(table, &self->database, error) != WEIR_OK ||
        check_options(config, error) != WEIR_OK || check_columns(table, error) != WEIR_OK ||
        target_plan(table, config->table_name, &self->target, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    self->zone = load_zone(table);
    return self->zone ? WEIR_OK : weir_out_of_memory(error);
}

static const weir_option options[] = {
    WEIR_OPTION(.key = "url", .type = WEIR_OPTION_STRING, .required = true,
                .offset = offsetof(jdbc_config, url),
                .help = "The database, as jdbc:postgresql://HOST:PORT/DATABASE."),
    WEIR_OPTION(.key = "table-name", .type = WEIR_OPTION_STRING, .required = true,
                .offset = offsetof(jdbc_config, table_name),
                .help = "The table, which must exist, as TABLE or SCHEMA.TABLE."),
    WEIR_OPTION(.key = "username", .type = WEIR_OPTION_STRING,
                .offset = offsetof(jdbc_config, username),
                .help = "The user to log in as. It goes together with 'password'."),
    WEIR_OPTION(.key = "password", .type = WEIR_OPTION_STRING, .secret = true,
                .offset = offsetof(jdbc_config, password), .help = "That user's password."),
    WEIR_OPTION(.key = "driver", .type = WEIR_OPTION_STRING,
                .offset = offsetof(jdbc_config, driver),
                .help = "If given, it must be org.postgresql.Driver."),
    WEIR_OPTION(.key = "compatible-mode", .type = WEIR_OPTION_STRING,
                .offset = offsetof(jdbc_config, compatible_mode),
                .help = "Refused, as in Flink: it is for other databases."),
    WEIR_OPTION(.key = "sink.buffer-flush.max-rows", .type = WEIR_OPTION_INTEGER,
                .offset = offsetof(jdbc_config, max_rows), .default_text = "0",
                .help = "The most rows in one transaction. With 0, it has all that were read "
                        "together."),
    WEIR_OPTION(.key = "sink.buffer-flush.interval", .type = WEIR_OPTION_DURATION,
                .offset = offsetof(jdbc_config, flush_interval_ms),
                .help = "The longest that a row may be held back. None ever is, so any value is "
                        "met."),
    WEIR_OPTION(.key = "sink.max-retries", .type = WEIR_OPTION_INTEGER,
                .offset = offsetof(jdbc_config, max_retries),
                .help = "How often to repeat a transaction after a deadlock, a timeout or a lost "
                        "connection. Without it, there is no limit."),
    WEIR_OPTION(.key = "connection.max-retry-timeout", .type = WEIR_OPTION_DURATION,
                .offset = offsetof(jdbc_config, retry_timeout_ms),
                .help = "How long to keep trying to connect. Without it, there is no limit."),
    WEIR_OPTION(.key = "scan.*", .type = WEIR_OPTION_IGNORED, .help = "For reading the table."),
    WEIR_OPTION(.key = "lookup.*", .type = WEIR_OPTION_IGNORED, .help = "For lookup joins."),
    WEIR_OPTION(.key = "filter.handling.policy", .type = WEIR_OPTION_IGNORED,
                .help = "For reading the table."),
    {0},
};

static const weir_factory factory = {
    .struct_size = sizeof factory,
    .identifier = "jdbc",
    .help = "Writes to a PostgreSQL table: appends, or upserts and deletes by its PRIMARY KEY.",
    .sink = &jdbc_sink_calls,
    .options = options,
    .config_size = sizeof(jdbc_config),
    .plan = plan_sink,
    .open = jdbc_sink_open,
    .close = jdbc_sink_close,
};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&factory, NULL};
    static const weir_plugin plugin = {
        .struct_size = sizeof plugin, .abi = WEIR_ABI, .factories = factories};
    return &plugin;
}
