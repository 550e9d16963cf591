/* 'format' = '@IDENTIFIER@': a record is a line such as 7|Ada|\N, where \N is NULL. */
#include <weir/plugin.h>
#include <weir/util/text.h>

typedef struct {
    enum { PIPE, TAB } separator; /* the option's choices, in their order */
} config;

/* The checks on a table's options, their defaults and their help all come from this. */
static const weir_option options[] = {
    WEIR_OPTION(.key = "separator", .type = WEIR_OPTION_CHOICE, .choices = "pipe;tab",
                .default_text = "pipe", .offset = offsetof(config, separator),
                .help = "What stands between two fields."),
    {0},
};

static char separator_of(const weir_table *table)
{
    return ((const config *)table->config)->separator == TAB ? '\t' : '|';
}

static bool is_null_mark(const char *text, size_t size)
{
    return size == 2 && memcmp(text, "\\N", 2) == 0;
}

/* Runs before any record is read. Without a plan->state, decode and encode get the table. */
static weir_status check_columns(const weir_table *table, weir_plan *plan, weir_error *error)
{
    (void)plan;
    for (size_t i = 0; i < table->row_type->field_count; i++) {
        const weir_type *type = table->row_type->field_types[i];
        if (!weir_type_has_text(type)) {
            weir_error_set(error, "format @IDENTIFIER@ cannot hold %s", weir_type_name(type).text);
            weir_error_hint(error, "It takes booleans, numbers, strings, dates and times.");
            weir_error_in_field(error, table->row_type->field_names[i]);
            return WEIR_FATAL;
        }
    }
    return WEIR_OK;
}

/* The record may hold any bytes, and has no NUL after it. Strings may point into it. */
static weir_status decode(void *decoder, const char *record, size_t size, weir_rows *rows,
                          weir_error *error)
{
    const weir_type *columns = ((const weir_table *)decoder)->row_type;
    if (size == 0 && columns->field_count > 1) {
        return WEIR_OK; /* an empty line: a record may give any number of rows */
    }
    weir_value *row = rows->add(rows, WEIR_INSERT); /* all NULL */
    if (!row) {
        return weir_out_of_memory(error);
    }
    for (size_t i = 0, at = 0; i < columns->field_count; i++) {
        const char *field = record + at;
        const char *end = memchr(field, separator_of(decoder), size - at);
        if ((end == NULL) != (i + 1 == columns->field_count)) {
            return WEIR_FAIL(error, WEIR_BAD_RECORD,
                             "it has %s fields than the table's %zu columns",
                             end ? "more" : "fewer", columns->field_count);
        }
        size_t length = end ? (size_t)(end - field) : size - at;
        if (!is_null_mark(field, length) &&
            weir_parse_value(columns->field_types[i], field, length, &row[i], error) != WEIR_OK) {
            weir_error_in_field(error, columns->field_names[i]);
            return WEIR_BAD_RECORD;
        }
        at += length + 1;
    }
    return WEIR_OK;
}

static bool would_be_misread(weir_value text, char separator)
{
    size_t size = weir_size(text);
    return is_null_mark(text.bytes, size) || memchr(text.bytes, separator, size) ||
           memchr(text.bytes, '\n', size) || memchr(text.bytes, '\r', size);
}

/* Appending needs no checks: the host looks at `out` afterwards. */
static weir_status encode(void *encoder, const weir_value *row, weir_row_kind kind,
                          weir_buffer *out, weir_error *error)
{
    (void)kind;
    const weir_type *columns = ((const weir_table *)encoder)->row_type;
    const char separator = separator_of(encoder);
    for (size_t i = 0; i < columns->field_count; i++) {
        if (i > 0) {
            weir_append_byte(out, separator);
        }
        if (weir_is_null(row[i])) {
            weir_append_text(out, "\\N");
        } else if (weir_type_is_string(columns->field_types[i]) &&
                   would_be_misread(row[i], separator)) {
            weir_error_set(error, "its text is \\N, or holds the separator or a line end");
            weir_error_in_field(error, columns->field_names[i]);
            return WEIR_BAD_RECORD;
        } else {
            weir_append_value(out, columns->field_types[i], row[i]);
        }
    }
    return WEIR_OK;
}

static const weir_decoding_format decoding = {sizeof decoding, .is_text = true, .decode = decode};
static const weir_encoding_format encoding = {sizeof encoding, .is_text = true, .encode = encode};

static const weir_factory reader = {sizeof reader,
                                    "@IDENTIFIER@",
                                    "Reads lines of separated fields.",
                                    .decoding_format = &decoding,
                                    .options = options,
                                    .config_size = sizeof(config),
                                    .plan = check_columns};
static const weir_factory writer = {sizeof writer,
                                    "@IDENTIFIER@",
                                    "Writes lines of separated fields.",
                                    .encoding_format = &encoding,
                                    .options = options,
                                    .config_size = sizeof(config),
                                    .plan = check_columns};

const weir_plugin *weir_plugin_entry(void)
{
    static const weir_factory *const factories[] = {&reader, &writer, NULL};
    static const weir_plugin plugin = {sizeof plugin, WEIR_ABI, factories};
    return &plugin;
}
