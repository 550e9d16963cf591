#include "base/problem.h"

#include "base/hash_set.h"
#include "base/secrets.h"
#include "base/text.h"
#include "base/vitals.h"

#include <stdio.h>
#include <weir/private/width.h>
#include <weir/util/utf8.h>

/* How much of a long line is shown on each side of the caret, in bytes. */
enum { CONTEXT = 120 };

static size_t line_start(place where)
{
    const char *newline = memrchr(where.file->text, '\n', where.offset);
    return newline ? (size_t)(newline + 1 - where.file->text) : 0;
}

const place *places_find(place_list places, place wanted)
{
    for (size_t i = 0; i < places.count; i++) {
        const place *each = &places.items[i];
        if (each->offset == wanted.offset && text_is(each->file->name, wanted.file->name)) {
            return each;
        }
    }
    return NULL;
}

void place_append(weir_buffer *out, place where)
{
    const char *text = where.file->text;
    size_t start = line_start(where);
    size_t line = 1;
    for (size_t i = 0; i < start; i++) {
        line += text[i] == '\n' ? 1 : 0;
    }
    weir_append_printf(out, "%s:%zu:%zu", where.file->name, line,
                       weir_utf8_length(text + start, where.offset - start) + 1);
}

const char *place_text(weir_arena *pool, place where)
{
    weir_buffer text = weir_buffer_make();
    place_append(&text, where);
    return pool_take(pool, &text);
}

uint64_t place_digest(uint64_t hash, place where)
{
    return where.file ? hash_stable_bytes(hash, where.file->text + where.offset, where.size) : hash;
}

void problem_set(problem *problem, place where, const char *format, ...)
{
    if (problem->failed) {
        problem->sealed = true;
        return;
    }
    problem->failed = true;
    problem->where = where;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
}

void problem_detail(problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!problem->sealed) {
        (void)vsnprintf(problem->detail, sizeof problem->detail, format, arguments);
    }
    va_end(arguments);
}

void problem_hint(problem *problem, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (!problem->sealed) {
        (void)vsnprintf(problem->hint, sizeof problem->hint, format, arguments);
    }
    va_end(arguments);
}

void problem_suggest(problem *problem, const char *wanted, const char *const *names, size_t count,
                     const char *listing)
{
    if (problem->sealed) {
        return;
    }
    const char *nearest = text_nearest(wanted, names, count);
    if (nearest) {
        problem_hint(problem, "Did you mean \"%s\"?", nearest);
    } else if (listing && count > 0) {
        weir_arena *pool = pool_create();
        problem_detail(problem, "%s %s.", listing, text_list(pool, names, count, "and"));
        weir_arena_destroy(pool);
    }
}

static bool is_continuation(char byte)
{
    return ((unsigned char)byte & 0xc0) == 0x80;
}

/* One byte for one, so that offsets hold. */
static void blank_controls(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        if ((unsigned char)text[i] < ' ') {
            text[i] = ' ';
        }
    }
}

static size_t shown_width(const char *text, size_t size)
{
    weir_buffer shown = weir_buffer_make();
    log_escape(&shown, text, size);
    size_t width = weir_display_width(shown.data, shown.size);
    weir_buffer_free(&shown);
    return width;
}

static void append_excerpt(weir_buffer *out, place where)
{
    weir_arena *pool = pool_create();
    char *text = pool_text(pool, where.file->text, where.file->size);
    size_t first = line_start(where);
    size_t last = where.offset + strcspn(text + where.offset, "\r\n");
    secrets_mask_sql(text, where.file->size);

    size_t start = where.offset - first > CONTEXT ? where.offset - CONTEXT : first;
    size_t end = last - where.offset > CONTEXT ? where.offset + CONTEXT : last;
    while (start < where.offset && is_continuation(text[start])) {
        start++;
    }
    while (end < last && is_continuation(text[end])) {
        end++;
    }
    blank_controls(text + start, end - start);

    const char *lead = start > first ? "    ..." : "    ";
    weir_append_text(out, lead);
    log_escape(out, text + start, end - start);
    weir_append_text(out, end < last ? "...\n" : "\n");

    size_t indent = strlen(lead) + shown_width(text + start, where.offset - start);
    size_t marked = end - where.offset < where.size ? end - where.offset : where.size;
    weir_append_printf(out, "%*s^", (int)indent, "");
    for (size_t i = shown_width(text + where.offset, marked); i > 1; i--) {
        weir_append_byte(out, '~');
    }
    weir_append_byte(out, '\n');
    weir_arena_destroy(pool);
}

log_entry problem_entry(weir_arena *pool, const problem *problem)
{
    log_entry entry = {LOG_ERROR, .message = problem->message, .detail = problem->detail,
                       .hint = problem->hint};
    if (problem->where.file) {
        weir_buffer excerpt = weir_buffer_make();
        append_excerpt(&excerpt, problem->where);
        entry.excerpt = pool_take(pool, &excerpt);
        entry.place = place_text(pool, problem->where);
    }
    return entry;
}

void problem_note(const log_entry *entry)
{
    weir_buffer line = weir_buffer_make();
    log_append_summary(&line, entry);
    vitals_note_error(weir_buffer_text(&line));
    weir_buffer_free(&line);
}

void problem_report(const problem *problem)
{
    weir_arena *pool = pool_create();
    log_entry entry = problem_entry(pool, problem);
    problem_note(&entry);
    log_write(&entry);
    weir_arena_destroy(pool);
}

void problem_report_plain(const char *format, ...)
{
    problem plain = {.failed = true};
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(plain.message, sizeof plain.message, format, arguments);
    va_end(arguments);
    problem_report(&plain);
}
