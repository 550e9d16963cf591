#include "verify/tables.h"

#include "expr/types.h"
#include "sql/parser.h"

static const char *const column_types[] = {
    "STRING",
    "INT",
    "BOOLEAN",
    "TINYINT",
    "SMALLINT",
    "BIGINT",
    "FLOAT",
    "DOUBLE",
    "DECIMAL(9, 2)",
    "DECIMAL(38, 10)",
    "VARCHAR(5)",
    "BYTES",
    "DATE",
    "TIME(0)",
    "TIME(3)",
    "TIMESTAMP(3)",
    "TIMESTAMP(6)",
    "TIMESTAMP(9)",
    "TIMESTAMP_LTZ(3)",
    "ARRAY<INT>",
    "ARRAY<STRING>",
    "MAP<STRING, BIGINT>",
    "MAP<INT, STRING>",
    "MULTISET<STRING>",
    "ROW<id INT, name STRING>",
    "ARRAY<ROW<at DATE, tags MAP<STRING, ARRAY<DOUBLE>>>>",
};

typedef struct {
    trial *trial;
    const factory *factories[2];
    bool in_container;
} judges;

static use *start(const judges *self, size_t which, const weir_type *row_type)
{
    use *started = use_start(self->trial, self->factories[which], row_type);
    started->table.in_container = self->in_container;
    return started;
}

static bool all_take(const judges *self, const weir_type *row_type)
{
    for (size_t i = 0; i < WEIR_COUNT_OF(self->factories) && self->factories[i]; i++) {
        use *tried = start(self, i, row_type);
        if (!use_try_plan(tried)) {
            return false;
        }
        use_release(tried);
    }
    return true;
}

/* The use is kept, since the type is in its arena. */
static const weir_type *derive(const judges *self)
{
    const factory *asked = self->factories[0];
    if (!asked->declared.derive_type) {
        return NULL;
    }
    use *kept = start(self, 0, NULL);
    const weir_type *type = NULL;
    trial_doing(self->trial, "working out the columns of a table that lists none");
    weir_status status = asked->declared.derive_type(&kept->table, &type, use_error(kept));
    if (trial_expect(self->trial, status, 1 << WEIR_AGAIN | MAY_END | MAY_STOP, &kept->error) !=
        WEIR_OK) {
        use_drop(kept);
        return NULL;
    }
    type = type_adopt(self->trial->pool, type);
    if (!type || type->id != WEIR_TYPE_ROW) {
        trial_fail(self->trial, "It needs every field's name and type.",
                   "it gave no whole ROW type");
    }
    return type_with_nullability(self->trial->pool, type, false);
}

static const weir_type *row_of(weir_arena *pool, const weir_type *const *types, size_t count)
{
    const char **names = pool_alloc(pool, count, sizeof *names);
    for (size_t i = 0; i < count; i++) {
        names[i] = pool_printf(pool, "c%zu", i + 1);
    }
    return type_with_nullability(pool, type_row(pool, names, types, count), false);
}

/* If it takes no column at all, the list has one that it refuses, for the trial to fail on. */
static table_list try_each_type(const judges *self)
{
    weir_arena *pool = self->trial->pool;
    const weir_type **types = pool_alloc(pool, WEIR_COUNT_OF(column_types), sizeof *types);
    table_list taken = {0};
    for (size_t i = 0; i < WEIR_COUNT_OF(column_types); i++) {
        types[taken.count] = parse_type_text(pool, column_types[i], &(problem){0});
        const weir_type *single = row_of(pool, &types[taken.count], 1);
        if (all_take(self, single)) {
            APPEND(pool, taken.row_types, taken.count, single);
        }
    }
    if (taken.count == 0) {
        types[0] = type_plain(WEIR_TYPE_VARCHAR);
        APPEND(pool, taken.row_types, taken.count, row_of(pool, types, 1));
        return taken;
    }
    const weir_type *wide = row_of(pool, types, taken.count);
    if (taken.count > 1 && all_take(self, wide)) {
        APPEND(pool, taken.row_types, taken.count, wide);
    }
    return taken;
}

table_list tables_for(trial *trial, const factory *first, const factory *second, bool in_container)
{
    const judges self = {trial, {first, second}, in_container};
    const weir_type *only = trial->hints->columns ? trial->hints->columns : derive(&self);
    if (!only) {
        return try_each_type(&self);
    }
    table_list one = {0};
    APPEND(trial->pool, one.row_types, one.count, only);
    return one;
}

const weir_type *widest_table(trial *trial, const factory *first)
{
    table_list all = tables_for(trial, first, NULL, factory_needs_container(first));
    return all.row_types[all.count - 1];
}
