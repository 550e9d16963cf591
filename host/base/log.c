#include "base/log.h"

#include "base/secrets.h"

#include <stdatomic.h>
#include <stdio.h>
#include <weir/util/calendar.h>
#include <weir/util/clock.h>
#include <weir/util/utf8.h>

/* So that an event is one write to a pipe, which those of other processes cannot split. */
enum { LONGEST_MESSAGE = 2000, LONGEST_PART = 600, LONGEST_NAME = 256 };

enum { SHORT_EVENT = 2048 };

static const char ERASE_LINE[] = "\r\x1b[K";
static const char *const level_names[] = {"debug", "info", "warning", "error"};

/* Process-wide, as standard error is. */
static struct {
    weir_log_level least_level;
    log_format format;
    const char *job;
    void (*outlet)(const char *text);
    atomic_bool shows_progress;
} settings = {WEIR_LOG_INFO};

void log_set_least_level(weir_log_level level)
{
    settings.least_level = level;
}

weir_log_level log_least_level(void)
{
    return settings.least_level;
}

void log_set_format(log_format format)
{
    settings.format = format;
}

log_format log_current_format(void)
{
    return settings.format;
}

void log_set_job(const char *name)
{
    settings.job = name;
}

void log_set_outlet(void (*outlet)(const char *text))
{
    settings.outlet = outlet;
}

static bool move_to_heap(weir_buffer *self, size_t extra)
{
    weir_buffer roomy = weir_buffer_make();
    weir_append(&roomy, self->data, self->size);
    *self = roomy;
    return weir_reserve(self, extra) != NULL;
}

/* A short event is put together without the heap, which a crash may have damaged or locked. */
static weir_buffer draft_in(char room[SHORT_EVENT])
{
    return (weir_buffer){sizeof(weir_buffer), room, .capacity = SHORT_EVENT, .grow = move_to_heap};
}

static void draft_free(weir_buffer *draft)
{
    if (draft->grow != move_to_heap) {
        weir_buffer_free(draft);
    }
}

/* Not the controls, nor Unicode's line ends and its marks that turn the text around. */
static bool is_printable(uint32_t code_point)
{
    return code_point >= ' ' && (code_point < 0x7f || code_point >= 0xa0) &&
           (code_point < 0x2028 || code_point > 0x202e) &&
           (code_point < 0x2066 || code_point > 0x2069);
}

static void append_character(weir_buffer *out, const char *text, size_t width, bool in_json)
{
    if (in_json && (*text == '"' || *text == '\\')) {
        weir_append_byte(out, '\\');
    }
    weir_append(out, text, width);
}

static void escape(weir_buffer *out, const char *text, size_t size, size_t limit, bool in_json)
{
    char room[SHORT_EVENT];
    weir_buffer masked = draft_in(room);
    weir_append(&masked, text, size);
    if (masked.size > 0) {
        secrets_mask(masked.data, masked.size);
    }
    size_t at = 0;
    for (size_t start = out->size; at < masked.size && out->size - start < limit;) {
        uint32_t code_point = 0;
        size_t width = weir_utf8_decode(masked.data + at, masked.size - at, &code_point);
        if (width > 0 && is_printable(code_point)) {
            append_character(out, masked.data + at, width, in_json);
            at += width;
        } else {
            weir_append_printf(out, "%s\\x%02x", in_json ? "\\" : "",
                               (unsigned char)masked.data[at++]);
        }
    }
    weir_append_text(out, at < masked.size ? "..." : "");
    draft_free(&masked);
}

void log_escape(weir_buffer *out, const char *text, size_t size)
{
    escape(out, text, size, SIZE_MAX, false);
}

static void append_part(weir_buffer *out, const char *before, const char *text, size_t limit,
                        const char *after)
{
    if (text && *text) {
        weir_append_text(out, before);
        escape(out, text, strlen(text), limit, false);
        weir_append_text(out, after);
    }
}

static void append_advice(weir_buffer *out, const log_entry *entry)
{
    bool has_detail = entry->detail && *entry->detail;
    append_part(out, ". ", entry->detail, LONGEST_PART, "");
    append_part(out, has_detail ? " " : ". ", entry->hint, LONGEST_PART, "");
}

