#include "daemon/child.h"

#include "base/memory_file.h"
#include "base/reading.h"
#include "base/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>
#include <weir/util/clock.h>

/* If the daemon did not run for longer, then likely nor did its children. */
enum { LONGEST_STEP_MS = 1000 };

static const char **command_line(weir_arena *pool, const daemon_options *options, child_order order)
{
    static const char *const formats[] = {NULL, "--log-format=text", "--log-format=json"};
    const job_request *common = &options->common;
    const char *all[] = {
        "weir",
        order.command,
        pool_printf(pool, "--max-job-size=%zu", common->max_file_size),
        formats[log_current_format()],
        order.is_quiet || log_least_level() > WEIR_LOG_INFO ? "--quiet" : NULL,
        log_least_level() < WEIR_LOG_INFO ? "--verbose" : NULL,
        common->state_folder ? pool_printf(pool, "--state-dir=%s", common->state_folder) : NULL,
        common->plugin_path ? pool_printf(pool, "--plugin-path=%s", common->plugin_path) : NULL,
        "--",
        order.path,
    };
    const char **words = pool_alloc(pool, WEIR_COUNT_OF(all) + 1, sizeof *words);
    for (size_t i = 0, count = 0; i < WEIR_COUNT_OF(all); i++) {
        words[count] = all[i];
        count += all[i] ? 1 : 0;
    }
    return words;
}

static pid_t start_process(const daemon_options *options, child_order order, int vitals_file)
{
    weir_arena *pool = pool_create();
    handed_descriptor *handed = pool_alloc(pool, order.handed_count + 1, sizeof *handed);
    memcpy(handed, order.handed, order.handed_count * sizeof *handed);
    handed[order.handed_count] = (handed_descriptor){vitals_file, VITALS_DESCRIPTOR};
    /* This is still the daemon's own program after an upgrade has replaced the file. */
    pid_t id = process_start(&(process_order){"/proc/self/exe", command_line(pool, options, order),
                                              handed, order.handed_count + 1});
    int reason = errno;
    weir_arena_destroy(pool);
    errno = reason;
    return id;
}

bool child_start(child *self, const daemon_options *options, child_order order)
{
    int file = -1;
    *self = (child){.vitals = vitals_map(&file), .started_at = weir_now(), .looked_at = weir_now()};
    if (self->vitals) {
        self->vitals->daemon = getpid();
        self->vitals->hang_timeout_ms = DEFAULT_HANG_TIMEOUT_MS;
        self->vitals->pulse_count = 1;
        self->vitals->pulses[0].is_active = true;
        self->id = start_process(options, order, file);
    }
    descriptor_drop(&file);
    if (self->id <= 0) {
        child_forget(self);
    }
    return self->id > 0;
}

void child_kill(child *self, const char *format, ...)
{
    if (!self->why_killed.text[0]) {
        va_list arguments;
        va_start(arguments, format);
        (void)vsnprintf(self->why_killed.text, sizeof self->why_killed.text, format, arguments);
        va_end(arguments);
        (void)kill(self->id, SIGKILL); /* it may have just ended */
    }
}

/* Returns the thread that has not moved for longest. */
static size_t follow_pulses(child *self, int64_t step_ms)
{
    size_t count = reading_pulse_count(self->vitals);
    if (count > self->pulse_count) {
        free(self->pulses);
        self->pulses = must(calloc(count, sizeof *self->pulses));
        self->pulse_count = count;
    }
    size_t stillest = 0;
    for (size_t i = 0; i < self->pulse_count; i++) {
        const pulse *now = &self->vitals->pulses[i];
        pulse_record *known = &self->pulses[i];
        unsigned beat = now->beat;
        known->still_ms = now->is_active && beat == known->beat ? known->still_ms + step_ms : 0;
        known->beat = beat;
        stillest = known->still_ms > self->pulses[stillest].still_ms ? i : stillest;
    }
    self->still_ms = self->pulse_count > 0 ? self->pulses[stillest].still_ms : 0;
    return stillest;
}

static void look_for_hang(child *self)
{
    int64_t step_ms = weir_now() - self->looked_at;
    self->looked_at += step_ms;
    size_t stillest = follow_pulses(self, step_ms < LONGEST_STEP_MS ? step_ms : LONGEST_STEP_MS);
    int64_t timeout_ms = self->vitals->hang_timeout_ms;
    if (self->still_ms > timeout_ms) {
        weir_arena *pool = pool_create();
        plugin_name name = reading_plugin(self->vitals, self->vitals->pulses[stillest].plugin);
        child_kill(self, "it hung%s for longer than 'weir.hang-timeout' (%g s)",
                   vitals_naming(" in", name).text, (double)timeout_ms / 1000);
        weir_arena_destroy(pool);
    }
}

bool child_has_ended(child *self)
{
    if (waitpid(self->id, &self->wait_status, WNOHANG) == self->id) {
        return true;
    }
    look_for_hang(self);
    return false;
}

static plugin_name any_running_plugin(const vitals *from)
{
    unsigned plugin = NO_PLUGIN;
    for (size_t i = 0; plugin == NO_PLUGIN && i < reading_pulse_count(from); i++) {
        plugin = from->pulses[i].plugin;
    }
    return reading_plugin(from, plugin);
}

const char *child_describe_end(weir_arena *pool, const child *self)
{
    if (self->why_killed.text[0]) {
        return pool_printf(pool, "was killed: %s", self->why_killed.text);
    }
    const vitals *last = self->vitals;
    /* Without last words, as after SIGKILL, the plugin may just have been passing. */
    weir_snippet where = last->has_crashed ? vitals_naming(" in", last->crashed_in)
                                           : vitals_naming(" while in", any_running_plugin(last));
    return pool_printf(pool, "ended with %s%s", process_describe_end(self->wait_status).text,
                       where.text);
}

void child_forget(child *self)
{
    int reason = errno;
    vitals_unmap(self->vitals);
    free(self->pulses);
    *self = (child){0};
    errno = reason;
}
