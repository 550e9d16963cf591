/*
 * A source of upserts says only "this key now has this row" and "this key is gone". Flink keeps the
 * last row of each key, to know what was there before. Without that, whatever decides where a row
 * goes must depend on its key alone, or an update or delete would miss the row that it replaces.
 */
#include "plan/planner.h"

typedef struct {
    planner *p;
    const job_source *source;
    bool *is_clear; /* for each expression: it is known to depend on the key alone */
} survey;

static bool is_key(const wiring *wired, size_t slot_index)
{
    for (size_t i = 0; i < wired->key_slots.count; i++) {
        if (wired->key_slots.items[i] == slot_index) {
            return true;
        }
    }
    return false;
}

/* A column outside the key that `node` depends on, or NULL. */
static const expr *find_value_column(survey *self, const expr *node)
{
    if (node->kind == EXPR_COLUMN && node->frame == self->source->scan->frame) {
        return is_key(self->source->wiring, node->index) ? NULL : node;
    }
    for (size_t i = 0; i < node->argument_count && !self->is_clear[node->id]; i++) {
        const expr *found = find_value_column(self, node->arguments[i]);
        if (found) {
            return found;
        }
    }
    self->is_clear[node->id] = true;
    return NULL;
}

static void require_key(survey *self, const expr *node, place where, const char *what)
{
    const expr *column = find_value_column(self, node);
    if (column) {
        problem *problem = self->p->problem;
        problem_set(problem, where,
                    "%s cannot depend on column \"%s\" of table \"%s\": weir keeps no state", what,
                    column->name, self->source->name);
        problem_detail(problem,
                       "The table gives upserts, and a delete has only its key. The row that an "
                       "update or delete replaces is not known, so it could be left behind.");
        problem_hint(problem,
                     "Use only its PRIMARY KEY here, or read the topic as plain messages.");
    }
}

/* A sink of rows has no key slots: its slots are its physical columns, in their order. */
static void check_sink_key(survey *self, const step *output, const wiring *sink)
{
    const weir_table *told = &sink->connector->table;
    const size_t *slots = sink->upserts ? sink->key_slots.items : told->primary_key;
    size_t count = sink->upserts ? sink->key_slots.count : told->primary_key_count;
    for (size_t i = 0; i < count; i++) {
        require_key(self, output->values[slots[i]], sink->table->primary_key.items[i].place,
                    "a sink's key");
    }
}

static void check_step(survey *self, const step *at)
{
    if (at->argument) {
        place where = at->argument->kind == EXPR_COLUMN ? self->source->wiring->table->name.place
                                                        : at->argument->place;
        require_key(self, at->argument, where,
                    at->kind == STEP_FILTER ? "a filter" : "a lateral join");
    }
    if (at->sink && at->sink->wiring->connector->factory->declared.sink->upserts) {
        check_sink_key(self, at, at->sink->wiring);
    }
    for (size_t i = 0; i < at->child_count; i++) {
        check_step(self, at->children[i]);
    }
}

/* A key is a plain row. So is an upsert's value: the message itself says what became of it. */
static void require_plain_rows(planner *p, const wiring *wired, const binding *format,
                               const char *role)
{
    if (format && format->is_planned && format->plan.row_kinds != WEIR_INSERT) {
        problem_set(p->problem, wired->table->name.place,
                    "%s cannot have format \"%s\" for its %s: that holds changes, not rows",
                    wired->options.owner, format->factory->declared.identifier, role);
        problem_hint(p->problem, "Use a format of plain rows. A format of changes belongs in the "
                                 "value of a connector that gives plain messages.");
    }
}

static void check_formats(planner *p, const wiring *wired)
{
    require_plain_rows(p, wired, wired->key, "keys");
    require_plain_rows(p, wired, wired->upserts ? wired->value : NULL, "values");
}

static void check_sink_formats(planner *p, const step *at)
{
    if (at->sink) {
        check_formats(p, at->sink->wiring);
    }
    for (size_t i = 0; i < at->child_count; i++) {
        check_sink_formats(p, at->children[i]);
    }
}

void check_upserts(planner *p, const job_source *source)
{
    if (source->wiring) {
        check_formats(p, source->wiring);
    }
    check_sink_formats(p, source->scan);
    if (source->wiring && source->wiring->upserts) {
        check_step(&(survey){p, source, pool_alloc(p->pool, p->b->expr_count, sizeof(bool))},
                   source->scan);
    }
}
