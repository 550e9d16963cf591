/*
 * A third party's plugin, for testing the host's side of the ABI.
 *
 *   format "upper"     a line is one STRING, in capitals; "!" is a bad record and "crash" a crash
 *   format "tally"     the same, and it logs each record that it is given
 *   source "numbers"   messages "0", "1", ... in one split, with its position and note in a file
 *   sink "ledger"      stages rows and publishes them, and writes down each step that it is asked
 */
#include <ctype.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <weir/plugin.h>
#include <weir/util/number.h>

static weir_status decode_upper(void *decoder, const char *record, size_t size, weir_rows *rows,
                                weir_error *error)
{
    const weir_table *table = decoder;
    if (size == 1 && record[0] == '!') {
        weir_error_set(error, "it shouts");
        weir_error_in_field(error, table->row_type->field_names[0]);
        return WEIR_BAD_RECORD;
    }
    if (size == strlen("crash") && memcmp(record, "crash", size) == 0) {
        (void)raise(SIGKILL);
    }
    char *text = weir_copy_text(rows->arena, record, size);
    weir_value *row = rows->add(rows, WEIR_INSERT);
    if (!text || !row) {
        return weir_out_of_memory(error);
    }
    for (size_t i = 0; i < size; i++) {
        text[i] = (char)toupper((unsigned char)text[i]);
    }
    row[0] = weir_bytes(text, size);
    return WEIR_OK;
}

/* As if built when both structs were shorter: what lies past their sizes must not be read. */
static const weir_factory upper = {
    .struct_size = offsetof(weir_factory, options),
    .identifier = "upper",
    .decoding_format =
        &(const weir_decoding_format){offsetof(weir_decoding_format, container), true, decode_upper,
                                      .container = (const void *)&upper},
    .options = (const void *)"not a table",
};

static weir_status decode_tally(void *decoder, const char *record, size_t size, weir_rows *rows,
                                weir_error *error)
{
    weir_log(((const weir_table *)decoder)->host, WEIR_LOG_INFO, "decoding %.*s", (int)size,
             record);
    return decode_upper(decoder, record, size, rows, error);
}

static const weir_factory tally = {
    .struct_size = sizeof tally,
    .identifier = "tally",
    .decoding_format =
        &(const weir_decoding_format){sizeof(weir_decoding_format), true, decode_tally},
};

typedef struct {
    const char *path;
    int64_t count;
    const char *refuse;
    const char *die_at;
    int64_t outages;
} probe_config;

static const weir_option options[] = {
    WEIR_OPTION(.key = "path", .type = WEIR_OPTION_PATH, .offset = offsetof(probe_config, path),
                .required = true),
    WEIR_OPTION(.key = "count", .type = WEIR_OPTION_INTEGER,
                .offset = offsetof(probe_config, count)),
    WEIR_OPTION(.key = "refuse", .offset = offsetof(probe_config, refuse), .default_text = ""),
    WEIR_OPTION(.key = "die-at", .offset = offsetof(probe_config, die_at), .default_text = ""),
    WEIR_OPTION(.key = "outages", .type = WEIR_OPTION_INTEGER,
                .offset = offsetof(probe_config, outages), .default_text = "0"),
    {0},
};

typedef struct {
    probe_config config;
    bool is_assigned;
    int64_t position;
    char note[256];
    const char *notes[1];
} probe;

static weir_status open_probe(const void *state, const weir_task *task, void **instance,
                              weir_error *error)
{
    (void)task;
    probe *self = calloc(1, sizeof *self);
    if (!self) {
        return weir_out_of_memory(error);
    }
    self->config = *(const probe_config *)((const weir_table *)state)->config;
    *instance = self;
    return WEIR_OK;
}

static void restore(probe *self)
{
    char line[WEIR_FORMAT_MAX];
    FILE *file = fopen(self->config.path, "re");
    if (file && fgets(line, sizeof line, file) && fgets(self->note, sizeof self->note, file)) {
        self->position = strtol(line, NULL, 10);
        self->notes[0] = self->note;
    }
    if (file) {
        (void)fclose(file);
    }
}

static weir_status poll_numbers(void *source, weir_messages *messages, weir_assignment *assignment,
                                weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    static const char *const names[] = {"the numbers"};
    probe *self = source;
    if (!self->is_assigned) {
        restore(self);
        self->is_assigned = true;
        *assignment = (weir_assignment){sizeof *assignment, WEIR_ASSIGNED, 1, names, self->notes};
        return WEIR_OK;
    }
    for (int64_t n = self->position; n < self->config.count && messages->count < messages->capacity;
         n++) {
        const char *text = weir_alloc_printf(messages->arena, "%jd", (intmax_t)n);
        if (!text) {
            return weir_out_of_memory(error);
        }
        text = strcmp(text, self->config.refuse) == 0 ? "!" : text;
        messages->keys[messages->count] = weir_null();
        messages->values[messages->count] = weir_bytes(text, strlen(text));
        messages->splits[messages->count] = 0;
        messages->offsets[messages->count++] = n;
    }
    return messages->count > 0 ? WEIR_OK : WEIR_END;
}

