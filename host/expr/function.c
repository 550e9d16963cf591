/* Calls of plugins' functions: picks a signature, adds its casts, and lets the plugin bind. */
#include "expr/forms.h"

#include "expr/signature.h"

typedef struct {
    const char *identifier; /* first, as the key of a hash_set */
    sql_signature *items;
    size_t count;
} signature_list;

static const signature_list *signatures_of(expr_builder *b, const factory *called)
{
    const weir_factory *declared = &called->declared;
    signature_list *list = hash_set_find_name(&b->signatures, declared->identifier);
    if (list) {
        return list;
    }
    list = pool_alloc(b->pool, 1, sizeof *list);
    list->identifier = declared->identifier;
    problem fault = {0};
    list->count = parse_signatures(b->pool, declared->function->signatures, &list->items, &fault);
    if (fault.failed) {
        expr_error(b, "function %s has a faulty signature: %s", declared->identifier,
                   fault.message);
        problem_detail(b->problem, "It declares \"%s\".", declared->function->signatures);
        problem_hint(b->problem,
                     "A signature is like \"(line STRING, n INT) -> STRING\". This is a "
                     "fault in the plugin.");
    }
    hash_set_add_named(b->pool, &b->signatures, list);
    return list;
}

static void refuse_arguments(expr_builder *b, const signature_list *signatures, operands call)
{
    weir_buffer given = weir_buffer_make();
    for (size_t i = 0; i < call.count; i++) {
        weir_append_printf(&given, "%s%s", i > 0 ? ", " : "",
                           type_label(call.arguments[i]->type).text);
    }
    weir_buffer taken = weir_buffer_make();
    for (size_t i = 0; i < signatures->count; i++) {
        weir_append_printf(&taken, "%s%s", i > 0 ? " or " : "", signatures->items[i].text);
    }
    expr_error(b, "cannot call %s with (%s)", signatures->identifier, pool_take(b->pool, &given));
    problem_detail(b->problem, "It takes %s.", pool_take(b->pool, &taken));
    problem_hint(b->problem,
                 "CAST an argument that has another type. \"weir plugins %s\" says more.",
                 signatures->identifier);
}

/* The index of the first that fits as it is, else of the first that fits with casts; or -1. */
static ptrdiff_t choose(expr_builder *b, const signature_list *signatures, operands call,
                        signature_fit *fit)
{
    ptrdiff_t chosen = -1;
    for (size_t i = 0; i < signatures->count && !(chosen >= 0 && fit->is_exact); i++) {
        signature_fit tried;
        if (signature_fits(b->pool, &signatures->items[i], call.arguments, call.count, &tried) &&
            (chosen < 0 || tried.is_exact)) {
            chosen = (ptrdiff_t)i;
            *fit = tried;
        }
    }
    return chosen;
}

static const char **argument_functions(expr_builder *b, operands call)
{
    const char **identifiers = pool_alloc(b->pool, call.count, sizeof *identifiers);
    for (size_t i = 0; call.callees && i < call.count; i++) {
        const registry_entry *entry =
            call.callees[i] ? registry_lookup(b->registry, KIND_FUNCTION, call.callees[i]) : NULL;
        identifiers[i] = entry ? entry->claim.identifier : NULL;
    }
    return identifiers;
}

static bound_function *describe_call(expr_builder *b, const expr *draft, const char **callees)
{
    const weir_type **types = pool_alloc(b->pool, draft->argument_count, sizeof *types);
    const weir_value **constants = pool_alloc(b->pool, draft->argument_count, sizeof *constants);
    for (size_t i = 0; i < draft->argument_count; i++) {
        const expr *argument = draft->arguments[i];
        types[i] = argument->type;
        constants[i] = argument->kind == EXPR_CONSTANT ? &argument->constant : NULL;
    }
    bound_function *bound = pool_alloc(b->pool, 1, sizeof *bound);
    bound->factory = draft->factory;
    bound->call = (weir_call){.struct_size = sizeof bound->call,
                              .host = b->host,
                              .arena = b->pool,
                              .name = draft->name,
                              .argument_count = draft->argument_count,
                              .argument_types = types,
                              .constants = constants,
                              .argument_functions = callees,
                              .time_zone = b->zone_name,
                              .max_record_size = b->max_record_size,
                              .max_depth = b->max_depth,
                              .result_type = draft->type,
                              .state = &bound->call};
    return bound;
}

