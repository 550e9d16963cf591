#include "verify/trial.h"

#include "base/secrets.h"
#include "base/text.h"
#include "registry/registry.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <weir/util/clock.h>

enum { CALL_DEADLINE_MS = 100, LONGEST_WAIT_MS = 20000 };

static const char *const status_names[] = {"WEIR_OK",    "WEIR_AGAIN",      "WEIR_END",
                                           "WEIR_RETRY", "WEIR_BAD_RECORD", "WEIR_FATAL"};

WEIR_PRINTF(4, 0)
static void decide(verdict *self, outcome outcome, const char *hint, const char *format,
                   va_list arguments)
{
    (void)vsnprintf(self->text, sizeof self->text, format, arguments);
    (void)snprintf(self->hint, sizeof self->hint, "%s", hint);
    /* Only this process has learnt which options the plugin calls secret. */
    secrets_mask(self->text, strlen(self->text));
    secrets_mask(self->hint, strlen(self->hint));
    self->outcome = outcome;
}

void verdict_set(verdict *self, outcome outcome, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(self, outcome, hint, format, arguments);
    va_end(arguments);
}

void trial_fail(trial *self, const char *rule, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(self->verdict, OUTCOME_FAILED, rule, format, arguments);
    va_end(arguments);
    _exit(EXIT_SUCCESS);
}

void trial_skip(trial *self, const char *hint, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    decide(self->verdict, OUTCOME_SKIPPED, hint, format, arguments);
    va_end(arguments);
    _exit(EXIT_SUCCESS);
}

void trial_doing(trial *self, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(self->verdict->doing, sizeof self->verdict->doing, format, arguments);
    va_end(arguments);
    (void)alarm(LONGEST_CALL_SECONDS);
}

static const char *hint_at_statuses(weir_arena *pool, const weir_error *error, unsigned allowed)
{
    weir_buffer hint = weir_buffer_make();
    weir_append_printf(&hint, "%s%s", error->hint, *error->hint ? " " : "");
    weir_append_text(
        &hint, allowed ? "Here it should answer WEIR_OK"
                       : "If the table is at fault, give another with --columns and --option");
    for (size_t status = WEIR_AGAIN; status <= WEIR_FATAL; status++) {
        if (allowed & 1U << status) {
            weir_append_printf(&hint, " or %s", status_names[status]);
        }
    }
    weir_append_byte(&hint, '.');
    return pool_take(pool, &hint);
}

weir_status trial_expect(trial *self, weir_status status, unsigned allowed, weir_error *error)
{
    error->message[sizeof error->message - 1] = error->hint[sizeof error->hint - 1] = '\0';
    if ((unsigned)status > WEIR_FATAL) {
        trial_fail(self, "A callback gives a weir_status.", "it answered %d", (int)status);
    }
    if (status != WEIR_OK && !(allowed & 1U << status)) {
        trial_fail(self, hint_at_statuses(self->pool, error, allowed), "it answered %s%s%s",
                   status_names[status], *error->message ? ": " : "", error->message);
    }
    if (status >= WEIR_RETRY && !*error->message) {
        trial_fail(self, "Say what is wrong, with WEIR_FAIL() or weir_error_set().",
                   "it answered %s with no message", status_names[status]);
    }
    return status;
}

weir_deadline trial_deadline(void)
{
    return weir_now() + CALL_DEADLINE_MS;
}

bool trial_repeats(trial *self, weir_status status, weir_deadline start, weir_error *error)
{
    if (status != WEIR_AGAIN && status != WEIR_RETRY) {
        return false;
    }
    trial_expect(self, status, MAY_WAIT, error);
    if (weir_now() - start > LONGEST_WAIT_MS && status == WEIR_RETRY) {
        self->verdict->is_last = true;
        trial_skip(self, "Start what its options point at.", "it has an outage: %s",
                   error->message);
    }
    if (weir_now() - start > LONGEST_WAIT_MS) {
        trial_fail(self, "If it waits for a server that is away, it should answer WEIR_RETRY.",
                   "it answered WEIR_AGAIN for %d s", LONGEST_WAIT_MS / 1000);
    }
    weir_sleep_until(status == WEIR_RETRY ? trial_deadline() : weir_now() + 1);
    weir_error_init(error);
    (void)alarm(LONGEST_CALL_SECONDS);
    return true;
}

const factory *trial_factory(trial *self, factory_kind kind)
{
    for (size_t i = 0; i < self->plugin->claim_count; i++) {
        registry_entry entry = {self->plugin->claims[i], self->plugin};
        if (entry.claim.kind != kind || !text_is(entry.claim.identifier, self->claim.identifier)) {
            continue;
        }
        trial_doing(self, "loading %s", self->plugin->library);
        problem failure = {0};
        const factory *opened =
            registry_open(&(registry){self->pool, self->files}, &entry, NOWHERE, &failure);
        if (!opened) {
            trial_fail(self, failure.hint, "%s", failure.message);
        }
        return opened;
    }
    return NULL;
}
