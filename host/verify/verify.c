#include "verify/verify.h"

#include "base/files.h"
#include "base/text.h"
#include "verify/checks.h"
#include "verify/isolation.h"

#include <stdio.h>

enum { EVERY_KIND = (1 << KIND_COUNT) - 1 };

static const struct {
    const char *name;
    check *run;
    unsigned kinds;
} checks[] = {
    {"declarations", check_declarations, EVERY_KIND},
    {"life cycle", check_life_cycle, EVERY_KIND},
    {"round trips", check_round_trips, 1 << KIND_ENCODING_FORMAT},
    {"damaged input", check_damaged_input, 1 << KIND_DECODING_FORMAT},
    {"reading", check_reading, 1 << KIND_SOURCE},
    {"resuming", check_resuming, 1 << KIND_SOURCE},
    {"writing", check_writing, 1 << KIND_SINK},
    {"publishing", check_publishing, 1 << KIND_SINK},
    {"transactions", check_transactions, 1 << KIND_SINK},
    {"calls", check_calls, 1 << KIND_FUNCTION},
};

typedef struct {
    size_t counts[OUTCOME_MOOT + 1];
} tally;

static void print_detail(weir_arena *pool, const char *label, const char *text)
{
    if (*text) {
        printf("        %s %s\n", label, text_shown(pool, text));
    }
}

static verdict run_and_print(trial planned, const char *name, check *run, tally *all)
{
    static const char *const labels[] = {
        [OUTCOME_PASSED] = "ok", [OUTCOME_SKIPPED] = "skip", [OUTCOME_FAILED] = "FAIL"};
    verdict found = trial_run(planned, run);
    all->counts[found.outcome]++;
    if (found.outcome != OUTCOME_MOOT) {
        printf("  %-4s  %s: %s\n", labels[found.outcome], name,
               text_shown(planned.pool, found.text));
        print_detail(planned.pool, "while", found.outcome == OUTCOME_FAILED ? found.doing : "");
        print_detail(planned.pool, "hint:", found.hint);
    }
    return found;
}

static void verify_factory(trial planned, tally *all)
{
    printf("%s %s\n", factory_kind_name(planned.claim.kind),
           text_shown(planned.pool, planned.claim.identifier));
    for (size_t i = 0; i < WEIR_COUNT_OF(checks); i++) {
        if ((checks[i].kinds & 1U << planned.claim.kind) &&
            run_and_print(planned, checks[i].name, checks[i].run, all).is_last) {
            return;
        }
    }
}

/* NULL after an error. */
static const manifest *read_manifest(weir_arena *pool, const char *path, problem *failure)
{
    if (path_is_folder(path) || text_ends(path, ".so")) {
        problem_set(failure, NOWHERE, "%s is no manifest", path);
        problem_hint(failure, "Name the plugin's .json file.");
        return NULL;
    }
    const manifest *plugin = manifest_read(pool, snapshot_create(pool), path);
    if (plugin->fault) {
        problem_set(failure, NOWHERE, "%s", plugin->fault);
        problem_hint(failure, "%s", plugin->mend);
        return NULL;
    }
    return plugin;
}

/* One for each claim, or NULL after reporting an error. */
static trial *plan_trials(weir_arena *pool, const verify_request *request)
{
    problem failure = {0};
    const manifest *plugin = read_manifest(pool, request->manifest_path, &failure);
    trial *trials = plugin ? pool_alloc(pool, plugin->claim_count, sizeof *trials) : NULL;
    for (size_t i = 0; plugin && i < plugin->claim_count; i++) {
        manifest_claim claim = plugin->claims[i];
        trials[i] = (trial){pool,
                            request,
                            plugin,
                            claim,
                            hints_read(pool, plugin, claim.identifier, request, &failure),
                            request->seed};
    }
    if (failure.failed) {
        problem_report(&failure);
    }
    return failure.failed ? NULL : trials;
}

bool verify_plugin(weir_arena *pool, const verify_request *request)
{
    const trial *trials = plan_trials(pool, request);
    if (!trials) {
        return false;
    }
    const manifest *plugin = trials[0].plugin;
    printf("plugin %s %s\n", text_shown(pool, plugin->name), text_shown(pool, plugin->version));
    tally all = {0};
    bool is_sound =
        run_and_print(trials[0], "manifest", check_manifest, &all).outcome == OUTCOME_PASSED;
    for (size_t i = 0; is_sound && i < plugin->claim_count; i++) {
        verify_factory(trials[i], &all);
    }
    printf("%zu passed, %zu skipped, %zu failed\n", all.counts[OUTCOME_PASSED],
           all.counts[OUTCOME_SKIPPED], all.counts[OUTCOME_FAILED]);
    return all.counts[OUTCOME_FAILED] == 0;
}
