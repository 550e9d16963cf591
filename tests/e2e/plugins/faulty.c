/* A sound format, source, sink and function, and in them the one fault that FAULT names. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weir/plugin.h>
#include <weir/util/number.h>
#include <weir/util/utf8.h>

static bool has(const char *fault)
{
    const char *chosen = getenv("FAULT");
    return chosen && strcmp(chosen, fault) == 0;
}

typedef struct {
    const weir_table *table;
    char scratch[2048];
    bool is_confused;
    int64_t count;
    const char *borrowed;
    int descriptor;
} task_state;

static void *volatile leaked; /* keeps the compiler from removing an allocation */
static task_state *latest;    /* shared by tasks, which is a fault where it is used */

static weir_status plan_table(const weir_table *table, weir_plan *plan, weir_error *error)
{
    if (table->row_type->field_count != 1 ||
        !weir_type_is_string(table->row_type->field_types[0])) {
        return has("silent-plan") ? WEIR_FATAL
                                  : WEIR_FAIL(error, WEIR_FATAL, "it takes one string");
    }
    plan->delivery = WEIR_DELIVERY_TOKENS;
    return WEIR_OK;
}

static weir_status open_task(const void *state, const weir_task *task, void **instance,
                             weir_error *error)
{
    task_state *self = calloc(1, sizeof *self);
    if (!self) {
        return weir_out_of_memory(error);
    }
    *self = (task_state){state, .descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC)};
    if (!weir_is_null(task->position) && !has("resumes-at-the-start")) {
        (void)weir_parse_integer(task->position.bytes, weir_size(task->position), &self->count);
    }
    const char *expired = getenv("EXPIRED"); /* the rows that the source can no longer give */
    int64_t least = expired ? strtoll(expired, NULL, 10) : 0;
    self->count = self->count > least ? self->count : least;
    *instance = latest = self;
    return WEIR_OK;
}

static void close_task(void *instance)
{
    task_state *self = has("closes-the-latest") ? latest : instance;
    if (has("closes-the-latest") && !self) {
        abort();
    }
    latest = NULL;
    if (!has("leaks-a-descriptor")) {
        (void)close(self->descriptor);
    }
    free(self);
}

/* A record is the text's size in two bytes, and then the text. 0xffff stands for NULL. */
enum { HEADER = 2, NULL_SIZE = 0xffff };

static weir_status encode(void *encoder, const weir_value *row, weir_row_kind kind,
                          weir_buffer *out, weir_error *error)
{
    (void)kind;
    const task_state *self = encoder;
    if (has("refuses-all")) {
        return WEIR_FAIL(error, WEIR_BAD_RECORD, "no");
    }
    if (has("allocates-from-the-plan")) {
        leaked = weir_alloc(self->table->arena, 1);
    }
    out->size = has("empties-the-buffer") ? 0 : out->size;
    size_t size = weir_is_null(row[0]) ? 0 : weir_size(row[0]);
    size = has("takes-a-c-string") && size > 0 ? strlen(row[0].bytes) : size;
    size = has("drops-a-character") ? weir_utf8_prefix(row[0].bytes, size, 100) : size;
    uint16_t header = weir_is_null(row[0]) && !has("loses-null") ? NULL_SIZE : (uint16_t)size;
    weir_append(out, &header, HEADER);
    weir_append(out, row[0].bytes, size);
    return WEIR_OK;
}

static weir_status refuse_record(task_state *self, weir_error *error)
{
    while (has("hangs")) {
        (void)pause();
    }
    if (has("exits")) {
        exit(EXIT_SUCCESS);
    }
    leaked = has("leaks-on-errors") ? malloc(100) : NULL;
    self->is_confused = has("stays-confused");
    weir_status status = has("stops-the-job") ? WEIR_FATAL : WEIR_BAD_RECORD;
    return has("silent-record") ? status : WEIR_FAIL(error, status, "it is damaged");
}

