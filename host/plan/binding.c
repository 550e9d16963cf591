/* Asks a table's plugins for their plans, and places their errors in the SQL. */
#include "plan/wiring.h"

#include "base/text.h"
#include "expr/types.h"

static const weir_usage everything = {sizeof everything, NULL};

static place place_of(const wiring *self, const binding *culprit, const weir_error *error)
{
    const option_entry *entry =
        error->option[0] ? options_find_declared(&self->options, culprit->prefix,
                                                 culprit->factory->declared.options, error->option)
                         : NULL;
    const char *prefix =
        culprit == self->key && self->config.key_prefix ? self->config.key_prefix : "";
    for (size_t i = 0; i < self->table->column_count && error->field[0]; i++) {
        sql_name name = self->table->columns[i].name;
        const char *seen = text_starts(name.text, prefix) ? name.text + strlen(prefix) : name.text;
        if (text_starts(error->field, seen) && strchr(".[", error->field[strlen(seen)])) {
            return name.place;
        }
    }
    return entry ? entry->value_place : self->table->name.place;
}

void wiring_blame(const wiring *self, const binding *culprit, const weir_error *error,
                  problem *problem)
{
    weir_buffer subject = weir_buffer_make();
    weir_append_text(&subject, self->options.owner);
    if (error->field[0]) {
        weir_append_printf(&subject, ", column \"%s\"", error->field);
    } else if (error->option[0] && !strstr(error->message, error->option)) {
        weir_append_printf(&subject, ", option \"%s%s\"", culprit->prefix, error->option);
    }
    /* Tasks call this too, and must not use the pool. */
    bool is_running = self->context->services->is_planned;
    problem_set(problem, is_running ? NOWHERE : place_of(self, culprit, error), "%s: %s",
                weir_buffer_text(&subject), error->message);
    problem_hint(problem, "%s", error->hint);
    weir_buffer_free(&subject);
}

static weir_status ask_for_type(binding *asked, const weir_type **type, weir_error *error)
{
    weir_error_init(error);
    vitals_enter(asked->factory->plugin);
    weir_status status = asked->factory->declared.derive_type(&asked->table, type, error);
    vitals_leave();
    return status;
}

const weir_type *wiring_derive_type(wiring *self)
{
    binding *asked = self->value ? self->value : self->connector;
    problem *problem = self->context->problem;
    if (problem->failed || !asked->factory->declared.derive_type) {
        return NULL;
    }
    weir_error error;
    const weir_type *type = NULL;
    weir_status status = ask_for_type(asked, &type, &error);
    if (status == WEIR_AGAIN && wiring_read_head(self, &asked->table.head)) {
        status = ask_for_type(asked, &type, &error);
    }
    if (status >= WEIR_RETRY) {
        wiring_blame(self, asked, &error, problem);
    }
    type = status == WEIR_OK ? type_adopt(self->context->pool, type) : NULL;
    return type && type->id == WEIR_TYPE_ROW ? type : NULL;
}

/* Tells a plugin the columns of these slots, without `prefix` in their names. */
static void describe(const wiring *self, binding *told, index_list slots, const char *prefix)
{
    weir_arena *pool = self->context->pool;
    const char **names = pool_alloc(pool, slots.count, sizeof *names);
    const weir_type **types = pool_alloc(pool, slots.count, sizeof *types);
    const weir_usage **fields = pool_alloc(pool, slots.count, sizeof *fields);
    for (size_t i = 0; i < slots.count; i++) {
        const sql_column *column = self->slots[slots.items[i]].column;
        names[i] = column->name.text + strlen(prefix);
        types[i] = column->type;
        fields[i] = weir_field_usage(self->used, slots.items[i]);
    }
    weir_usage *used = pool_alloc(pool, 1, sizeof *used);
    *used = (weir_usage){sizeof *used, self->used->fields ? fields : NULL};
    told->table.row_type =
        type_with_nullability(pool, type_row(pool, names, types, slots.count), false);
    told->table.used = used;
}

