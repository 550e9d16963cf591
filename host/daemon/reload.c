/* Has a job checked when its files change, and accepts or rejects what the check finds. */
#include "daemon/supervisor.h"

#include "base/text.h"

#include <weir/util/clock.h>

enum {
    MOST_CHECKS = 4, /* at once, not counting those that are slow */
    SLOW_CHECK_MS = 1000,
    RETRY_EVERY_MS = 30000, /* not all that makes a job invalid is a file to watch */
    LONGEST_PRECEDENCE_MS = 3000,
    QUIET_WAIT_MS = 3000,
};

static bool has_room_for_check(const supervisor *self)
{
    size_t count = 0;
    for (const supervised_job *each = self->jobs; each; each = each->next) {
        const child *checker = &each->reload.check.checker;
        count += checker->id > 0 && weir_now() - checker->started_at < SLOW_CHECK_MS ? 1 : 0;
    }
    return count < MOST_CHECKS;
}

static bool is_being_written(supervisor *self, supervised_job *job)
{
    reload_state *reload = &job->reload;
    int64_t rest_ms = weir_now() - reload->files.since;
    const char *path =
        lookout_find_unfinished(&self->lookout, reload->checked, job->wanted, rest_ms);
    if (path && rest_ms > QUIET_WAIT_MS && !reload->has_said_waiting) {
        log_job_event(job->name, WEIR_LOG_INFO,
                      "%s is open for writing; waiting until it is closed", path);
    }
    reload->has_said_waiting = path && rest_ms > QUIET_WAIT_MS;
    return path != NULL;
}

static bool is_check_due(supervisor *self, supervised_job *job)
{
    reload_state *reload = &job->reload;
    if (!reload->checked || reload->is_forced) {
        return true;
    }
    if (!reload->files.is_changed) {
        return reload->is_judged && job->health.rejected.event && weir_now() >= reload->retry_at;
    }
    return weir_now() - reload->files.since >= REST_MS && !is_being_written(self, job);
}

static void start_check(const supervisor *self, supervised_job *job)
{
    reload_state *reload = &job->reload;
    reload->is_retry = reload->is_judged && !reload->is_forced && !reload->files.is_changed;
    reload->is_forced = false;
    version_check_start(&reload->check, self->options, job->path, true);
}

static void finish_check(supervisor *self, supervised_job *job)
{
    reload_state *reload = &job->reload;
    version *found = version_check_finish(&reload->check, job->path, &self->libraries);
    if (found) {
        version_hold(&reload->checked, found);
        version_hold(&found, NULL);
        reload->is_judged = false;
        lookout_forget(&self->lookout); /* it may be older than the check */
    }
}

static void reject(supervisor *self, supervised_job *job, mistake_list mistakes)
{
    weir_buffer first = weir_buffer_make();
    log_append_summary(&first, mistakes.items);
    const char *summary = pool_take(self->scratch, &first);
    job_alarm *alarm = &job->health.rejected;
    bool is_news =
        !alarm->event || strncmp(alarm->message, summary, sizeof alarm->message - 1) != 0;
    job->reload.retry_at = weir_now() + RETRY_EVERY_MS;
    if (is_news) {
        alarm_raise(alarm, "rejected", summary);
    } else if (job->reload.is_retry) {
        return;
    }
    for (size_t i = 0; i < mistakes.count; i++) {
        mistakes.items[i].job = job->name;
        log_write(&mistakes.items[i]);
    }
    log_job_event(job->name, WEIR_LOG_WARNING,
                  job->wanted ? "the change to job \"%s\" is rejected, for the error above; the "
                                "version before it stays"
                              : "job \"%s\" is not started, for the error above",
                  job->name);
}

static void accept(supervised_job *job)
{
    if (job->health.rejected.event) {
        log_job_event(job->name, WEIR_LOG_INFO, "job \"%s\" is valid again", job->name);
    }
    alarm_clear(&job->health.rejected);
    version_hold(&job->wanted, job->reload.checked);
}

/* Jobs whose changes each wait for the next to give up a claim. */
typedef struct askers {
    const supervised_job *job;
    const struct askers *before;
} askers;