void log_append_summary(weir_buffer *out, const log_entry *entry)
{
    append_part(out, "", entry->place, LONGEST_NAME, ": ");
    append_part(out, "", entry->message, LONGEST_MESSAGE, "");
    append_advice(out, entry);
}

static void append_time(weir_buffer *out)
{
    char time[WEIR_FORMAT_MAX];
    weir_append(out, time, weir_format_timestamp(time, weir_wall_clock(), 'T', 3));
    weir_append_byte(out, 'Z');
}

static void append_plain(weir_buffer *out, const log_entry *entry)
{
    append_part(out, "", entry->place, SIZE_MAX, ": ");
    weir_append_printf(out, "%s: ", level_names[entry->level]);
    append_part(out, "", entry->message, (size_t)2 * LONGEST_MESSAGE, "");
    weir_append_printf(out, "\n%s", entry->excerpt ? entry->excerpt : "");
    append_part(out, "  detail: ", entry->detail, SIZE_MAX, "\n");
    append_part(out, "  hint: ", entry->hint, SIZE_MAX, "\n");
}

static void append_line(weir_buffer *out, const log_entry *entry, const char *job)
{
    append_time(out);
    append_part(out, " [", job ? job : "weir", LONGEST_NAME, "] ");
    append_part(out, "", entry->place, LONGEST_NAME, ": ");
    weir_append_printf(out, "%s: ", level_names[entry->level]);
    append_part(out, "", entry->message, LONGEST_MESSAGE, "");
    append_advice(out, entry);
    weir_append_byte(out, '\n');
}

static void append_member(weir_buffer *out, const char *key, const char *text, size_t limit)
{
    if (text && *text) {
        weir_append_printf(out, ",\"%s\":\"", key);
        escape(out, text, strlen(text), limit, true);
        weir_append_byte(out, '"');
    }
}

static void append_json(weir_buffer *out, const log_entry *entry, const char *job)
{
    weir_append_text(out, "{\"time\":\"");
    append_time(out);
    weir_append_printf(out, "\",\"level\":\"%s\"", level_names[entry->level]);
    append_member(out, "job", job, LONGEST_NAME);
    append_member(out, "place", entry->place, LONGEST_NAME);
    append_member(out, "message", entry->message, LONGEST_MESSAGE);
    append_member(out, "detail", entry->detail, LONGEST_PART);
    append_member(out, "hint", entry->hint, LONGEST_PART);
    weir_append_text(out, "}\n");
}

void log_write(const log_entry *entry)
{
    if (entry->level < settings.least_level) {
        return;
    }
    char room[SHORT_EVENT];
    weir_buffer out = draft_in(room);
    weir_append_text(&out, settings.shows_progress ? ERASE_LINE : "");
    if (settings.format == LOG_PLAIN) {
        append_plain(&out, entry);
    } else {
        (settings.format == LOG_JSON ? append_json : append_line)(
            &out, entry, entry->job ? entry->job : settings.job);
    }
    const char *text = weir_buffer_text(&out);
    text = out.failed ? "error: out of memory\n" : text;
    if (settings.outlet) {
        settings.outlet(text);
    } else {
        (void)fputs(text, stderr); /* if the log itself fails there is nowhere to say so */
    }
    draft_free(&out);
}

WEIR_PRINTF(3, 0)
static void write_formatted(const char *job, weir_log_level level, const char *format,
                            va_list arguments)
{
    if (level >= settings.least_level) {
        weir_buffer message = weir_buffer_make();
        weir_append_vprintf(&message, format, arguments);
        log_write(&(log_entry){level, job, .message = weir_buffer_text(&message)});
        weir_buffer_free(&message);
    }
}

void log_event(weir_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(NULL, level, format, arguments);
    va_end(arguments);
}

void log_job_event(const char *job, weir_log_level level, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_formatted(job, level, format, arguments);
    va_end(arguments);
}

void log_show_progress(const char *line)
{
    if (atomic_exchange(&settings.shows_progress, line != NULL) || line) {
        (void)fprintf(stderr, "%s%s", ERASE_LINE, line ? line : "");
    }
}