static void advance_numbers(void *source, size_t count)
{
    ((probe *)source)->position += (int64_t)count;
}

static weir_status write_file(const char *path, const char *mode, const char *first,
                              const char *second, weir_error *error)
{
    FILE *file = fopen(path, mode);
    bool is_written = file && fprintf(file, "%s%s", first, second) >= 0;
    if (!file || fclose(file) != 0 || !is_written) {
        return WEIR_FAIL(error, WEIR_FATAL, "cannot write %s", path);
    }
    return WEIR_OK;
}

static weir_status commit_numbers(void *source, const weir_commit *commit, weir_deadline deadline,
                                  weir_error *error)
{
    (void)deadline;
    probe *self = source;
    if (self->position > 0 && self->config.outages-- > 0) {
        self->is_assigned = false; /* as if the group had moved on; it then hands the split back */
        self->position = 0;
        return WEIR_END;
    }
    char position[WEIR_FORMAT_MAX];
    (void)snprintf(position, sizeof position, "%jd\n", (intmax_t)self->position);
    return commit->count ? write_file(self->config.path, "we", position, commit->notes[0], error)
                         : WEIR_OK;
}

static weir_status plan_numbers(const weir_table *table, weir_plan *plan, weir_error *error)
{
    (void)error;
    plan->stores_position = plan->single_task = true;
    table->host->claim(table->host, ((const probe_config *)table->config)->path, "all", "path");
    return WEIR_OK;
}

static const weir_position_store numbers_store = {sizeof numbers_store, commit_numbers};

static const weir_factory numbers = {
    .struct_size = sizeof numbers,
    .identifier = "numbers",
    .source = &(const weir_source){sizeof(weir_source), .poll = poll_numbers,
                                   .advance = advance_numbers, .position_store = &numbers_store},
    .options = options,
    .config_size = sizeof(probe_config),
    .plan = plan_numbers,
    .open = open_probe,
    .close = free,
};

static weir_status note_step(probe *self, const char *step, const char *detail, weir_error *error)
{
    if (strcmp(step, self->config.die_at) == 0) {
        return WEIR_FAIL(error, WEIR_FATAL, "it broke at %s", step);
    }
    char rest[128];
    (void)snprintf(rest, sizeof rest, "%s%s\n", *detail ? " " : "", detail);
    return write_file(self->config.path, "ae", step, rest, error);
}

/* One row a call, so that the host has to come back for the rest. */
static weir_status write_ledger(void *sink, const weir_batch *batch, size_t *next,
                                weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    probe *self = sink;
    if (self->config.outages-- > 0) {
        return WEIR_FAIL(error, WEIR_RETRY, "could not reach the ledger");
    }
    weir_value value = batch->rows[*next][0];
    const char *refused = self->config.refuse;
    if (weir_size(value) == strlen(refused) && memcmp(value.bytes, refused, strlen(refused)) == 0) {
        return WEIR_FAIL(error, WEIR_BAD_RECORD, "the ledger refuses it");
    }
    (void)snprintf(self->note, sizeof self->note, "%.*s", (int)value.size, value.bytes);
    weir_status status = note_step(self, "write", self->note, error);
    return status == WEIR_OK && ++*next < batch->count ? WEIR_AGAIN : status;
}

static weir_status prepare_ledger(void *sink, weir_buffer *token, weir_deadline deadline,
                                  weir_error *error)
{
    (void)deadline;
    weir_append_printf(token, "up-to-%s", ((probe *)sink)->note);
    return note_step(sink, "prepare", "", error);
}

static weir_status publish_ledger(void *sink, const char *token, weir_deadline deadline,
                                  weir_error *error)
{
    (void)deadline;
    return note_step(sink, "publish", token, error);
}

static void abort_ledger(void *sink)
{
    weir_error ignored;
    (void)note_step(sink, "abort", "", &ignored);
}

static weir_status plan_ledger(const weir_table *table, weir_plan *plan, weir_error *error)
{
    (void)table, (void)error;
    plan->delivery = WEIR_DELIVERY_TOKENS;
    return WEIR_OK;
}

static const weir_staging ledger_staging = {sizeof ledger_staging, publish_ledger};

static const weir_factory ledger = {
    .struct_size = sizeof ledger,
    .identifier = "ledger",
    .sink =
        &(const weir_sink){sizeof(weir_sink), .write_rows = write_ledger, .prepare = prepare_ledger,
                           .abort = abort_ledger, .staging = &ledger_staging},
    .options = options,
    .config_size = sizeof(probe_config),
    .plan = plan_ledger,
    .open = open_probe,
    .close = free,
};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&upper, &tally, &numbers, &ledger, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
