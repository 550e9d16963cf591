#include "verify/use.h"

#include "base/files.h"

static const weir_usage everything = {sizeof everything, NULL};

weir_error *use_error(use *self)
{
    weir_error_init(&self->error);
    return &self->error;
}

static const void *fill_config(use *self)
{
    trial *trial = self->trial;
    const weir_factory *declared = &self->factory->declared;
    option_set options = {.pool = self->arena,
                          .problem = &self->problem,
                          .owner = "its table",
                          .folder = trial->folder};
    for (const char **pair = trial->hints->options; *pair; pair += 2) {
        APPEND(self->arena, options.entries, options.count, (option_entry){pair[0], pair[1]});
    }
    void *config = pool_alloc(self->arena, 1, declared->config_size);
    options_apply(&options, "", declared->options, config);
    trial->verdict->is_last = self->problem.failed || options.missing_key;
    if (self->problem.failed) {
        trial_doing(trial, "%s", "");
        trial_fail(trial, self->problem.hint, "%s", self->problem.message);
    }
    if (options.missing_key) {
        trial_skip(trial, "Give it with --option KEY=VALUE, or under \"verify\" in the manifest.",
                   "it needs the option \"%s\"", options.missing_key);
    }
    return config;
}

static bool needs_key(const factory *connector)
{
    const weir_factory *declared = &connector->declared;
    return connector->kind == KIND_SOURCE ? declared->source->upserts
                                          : connector->kind == KIND_SINK && declared->sink->upserts;
}

use *use_start(trial *trial, const factory *factory, const weir_type *row_type)
{
    static const size_t first_column = 0;
    if (factory->kind == KIND_SINK && !may_write(trial->request)) {
        trial->verdict->is_last = true;
        trial_skip(trial, "If that is a scratch place, add --write.",
                   "it would write random rows to where --option points");
    }
    use *self = pool_alloc(trial->pool, 1, sizeof *self);
    *self = (use){trial, factory, pool_create()};
    self->shared = (services){self->arena, &self->problem, trial->files};
    service_point_init(&self->services, &self->shared, factory->declared.identifier, NULL);
    bool is_writing = factory->kind == KIND_SINK || factory->kind == KIND_ENCODING_FORMAT;
    self->table = (weir_table){.struct_size = sizeof self->table,
                               .host = &self->services.table,
                               .arena = self->arena,
                               .job_name = "verify",
                               .job_folder = trial->folder,
                               .name = "sample",
                               .config = fill_config(self),
                               .row_type = row_type,
                               .used = &everything,
                               .row_kinds = is_writing ? WEIR_INSERT : 0,
                               .max_record_size = KIT_RECORD_SIZE,
                               .max_depth = KIT_DATA_DEPTH,
                               .head = weir_null(),
                               .primary_key = &first_column,
                               .primary_key_count = needs_key(factory) ? 1 : 0,
                               .has_key_format = needs_key(factory),
                               .resume = WEIR_RESUME_NEVER,
                               .checkpoint_interval_ms = WEIR_UNSET};
    return self;
}

void use_adopt(use *self, void *state)
{
    self->plan.state = state;
    self->planned_size = weir_arena_used(self->arena);
    self->shared.is_planned = true;
}

bool use_try_plan(use *self)
{
    trial_doing(self->trial, "planning for %s", weir_type_name(self->table.row_type).text);
    weir_status status = factory_plan(self->factory, &self->table, &self->plan, use_error(self));
    if (trial_expect(self->trial, status, MAY_STOP, &self->error) != WEIR_OK) {
        use_drop(self);
        return false;
    }
    if (self->plan.row_kinds == 0 || self->plan.row_kinds > WEIR_ALL_ROW_KINDS) {
        trial_fail(self->trial, "It is a sum of weir_row_kind.", "its plan's row_kinds is %u",
                   self->plan.row_kinds);
    }
    if (!factory_keeps_promises(self->factory, &self->plan)) {
        trial_fail(self->trial, "<weir/checkpoint.h> says what each kind of plan needs.",
                   "it lacks the checkpoint callbacks that its plan calls for");
    }
    use_adopt(self, self->plan.state);
    return true;
}

use *use_plan(use *self)
{
    if (!use_try_plan(self)) {
        self->trial->verdict->is_last = true;
        trial_fail(self->trial,
                   pool_printf(self->trial->pool,
                               "%s%sName a table that it takes, with --columns and --option, or "
                               "under \"verify\" in the manifest.",
                               self->error.hint, *self->error.hint ? " " : ""),
                   "it refused: %s", self->error.message);
    }
    return self;
}

void use_release(use *self)
{
    if (weir_arena_used(self->arena) != self->planned_size) {
        trial_doing(self->trial, "%s", "");
        trial_fail(self->trial,
                   "All tasks share that arena. Take the one that a call is given, or your own.",
                   "it allocated from the plan's arena after planning");
    }
    trial_doing(self->trial, "releasing its plan");
    factory_release(self->factory, self->plan.state);
    use_drop(self);
}

void use_drop(use *self)
{
    weir_arena_destroy(self->arena);
    self->arena = NULL;
}

instance *use_open_at(use *self, uint32_t index, uint32_t count, weir_value position)
{
    bool is_joined = self->plan.delivery == WEIR_DELIVERY_TRANSACTION;
    bool has_store = self->factory->kind == KIND_SOURCE
                         ? self->factory->declared.source->save != NULL
                         : is_joined;
    instance *opened = pool_alloc(self->trial->pool, 1, sizeof *opened);
    opened->task = (weir_task){.struct_size = sizeof opened->task,
                               .host = &self->services.table,
                               .index = index,
                               .count = count,
                               .shared = &opened->shared,
                               .position = position,
                               .store = has_store ? path_file_name(self->trial->folder) : NULL,
                               .checkpoint_interval_ms = 1000};
    trial_doing(self->trial, "opening task %u of %u%s%s", index + 1, count,
                weir_is_null(position) ? "" : " at position ",
                weir_is_null(position) ? "" : weir_quote(position.bytes, weir_size(position)).text);
    weir_status status = factory_open(self->factory, self->plan.state, &opened->task,
                                      &opened->state, use_error(self));
    unsigned allowed = weir_is_null(position) ? 0 : MAY_STOP;
    return trial_expect(self->trial, status, allowed, &self->error) == WEIR_OK ? opened : NULL;
}

instance *use_open(use *self)
{
    return use_open_at(self, 0, 1, weir_null());
}

void use_close(use *self, instance *opened)
{
    trial_doing(self->trial, "closing task %u", opened->task.index + 1);
    factory_close(self->factory, opened->state);
}
