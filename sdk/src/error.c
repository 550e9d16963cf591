#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <weir/error.h>
#include <weir/host.h>
#include <weir/util/utf8.h>

enum { LONGEST_QUOTE = 120 };

/* Text that is too long is cut, which is all that can go wrong here. */
WEIR_PRINTF(3, 0)
static void fill(char *target, size_t size, const char *format, va_list arguments)
{
    if (vsnprintf(target, size, format, arguments) < 0) {
        target[0] = '\0';
    }
}

/* An error may be from an older plugin or host: touch a member after `is_setback` only where
 * `struct_size` covers it. */
void weir_error_init(weir_error *error)
{
    error->struct_size = sizeof *error;
    error->message[0] = error->hint[0] = error->field[0] = error->option[0] = '\0';
    error->is_setback = false;
}

void weir_error_set(weir_error *error, const char *format, ...)
{
    char message[sizeof error->message]; /* the old message may be among the arguments */
    va_list arguments;
    va_start(arguments, format);
    fill(message, sizeof message, format, arguments);
    va_end(arguments);
    memcpy(error->message, message, strlen(message) + 1);
    error->hint[0] = error->field[0] = error->option[0] = '\0';
    error->is_setback = false;
}

void weir_error_copy(weir_error *error, const weir_error *from)
{
    memcpy(error->message, from->message, sizeof error->message);
    memcpy(error->hint, from->hint, sizeof error->hint);
    memcpy(error->field, from->field, sizeof error->field);
    memcpy(error->option, from->option, sizeof error->option);
    error->is_setback = from->is_setback;
}

void weir_error_hint(weir_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fill(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
}

void weir_error_option(weir_error *error, const char *key)
{
    (void)snprintf(error->option, sizeof error->option, "%s", key);
}

void weir_error_in_field(weir_error *error, const char *name)
{
    bool needs_dot = error->field[0] != '\0' && error->field[0] != '[';
    char path[sizeof error->field];
    if (snprintf(path, sizeof path, "%s%s%s", name, needs_dot ? "." : "", error->field) >= 0) {
        memcpy(error->field, path, strlen(path) + 1);
    }
}

void weir_error_in_element(weir_error *error, size_t index)
{
    char step[32];
    (void)snprintf(step, sizeof step, "[%zu]", index + 1);
    weir_error_in_field(error, step);
}

static bool is_control(uint32_t code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point < 0xa0);
}

weir_snippet weir_quote(const char *bytes, size_t size)
{
    weir_snippet snippet = {"\""};
    size_t written = 1;
    size_t taken = 0;
    while (taken < size && written < LONGEST_QUOTE) {
        uint32_t code_point = 0;
        size_t width = weir_utf8_decode(bytes + taken, size - taken, &code_point);
        if (width == 0 || is_control(code_point)) {
            (void)snprintf(snippet.text + written, 5, "\\x%02x", (unsigned char)bytes[taken++]);
            written += 4;
            continue;
        }
        memcpy(snippet.text + written, bytes + taken, width);
        written += width;
        taken += width;
    }
    (void)snprintf(snippet.text + written, 5, "\"%s", taken < size ? "..." : "");
    return snippet;
}

weir_snippet weir_errno_text(int number)
{
    weir_snippet snippet;
    char scratch[sizeof snippet.text];
    (void)snprintf(snippet.text, sizeof snippet.text, "%s",
                   strerror_r(number, scratch, sizeof scratch));
    return snippet;
}

void weir_log(const weir_host *host, weir_log_level level, const char *format, ...)
{
    char message[1024];
    va_list arguments;
    va_start(arguments, format);
    fill(message, sizeof message, format, arguments);
    va_end(arguments);
    host->log(host, level, message);
}