static const supervised_job *find_holder(const supervisor *self, const askers *asking);

/* Whether a change to it gives up what is asked for, and can itself be accepted. It can if it only
 * waits for those who wait for it, as when two jobs swap their groups. */
static bool is_giving_up(const supervisor *self, const supervised_job *holder, const askers *asking)
{
    const version *next = holder->reload.checked;
    if (!version_is_valid(next) || holder->reload.files.is_changed ||
        verdict_find_clash(&asking->job->reload.checked->verdict, &next->verdict)) {
        return false;
    }
    for (const askers *each = asking; each; each = each->before) {
        if (each->job == holder) {
            return true;
        }
    }
    return !find_holder(self, &(askers){holder, asking});
}

/* A job that keeps something which the last asker's change claims, or NULL. */
static const supervised_job *find_holder(const supervisor *self, const askers *asking)
{
    const verdict *wish = &asking->job->reload.checked->verdict;
    for (const supervised_job *other = self->jobs; other; other = other->next) {
        if (other != asking->job && other->wanted &&
            verdict_find_clash(wish, &other->wanted->verdict) &&
            !is_giving_up(self, other, asking)) {
            return other;
        }
    }
    return NULL;
}

/* False if there is none. */
static bool find_clash(supervisor *self, const supervised_job *job, log_entry *mistake)
{
    const supervised_job *holder = find_holder(self, &(askers){job});
    if (holder) {
        const verdict_claim *clash =
            verdict_find_clash(&job->reload.checked->verdict, &holder->wanted->verdict);
        *mistake = verdict_describe_clash(self->scratch, clash, holder->name);
    }
    return holder != NULL;
}

/* Of new jobs with one claim, the first by name gets it, on every machine alike. And a job that was
 * renamed must not meet its own claim. */
static bool must_give_way(const supervisor *self, const supervised_job *job)
{
    bool is_earlier = true;
    for (const supervised_job *other = self->jobs; other; other = other->next) {
        const reload_state *reload = &other->reload;
        is_earlier = is_earlier && other != job;
        bool is_new = !reload->is_judged && weir_now() - reload->listed_at < LONGEST_PRECEDENCE_MS;
        if ((is_earlier && is_new) || (reload->missing_since && !other->is_removed)) {
            return true;
        }
    }
    return false;
}

static void judge(supervisor *self, supervised_job *job)
{
    const version *checked = job->reload.checked;
    log_entry clash;
    if (!version_is_valid(checked)) {
        reject(self, job, checked->verdict.mistakes);
    } else if (checked->verdict.claim_count > 0 && must_give_way(self, job)) {
        return;
    } else if (find_clash(self, job, &clash)) {
        reject(self, job, (mistake_list){&clash, 1});
    } else {
        accept(job);
    }
    job->reload.is_judged = true;
}

/* One that was rejected only for another job's claim need not wait for its next check. */
static bool is_freed(supervisor *self, const supervised_job *job)
{
    log_entry clash;
    return job->health.rejected.event && version_is_valid(job->reload.checked) &&
           !find_clash(self, job, &clash);
}

void reload_step(supervisor *self, supervised_job *job)
{
    reload_state *reload = &job->reload;
    bool is_ending = self->is_stopping || job->is_removed;
    if (is_ending && reload->check.checker.id > 0) {
        child_kill(&reload->check.checker, "the job is stopping");
    }
    if (version_check_is_running(&reload->check)) {
        finish_check(self, job);
        is_ending = is_ending || process_has_stop_pending();
    }
    if (is_ending || version_check_is_running(&reload->check) || reload->missing_since ||
        self->folder_failure) {
        return;
    }
    if (reload->checked) {
        lookout_follow(&self->lookout, reload->checked, &reload->files);
        /* What a check has found counts only if it saw the files whole, and as they still are. */
        if (!reload->files.is_changed && (!reload->is_judged || is_freed(self, job)) &&
            !is_being_written(self, job)) {
            judge(self, job);
        }
    }
    if (is_check_due(self, job) && has_room_for_check(self)) {
        start_check(self, job);
    }
}