static bool bind(expr_builder *b, bound_function *bound)
{
    const weir_function *function = bound->factory->declared.function;
    const char *name = bound->call.name;
    weir_error error;
    weir_error_init(&error);
    vitals_enter(bound->factory->plugin);
    weir_status status = function->bind ? function->bind(&bound->call, &error) : WEIR_OK;
    vitals_leave();
    if (status != WEIR_OK) {
        bool is_named = strstr(error.message, name);
        expr_error(b, "%s%s%s", is_named ? "" : name, is_named ? "" : ": ", error.message);
        problem_hint(b->problem, "%s", error.hint);
        return false;
    }
    APPEND(b->pool, b->functions, b->function_count, bound);
    bound->call.result_type = type_adopt(b->pool, bound->call.result_type);
    if (!bound->call.result_type) {
        expr_error(b, "function %s declares no type for its %s", name,
                   function->table ? "rows" : "result");
        problem_hint(b->problem,
                     "Its plugin must declare one: end its signature with \"-> %s\", or "
                     "set result_type in its bind, with every field's name and type.",
                     function->table ? "ROW<name TYPE, ...>" : "TYPE");
    }
    return bound->call.result_type != NULL;
}

/* A table function's row may be declared as the one type that it holds. */
static const weir_type *result_type(expr_builder *b, const bound_function *bound)
{
    const weir_type *const *type = &bound->call.result_type;
    bool needs_row = bound->factory->declared.function->table && (*type)->id != WEIR_TYPE_ROW;
    return needs_row ? type_row(b->pool, NULL, type, 1) : *type;
}

/* NULL after a mistake. */
static const expr *call_function(expr_builder *b, const factory *called, operands call)
{
    const signature_list *signatures = signatures_of(b, called);
    signature_fit fit;
    ptrdiff_t chosen = choose(b, signatures, call, &fit);
    if (chosen < 0) {
        refuse_arguments(b, signatures, call);
        return NULL;
    }
    const char **callees = argument_functions(b, call);
    size_t callee_hash = 0;
    for (size_t i = 0; i < call.count; i++) {
        call.arguments[i] = expr_cast(b, call.arguments[i], fit.argument_types[i]);
        callee_hash = hash_combine(callee_hash + 1, callees[i] ? hash_text(callees[i]) : 0);
    }
    const weir_function *function = called->declared.function;
    expr draft = {EXPR_APPLY,
                  fit.result_type,
                  called->declared.identifier,
                  call.arguments,
                  call.count,
                  .index = callee_hash,
                  .apply = function->scalar,
                  .factory = called,
                  .takes_nulls = function->takes_nulls,
                  .is_volatile = function->is_volatile};
    const expr *known = expr_find(b, draft);
    if (known || b->problem->failed) {
        return known;
    }
    bound_function *bound = describe_call(b, &draft, callees);
    bound->call.signature = (size_t)chosen;
    if (!bind(b, bound)) {
        return NULL;
    }
    draft.function = bound;
    draft.type = result_type(b, bound);
    return expr_finish(b, draft);
}

static const factory *find_function(expr_builder *b, const char *name, bool wants_table)
{
    const factory *found = registry_require(b->registry, KIND_FUNCTION, name, b->place, b->problem);
    if (!found && strchr(name, '.')) {
        problem_hint(b->problem,
                     "weir cannot run a Java class. CREATE FUNCTION takes the identifier "
                     "of a function plugin.");
    }
    if (!found || (found->declared.function->table != NULL) == wants_table) {
        return found;
    }
    name = found->declared.identifier;
    expr_error(b, "%s is a %s function", name, wants_table ? "scalar" : "table");
    if (wants_table) {
        problem_hint(b->problem,
                     "Call it in SELECT or WHERE. For the rows of an array, write UNNEST(%s(...)).",
                     name);
    } else {
        problem_hint(b->problem, "Join its rows: FROM t, LATERAL TABLE(%s(...)).", name);
    }
    return NULL;
}

const expr *expr_function_call(expr_builder *b, operands call)
{
    const factory *called = find_function(b, call.name, false);
    const expr *made = called ? call_function(b, called, call) : NULL;
    return made ? made : expr_null(b, type_plain(WEIR_TYPE_NULL));
}

const expr *expr_table_call(expr_builder *b, operands call)
{
    const factory *called = find_function(b, call.name, true);
    const expr *made = called ? call_function(b, called, call) : NULL;
    return made ? made : expr_null(b, type_row(b->pool, NULL, NULL, 0));
}