static weir_status decode(void *decoder, const char *record, size_t size, weir_rows *rows,
                          weir_error *error)
{
    task_state *self = decoder;
    uint16_t header;
    if ((size < HEADER && !has("reads-a-missing-header")) || self->is_confused) {
        return refuse_record(self, error);
    }
    memcpy(&header, record, HEADER);
    size_t length = header == NULL_SIZE ? 0 : header;
    weir_value *row = rows->add(rows, has("unannounced-kind") ? WEIR_DELETE : WEIR_INSERT);
    if (!row || (has("allocates-the-length") && !weir_alloc(rows->arena, length << 16))) {
        return weir_out_of_memory(error);
    }
    const char *text = record + HEADER;
    if ((length != size - HEADER && !has("trusts-the-length")) ||
        (!has("passes-any-bytes") && !weir_utf8_is_valid(text, length))) {
        return refuse_record(self, error);
    }
    if (has("writes-to-the-input")) {
        ((volatile char *)record)[0] = record[0];
    }
    if (has("reuses-its-buffer") && length <= sizeof self->scratch) {
        text = memcpy(self->scratch, text, length);
    }
    row[0] = header == NULL_SIZE ? weir_null() : weir_bytes(text, length);
    return WEIR_OK;
}

static weir_status read_rows(void *source, weir_rows *rows, size_t limit, weir_deadline deadline,
                             weir_error *error)
{
    (void)deadline;
    task_state *self = source;
    size_t count = limit < 3 ? limit : 3;
    count = has("passes-the-limit") ? limit + 1 : has("gives-nothing") ? 0 : count;
    for (size_t i = 0; i < count; i++) {
        weir_value *row = rows->add(rows, WEIR_INSERT);
        const char *text = weir_alloc_printf(rows->arena, "%lld", (long long)++self->count);
        if (!row || !text) {
            return weir_out_of_memory(error);
        }
        row[0] =
            weir_bytes(has("shares-one-buffer") ? memcpy(self->scratch, text, strlen(text)) : text,
                       strlen(text));
    }
    if (has("bad-record-with-rows")) {
        return WEIR_FAIL(error, WEIR_BAD_RECORD, "the last is damaged");
    }
    return has("ends-with-rows") ? WEIR_END : WEIR_OK;
}

static void save(void *source, weir_buffer *position)
{
    weir_append_printf(position, "%lld", (long long)((const task_state *)source)->count);
}

static weir_status write_rows(void *sink, const weir_batch *batch, size_t *next,
                              weir_deadline deadline, weir_error *error)
{
    (void)deadline, (void)error;
    task_state *self = sink;
    self->count += (int64_t)(batch->count - *next);
    self->borrowed = has("keeps-the-batch") ? (const char *)batch->rows[0] : NULL;
    *next = has("forgets-next") ? 0 : batch->count;
    return WEIR_OK;
}

static weir_status prepare(void *sink, weir_buffer *token, weir_deadline deadline,
                           weir_error *error)
{
    (void)deadline, (void)error;
    static int prepared;
    task_state *self = sink;
    if (self->borrowed) {
        self->scratch[0] = *(const volatile char *)self->borrowed;
    }
    if (self->count > 0) {
        weir_append_printf(token, "part-%d%s", ++prepared, has("unprintable-token") ? "\n" : "");
    }
    self->count = 0;
    return WEIR_OK;
}

static weir_status publish(void *sink, const char *token, weir_deadline deadline, weir_error *error)
{
    (void)deadline;
    task_state *self = sink;
    (void)snprintf(self->scratch, sizeof self->scratch, "%s/%s", self->table->job_folder, token);
    int again = has("publishes-twice") ? O_APPEND : has("publishes-only-once") ? O_EXCL : O_TRUNC;
    int file = open(self->scratch, O_WRONLY | O_CREAT | O_CLOEXEC | again, 0600);
    if (file < 0 || write(file, "rows", 4) != 4 || close(file) != 0) {
        return WEIR_FAIL(error, WEIR_FATAL, "cannot publish %s", token);
    }
    return WEIR_OK;
}

/* The first time, with the fault, which is none of the plugin's. */
static weir_status meet_outage(bool *has_met, const char *where, weir_error *error)
{
    bool is_away = has("has-outages") && !*has_met;
    *has_met = true;
    return is_away ? WEIR_FAIL(error, WEIR_RETRY, "could not %s", where) : WEIR_OK;
}

static weir_status begin(void *sink, const char *anchor, weir_deadline deadline, weir_error *error)
{
    (void)sink, (void)anchor, (void)deadline;
    static bool has_met;
    return meet_outage(&has_met, "begin", error);
}

