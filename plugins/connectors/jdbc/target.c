#include "target.h"

enum { MOST_NAME_PARTS = 3 }; /* database.schema.table */

/*
 * Flink puts names into its statements as they are, so PostgreSQL folds them to lower case unless
 * they bring their own quotes. This reads one in that way, up to one of `stops`, into `out`, which
 * has room for all of `text`. Returns what follows it, or NULL if it is empty or left open.
 */
static const char *read_name(const char *text, const char *stops, char *out)
{
    size_t size = 0;
    if (*text == '"') {
        for (text++; *text && (text[0] != '"' || text[1] == '"'); text += *text == '"' ? 2 : 1) {
            out[size++] = *text;
        }
        text = *text ? text + 1 : NULL;
    } else {
        for (; !strchr(stops, *text); text++) {
            out[size++] = (char)(*text >= 'A' && *text <= 'Z' ? *text - 'A' + 'a' : *text);
        }
    }
    out[size] = '\0';
    return size > 0 ? text : NULL;
}

static void append_quoted(weir_buffer *out, const char *name)
{
    weir_append_byte(out, '"');
    for (const char *at = name; *at; at++) {
        if (*at == '"') {
            weir_append_byte(out, '"');
        }
        weir_append_byte(out, *at);
    }
    weir_append_byte(out, '"');
}

/* Moves the text into the arena, and frees the buffer. NULL when memory is out. */
static const char *finish(weir_buffer *text, weir_arena *arena)
{
    const char *kept = text->failed ? NULL : weir_copy_text(arena, text->data, text->size);
    weir_buffer_free(text);
    return kept;
}

static bool append_table_name(weir_buffer *out, const char *text, char *scratch)
{
    for (size_t count = 0; count < MOST_NAME_PARTS; count++) {
        text = read_name(text, ".", scratch);
        if (!text) {
            return false;
        }
        append_quoted(out, scratch);
        if (*text != '.') {
            return *text == '\0';
        }
        weir_append_byte(out, *text++);
    }
    return false;
}

static weir_status name_table(target *self, const char *text, weir_error *error)
{
    char *scratch = weir_alloc(self->table->arena, strlen(text) + 1);
    if (!scratch) {
        return weir_out_of_memory(error);
    }
    weir_buffer name = weir_buffer_make();
    if (!append_table_name(&name, text, scratch)) {
        weir_buffer_free(&name);
        weir_error_set(error, "%s is not a table's name", weir_quote(text, strlen(text)).text);
        weir_error_hint(error,
                        "Write it as in PostgreSQL: orders, shop.orders or shop.\"Orders\".");
        weir_error_option(error, "table-name");
        return WEIR_FATAL;
    }
    self->name = finish(&name, self->table->arena);
    return self->name ? WEIR_OK : weir_out_of_memory(error);
}

static weir_status name_columns(target *self, weir_error *error)
{
    const weir_type *row = self->table->row_type;
    self->columns = weir_alloc_zeroed(self->table->arena, row->field_count, sizeof *self->columns);
    if (!self->columns) {
        return weir_out_of_memory(error);
    }
    for (size_t i = 0; i < row->field_count; i++) {
        char *name = weir_alloc(self->table->arena, strlen(row->field_names[i]) + 1);
        if (!name) {
            return weir_out_of_memory(error);
        }
        const char *rest = read_name(row->field_names[i], "", name);
        if (!rest || *rest) {
            weir_error_set(error, "the double quotes in its name do not pair up");
            weir_error_hint(error, "To keep its capitals, write a column as `\"userId\"`.");
            weir_error_in_field(error, row->field_names[i]);
            return WEIR_FATAL;
        }
        self->columns[i] = name;
    }
    return WEIR_OK;
}

static void append_table_and_columns(weir_buffer *out, const target *self)
{
    weir_append_printf(out, "%s (", self->name);
    for (size_t i = 0; i < self->table->row_type->field_count; i++) {
        weir_append_text(out, i > 0 ? ", " : "");
        append_quoted(out, self->columns[i]);
    }
    weir_append_byte(out, ')');
}

static const char *make_copy(const target *self)
{
    weir_buffer sql = weir_buffer_make();
    weir_append_text(&sql, "COPY ");
    append_table_and_columns(&sql, self);
    weir_append_text(&sql, " FROM STDIN");
    return finish(&sql, self->table->arena);
}

static bool is_key(const weir_table *table, size_t column)
{
    for (size_t i = 0; i < table->primary_key_count; i++) {
        if (table->primary_key[i] == column) {
            return true;
        }
    }
    return false;
}

static void append_on_conflict(weir_buffer *out, const target *self)
{
    const weir_table *table = self->table;
    for (size_t i = 0; i < table->primary_key_count; i++) {
        weir_append_text(out, i > 0 ? ", " : " ON CONFLICT (");
        append_quoted(out, self->columns[table->primary_key[i]]);
    }
    size_t updated = 0;
    for (size_t i = 0; i < table->row_type->field_count; i++) {
        if (!is_key(table, i)) {
            weir_append_text(out, updated++ > 0 ? ", " : ") DO UPDATE SET ");
            append_quoted(out, self->columns[i]);
            weir_append_text(out, " = EXCLUDED.");
            append_quoted(out, self->columns[i]);
        }
    }
    weir_append_text(out, updated > 0 ? "" : ") DO NOTHING");
}

static const char *make_insert(const target *self)
{
    weir_buffer sql = weir_buffer_make();
    weir_append_text(&sql, "INSERT INTO ");
    append_table_and_columns(&sql, self);
    for (size_t i = 0; i < self->table->row_type->field_count; i++) {
        weir_append_printf(&sql, "%s$%zu", i > 0 ? ", " : " VALUES (", i + 1);
    }
    weir_append_byte(&sql, ')');
    if (self->table->primary_key_count > 0) {
        append_on_conflict(&sql, self);
    }
    return finish(&sql, self->table->arena);
}

static const char *make_delete(const target *self)
{
    weir_buffer sql = weir_buffer_make();
    weir_append_printf(&sql, "DELETE FROM %s", self->name);
    for (size_t i = 0; i < self->table->primary_key_count; i++) {
        weir_append_text(&sql, i > 0 ? " AND " : " WHERE ");
        append_quoted(&sql, self->columns[self->table->primary_key[i]]);
        weir_append_printf(&sql, " = $%zu", i + 1);
    }
    return finish(&sql, self->table->arena);
}

weir_status target_plan(const weir_table *table, const char *table_name, target *out,
                        weir_error *error)
{
    *out = (target){.table = table};
    if (name_table(out, table_name, error) != WEIR_OK || name_columns(out, error) != WEIR_OK) {
        return WEIR_FATAL;
    }
    bool has_key = table->primary_key_count > 0;
    out->copy = make_copy(out);
    out->insert = make_insert(out);
    out->delete = has_key ? make_delete(out) : NULL;
    bool is_whole = out->copy && out->insert && (out->delete || !has_key);
    return is_whole ? WEIR_OK : weir_out_of_memory(error);
}
