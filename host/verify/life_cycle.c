/* Takes a factory through each order of calls that a job can make, and watches for leaks. */
#include "base/text.h"
#include "verify/checks.h"
#include "verify/tables.h"

#include <dirent.h>
#include <malloc.h>
#include <stdlib.h>

/* The first rounds fill caches. Only what grows in each of the others is a leak, so a library's
 * own threads cause no false alarm. */
enum { WARM_ROUNDS = 4, WATCHED_ROUNDS = 8 };

static size_t count_entries(const char *path)
{
    DIR *folder = opendir(path);
    size_t count = 0;
    for (; folder && readdir(folder); count++) {
    }
    if (folder) {
        (void)closedir(folder);
    }
    return count;
}

static size_t count_descriptors(void)
{
    return count_entries("/proc/self/fd");
}

static size_t count_threads(void)
{
    return count_entries("/proc/self/task");
}

/* glibc counts the few freed blocks of each small size that it keeps for a thread as in use. Once
 * that cache is full, it is the same in every count. */
static void fill_block_cache(void)
{
    enum { SMALLEST = 24, STEP = 16, LARGEST = 1032, PLENTY = 32 };
    void *volatile blocks[PLENTY];
    for (size_t size = SMALLEST; size <= LARGEST; size += STEP) {
        for (size_t i = 0; i < PLENTY; i++) {
            blocks[i] = malloc(size);
        }
        for (size_t i = 0; i < PLENTY; i++) {
            free(blocks[i]);
        }
    }
}

static size_t count_allocated_bytes(void)
{
    fill_block_cache();
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

static const struct {
    const char *unit;
    size_t (*measure)(void);
} resources[] = {
    {"descriptor", count_descriptors},
    {"thread", count_threads},
    {"byte", count_allocated_bytes},
};

static use *make_plan(trial *self, const factory *tried, const weir_type *row_type)
{
    if (tried->kind == KIND_FUNCTION) {
        return bind_any_call(self, tried);
    }
    use *started = use_start(self, tried, row_type);
    started->table.in_container = factory_needs_container(tried);
    return use_plan(started);
}

/* A job that fails in one task closes the others while they run, and may then start over. */
static void run_two_tasks(use *planned)
{
    uint32_t count = planned->plan.single_task ? 1 : 2;
    instance *first = use_open_at(planned, 0, count, weir_null());
    instance *second = count > 1 ? use_open_at(planned, 1, count, weir_null()) : NULL;
    use_close(planned, first);
    if (second) {
        use_close(planned, second);
    }
    use_release(planned);
}

/* A connector's work is left to its own checks, as it may be slow and leaves data behind. */
static void run_one_task(use *planned)
{
    static void (*const exercises[KIND_COUNT])(use *) = {[KIND_DECODING_FORMAT] = exercise_decoder,
                                                         [KIND_ENCODING_FORMAT] = exercise_encoder,
                                                         [KIND_FUNCTION] = exercise_function};
    if (exercises[planned->factory->kind]) {
        exercises[planned->factory->kind](planned);
    } else {
        use_close(planned, use_open(planned));
    }
    use_release(planned);
}

/* The copy has a pool of its own, so that the kit itself keeps nothing. */
static void run_round(trial copy, const factory *tried, const weir_type *row_type)
{
    copy.pool = pool_create();
    run_one_task(make_plan(&copy, tried, row_type));
    weir_arena_destroy(copy.pool);
}

static void watch_for_leaks(trial *self, const factory *tried, const weir_type *row_type)
{
    size_t used[WEIR_COUNT_OF(resources)][WARM_ROUNDS + WATCHED_ROUNDS];
    for (size_t round = 0; round < WEIR_COUNT_OF(used[0]); round++) {
        run_round(*self, tried, row_type);
        for (size_t i = 0; i < WEIR_COUNT_OF(resources); i++) {
            used[i][round] = resources[i].measure();
        }
    }
    for (size_t i = 0; i < WEIR_COUNT_OF(resources); i++) {
        size_t least = SIZE_MAX;
        for (size_t round = WARM_ROUNDS; round < WEIR_COUNT_OF(used[0]); round++) {
            size_t growth =
                used[i][round] > used[i][round - 1] ? used[i][round] - used[i][round - 1] : 0;
            least = growth < least ? growth : least;
        }
        if (least > 0) {
            trial_doing(self, "going from plan to release, over and over");
            trial_fail(
                self,
                "\"close\" must free what a task has made, and \"release\" what the plan has.",
                "it leaked %zu %s%s each time", least, resources[i].unit, plural(least));
        }
    }
}

const char *check_life_cycle(trial *self)
{
    const factory *tried = trial_factory(self, self->claim.kind);
    const weir_type *row_type = tried->kind == KIND_FUNCTION ? NULL : widest_table(self, tried);
    use *only_checked = make_plan(self, tried, row_type);
    use *beside_it = make_plan(self, tried, row_type);
    if (tried->kind == KIND_SOURCE) {
        stock_source(only_checked);
    }
    use_release(only_checked);
    run_one_task(beside_it);
    run_two_tasks(make_plan(self, tried, row_type));
    watch_for_leaks(self, tried, row_type);
    return "with no task, one and two; nothing leaks";
}