static weir_status list_staged(void *sink, const char *anchor, weir_buffer *tokens,
                               weir_deadline deadline, weir_error *error)
{
    (void)sink, (void)anchor, (void)deadline;
    static bool has_met;
    weir_append_text(tokens, "left-over\n");
    return meet_outage(&has_met, "list", error);
}

static weir_status sweep(void *sink, const char *token, bool is_in_doubt, weir_deadline deadline,
                         weir_error *error)
{
    (void)is_in_doubt, (void)deadline, (void)error;
    weir_log(((task_state *)sink)->table->host, WEIR_LOG_INFO, "swept %s", token);
    return WEIR_OK;
}

static void abort_rows(void *sink)
{
    ((task_state *)sink)->count = 0;
}

static weir_status bind(weir_call *call, weir_error *error)
{
    (void)error;
    static const weir_type nameless = {sizeof nameless, WEIR_TYPE_ROW, .field_count = 1};
    call->result_type = has("nameless-field") ? &nameless : call->result_type;
    return WEIR_OK;
}

static weir_status low_byte(void *instance, const weir_value *arguments, weir_value *result,
                            weir_arena *arena, weir_error *error)
{
    (void)instance, (void)arena;
    static int64_t calls;
    if (has("stops-on-an-argument") && arguments[0].integer < 0) {
        return WEIR_FAIL(error, WEIR_FATAL, "it is negative");
    }
    if (has("writes-to-an-argument")) {
        ((volatile weir_value *)arguments)->integer = 0;
    }
    int64_t sum = arguments[0].integer + (has("counts-its-calls") ? calls++ : 0);
    *result = weir_integer(has("overflows") ? sum : sum % 128);
    return WEIR_OK;
}

typedef struct {
    int64_t size;
    const char *name;
} config;

static weir_option options[] = {
    WEIR_OPTION(.key = "size", .type = WEIR_OPTION_SIZE, .default_text = "1kb", .help = "A size."),
    WEIR_OPTION(.key = "name", .offset = offsetof(config, name), .help = "A name."),
    {0},
};

static const weir_decoding_format decoding = {sizeof decoding, .decode = decode};
static const weir_encoding_format encoding = {sizeof encoding, .encode = encode};
static weir_source source = {sizeof source, .read_rows = read_rows, .save = save};
static weir_staging staging = {sizeof staging, .publish = publish, .begin = begin,
                               .list_staged = list_staged};
static weir_sink sink = {sizeof sink, .write_rows = write_rows, .prepare = prepare,
                         .abort = abort_rows, .staging = &staging};
static weir_function function = {sizeof function, "(n INT) -> TINYINT", .bind = bind,
                                 .scalar = low_byte};

static void spoil_declarations(void)
{
    options[0].default_text = has("bad-default") ? "much" : options[0].default_text;
    options[1].aliases = has("key-twice") ? "title;size" : NULL;
    options[1].offset = has("offset-twice") ? 0 : options[1].offset;
    options[1].help = has("no-help") ? NULL : options[1].help;
    options[1].struct_size = has("row-without-size") ? 0 : options[1].struct_size;
    source.struct_size = has("source-without-size") ? 0 : source.struct_size;
    staging.struct_size = has("staging-without-size") ? 0 : staging.struct_size;
    staging.sweep = has("has-outages") || has("lists-another") ? sweep : NULL;
    sink.staging = has("no-staging") ? NULL : sink.staging;
    function.signatures = has("bad-signature") ? "(n INT -> TINYINT" : function.signatures;
}

const weir_plugin *weir_plugin_entry(void)
{
    static weir_factory all[] = {{.decoding_format = &decoding},
                                 {.encoding_format = &encoding},
                                 {.source = &source},
                                 {.sink = &sink},
                                 {.function = &function}};
    static const weir_factory *const factories[] = {all, all + 1, all + 2, all + 3, all + 4, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    for (weir_factory *each = all; each < all + WEIR_COUNT_OF(all); each++) {
        each->struct_size = sizeof *each;
        each->identifier = "faulty";
        each->help = "For tests.";
        each->options = options;
        each->config_size = sizeof(config);
        each->plan = plan_table;
        each->open = open_task;
        each->close = close_task;
    }
    spoil_declarations();
    return &plugin;
}