static index_list physical_slots(const wiring *self, size_t below)
{
    index_list slots = {0};
    for (size_t i = 0; i < self->table->column_count; i++) {
        if (self->table->columns[i].kind == SQL_PHYSICAL && self->column_slots[i] < below) {
            APPEND(self->context->pool, slots.items, slots.count, self->column_slots[i]);
        }
    }
    return slots;
}

static void plan(wiring *self, binding *asked, unsigned row_kinds)
{
    if (self->context->problem->failed) {
        return;
    }
    asked->table.row_kinds = row_kinds;
    asked->table.max_record_size = (size_t)self->context->settings->max_record_size;
    asked->table.max_depth = (size_t)self->context->settings->max_data_depth;
    weir_error error;
    weir_error_init(&error);
    asked->is_planned =
        factory_plan(asked->factory, &asked->table, &asked->plan, &error) == WEIR_OK;
    if (!asked->is_planned) {
        wiring_blame(self, asked, &error, self->context->problem);
    }
}

static void plan_format(wiring *self, binding *format, index_list slots, unsigned row_kinds)
{
    bool is_key = format == self->key;
    describe(self, format, slots, is_key && self->config.key_prefix ? self->config.key_prefix : "");
    format->table.is_key = is_key;
    format->table.channel = self->connector->plan.channel;
    plan(self, format, row_kinds);
}

static void check_promises(const wiring *self)
{
    const factory *connector = self->connector->factory;
    if (!factory_keeps_promises(connector, &self->connector->plan)) {
        problem_set(self->context->problem, self->table->name.place,
                    "connector \"%s\" lacks the checkpoint callbacks that its plan calls for",
                    connector->declared.identifier);
        problem_hint(self->context->problem, "This is a fault in the plugin. Tell its authors.");
    }
}

static void check_row_kinds(const wiring *self, const binding *taker, unsigned coming)
{
    if (self->is_sink && (coming & ~self->row_kinds)) {
        problem_set(self->context->problem, self->table->name.place,
                    "%s cannot take updates and deletes: \"%s\" only appends", self->options.owner,
                    taker->factory->declared.identifier);
        problem_hint(self->context->problem, "Write to a connector or format that takes changes.");
    }
    if (self->table->primary_key.count > 0 && self->kind == DEALS_IN_MESSAGES &&
        self->row_kinds == WEIR_INSERT) {
        problem_set(self->context->problem, self->table->primary_key.items[0].place,
                    "%s cannot have a PRIMARY KEY: format \"%s\" has no updates or deletes",
                    self->options.owner, taker->factory->declared.identifier);
        problem_hint(self->context->problem,
                     "For a message's key, use 'key.format' and 'key.fields' instead.");
    }
}

void wiring_plan(wiring *self, wiring_demand demand)
{
    if (self->context->problem->failed) {
        return;
    }
    self->used = demand.used ? demand.used : &everything;
    binding *connector = self->connector;
    describe(self, connector, physical_slots(self, self->slot_count), "");
    connector->table.resume = demand.resume;
    connector->table.watermark_zone = demand.watermark_zone;
    connector->table.checkpoint_interval_ms = self->context->settings->checkpoint_interval_ms;
    plan(self, connector, demand.row_kinds);
    if (self->value) {
        plan_format(self, self->value, physical_slots(self, self->value_count),
                    self->upserts ? WEIR_INSERT : demand.row_kinds);
        self->framing.is_text = self->framing.is_text && !self->value->plan.keeps_bytes;
    }
    if (self->key) {
        plan_format(self, self->key, self->key_slots, WEIR_INSERT);
    }
    if (self->context->problem->failed) {
        return;
    }
    const binding *decider = self->value ? self->value : connector;
    self->row_kinds = decider->plan.row_kinds;
    if (self->upserts) {
        self->row_kinds = self->is_sink ? WEIR_ALL_ROW_KINDS : WEIR_UPDATE_AFTER | WEIR_DELETE;
    }
    check_promises(self);
    check_row_kinds(self, decider, demand.row_kinds);
}

void wiring_release(wiring *self)
{
    binding *all[] = {self->key, self->value, self->connector};
    for (size_t i = 0; i < WEIR_COUNT_OF(all); i++) {
        if (all[i] && all[i]->is_planned) {
            factory_release(all[i]->factory, all[i]->plan.state);
        }
    }
}
