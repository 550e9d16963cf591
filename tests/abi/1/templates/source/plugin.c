/* 'connector' = '@IDENTIFIER@': a source of the numbers from 1, which resumes after a restart. */
#include <stdlib.h>
#include <weir/plugin.h>
#include <weir/util/number.h>

typedef struct {
    int64_t last;
} config;

/* The checks on a table's options, their defaults and their help all come from this. */
static const weir_option options[] = {
    WEIR_OPTION(.key = "last", .type = WEIR_OPTION_INTEGER, .offset = offsetof(config, last),
                .default_text = "10", .help = "The last number to give."),
    {0},
};

/* One task's own state. */
typedef struct {
    int64_t given;
    int64_t last;
} counter;

/* The columns of a table that lists none. */
static weir_status derive_type(const weir_table *table, const weir_type **row_type,
                               weir_error *error)
{
    static const char *const names[] = {"n"};
    static const weir_type bigint = {sizeof bigint, WEIR_TYPE_BIGINT, .nullable = true};
    static const weir_type *const types[] = {&bigint};
    static const weir_type row = {sizeof row, WEIR_TYPE_ROW, .field_count = 1, .field_names = names,
                                  .field_types = types};
    (void)table, (void)error;
    *row_type = &row;
    return WEIR_OK;
}

/* Runs once, also for "weir check", so it touches no network and no data. */
static weir_status plan_source(const weir_table *table, weir_plan *plan, weir_error *error)
{
    const weir_type *columns = table->row_type;
    if (columns->field_count != 1 || columns->field_types[0]->id != WEIR_TYPE_BIGINT) {
        weir_error_set(error, "connector @IDENTIFIER@ gives one column, a BIGINT");
        weir_error_hint(error, "Declare just that, or leave the columns out.");
        return WEIR_FATAL;
    }
    plan->single_task = true;
    plan->can_replay = true;
    return WEIR_OK;
}

/* Without a plan->state, `state` is the table. */
static weir_status open_source(const void *state, const weir_task *task, void **instance,
                               weir_error *error)
{
    const config *settings = ((const weir_table *)state)->config;
    weir_value saved = task->position;
    int64_t given = 0;
    if (!weir_is_null(saved) &&
        weir_parse_integer(saved.bytes, weir_size(saved), &given) != WEIR_PARSED) {
        weir_error_set(error, "cannot resume from %s",
                       weir_quote(saved.bytes, weir_size(saved)).text);
        weir_error_hint(error, "\"weir reset\" makes the job start over.");
        return WEIR_FATAL;
    }
    counter *self = malloc(sizeof *self);
    if (!self) {
        return weir_out_of_memory(error);
    }
    *self = (counter){given, settings->last};
    *instance = self;
    return WEIR_OK;
}

/* A source that has to wait does so until `deadline` at most, and then answers WEIR_AGAIN. */
static weir_status read_rows(void *source, weir_rows *rows, size_t limit, weir_deadline deadline,
                             weir_error *error)
{
    (void)deadline;
    counter *self = source;
    if (self->given >= self->last) {
        return WEIR_END;
    }
    for (size_t i = 0; i < limit && self->given < self->last; i++) {
        weir_value *row = rows->add(rows, WEIR_INSERT);
        if (!row) {
            return weir_out_of_memory(error);
        }
        row[0] = weir_integer(++self->given);
    }
    return WEIR_OK;
}

/* The host stores this at a checkpoint, and a later `open` gets it back. */
static void save(void *source, weir_buffer *position)
{
    weir_append_printf(position, "%lld", (long long)((const counter *)source)->given);
}

static const weir_source source = {sizeof source, .read_rows = read_rows, .save = save};

static const weir_factory factory = {
    .struct_size = sizeof factory,
    .identifier = "@IDENTIFIER@",
    .help = "Counts from 1.",
    .source = &source,
    .options = options,
    .config_size = sizeof(config),
    .derive_type = derive_type,
    .plan = plan_source,
    .open = open_source,
    .close = free,
};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&factory, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
