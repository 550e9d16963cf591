#include "cli/progress.h"

#include "base/files.h"
#include "base/reading.h"
#include "base/text.h"
#include "cli/figures.h"

#include <stdlib.h>
#include <unistd.h>
#include <weir/util/clock.h>

enum { BAR_WIDTH = 20, USUAL_WIDTH = 80, SAMPLE_EVERY_MS = 1000 };

/* From 0 to 1, or below 0 where the input's size is not known. */
static double share_done(const reading *now)
{
    bool in_bytes = now->bytes_left >= 0 && now->bytes_read >= 0;
    double done = in_bytes ? (double)now->bytes_read : (double)now->tallies[TALLY_IN];
    double left = (double)(in_bytes ? now->bytes_left : now->records_left);
    return now->is_bounded && left >= 0 && done + left > 0 ? done / (done + left) : -1;
}

static void append_bar(weir_buffer *line, double done)
{
    weir_append_byte(line, '[');
    for (int i = 0; i < BAR_WIDTH; i++) {
        weir_append_byte(line, i < (int)(done * BAR_WIDTH) ? '#' : '-');
    }
    weir_append_printf(line, "] %3d%%  ", (int)(done * 100));
}

static void follow_rate(progress *self, uint64_t count)
{
    int64_t span_ms = weir_now() - self->sampled_at;
    if (span_ms > 0 && (span_ms >= SAMPLE_EVERY_MS || self->sampled_at == self->started_at)) {
        self->rate = (double)(count - self->sampled_count) * 1000 / (double)span_ms;
        self->sampled_at += span_ms;
        self->sampled_count = count;
    }
}

static void draw(progress *self)
{
    reading now = reading_take(vitals_kept());
    follow_rate(self, now.tallies[TALLY_IN]);
    weir_buffer line = weir_buffer_make();
    double done = share_done(&now);
    if (done >= 0) {
        append_bar(&line, done);
    }
    weir_append_printf(&line, "%s in, %s out, %s bad, %s/s, %s",
                       figure_of_count((double)now.tallies[TALLY_IN]).text,
                       figure_of_count((double)now.tallies[TALLY_OUT]).text,
                       figure_of_count((double)now.tallies[TALLY_BAD]).text,
                       figure_of_count(self->rate).text,
                       figure_of_seconds((double)(weir_now() - self->started_at) / 1000).text);
    if (done < 0 && now.records_left >= 0) {
        weir_append_printf(&line, ", lag %s", figure_of_count((double)now.records_left).text);
    }
    /* A line that wraps cannot be drawn over. */
    size_t width = terminal_width(STDERR_FILENO) ? terminal_width(STDERR_FILENO) : USUAL_WIDTH;
    line.size = line.size < width ? line.size : width - 1;
    log_show_progress(weir_buffer_text(&line));
    weir_buffer_free(&line);
}

/* Where the rows do not go to a file, they may well reach the terminal, if only through a pager. */
static bool prints_rows(const job *running)
{
    bool prints = false;
    for (size_t i = 0; i < running->sink_count; i++) {
        prints = prints || running->sinks[i]->wiring->connector->plan.prints;
    }
    return prints && !path_is_file("/proc/self/fd/1");
}

static void enforce_memory_limit(int64_t limit)
{
    int64_t memory = limit == WEIR_UNSET ? WEIR_UNSET : reading_memory(getpid());
    if (memory > limit) {
        problem trouble = {0};
        problem_set(&trouble, NOWHERE, "the job took %s, more than 'weir.max-memory' (%s)",
                    figure_of_bytes((double)memory).text, figure_of_bytes((double)limit).text);
        problem_hint(&trouble, "The position stays at the last checkpoint.");
        problem_report(&trouble);
        _exit(EXIT_FAILURE);
    }
}

static void look(void *context, const job *running)
{
    progress *self = context;
    enforce_memory_limit(running->settings.max_memory);
    if (self->is_shown && !prints_rows(running)) {
        draw(self);
    }
}

run_observer progress_start(progress *self)
{
    const char *terminal = getenv("TERM");
    bool is_watched = isatty(STDERR_FILENO) && !(terminal && text_is(terminal, "dumb")) &&
                      log_current_format() == LOG_PLAIN && log_least_level() <= WEIR_LOG_INFO;
    weir_deadline now = weir_now();
    *self = (progress){is_watched, now, now};
    return (run_observer){look, self};
}

void progress_finish(const progress *self, run_outcome outcome)
{
    log_show_progress(NULL);
    if (!self->is_shown || reading_pulse_count(vitals_kept()) < 2) {
        return; /* no task has started */
    }
    reading all = reading_take(vitals_kept());
    uint64_t count = all.tallies[TALLY_IN];
    int64_t span_ms = weir_now() - self->started_at + 1;
    const char *end = outcome == RUN_FINISHED ? "finished" : "stopped";
    log_event(WEIR_LOG_INFO, "%s after %s: %ju record%s in, %ju out, %ju bad, %s/s",
              outcome == RUN_FAILED ? "failed" : end,
              figure_of_seconds((double)span_ms / 1000).text, (uintmax_t)count, plural(count),
              (uintmax_t)all.tallies[TALLY_OUT], (uintmax_t)all.tallies[TALLY_BAD],
              figure_of_count((double)count * 1000 / (double)span_ms).text);
}
