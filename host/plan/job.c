/* Reads a job's statements in order, then has the plugins plan. */
#include "plan/job.h"

#include "base/files.h"
#include "base/secrets.h"
#include "base/text.h"
#include "plan/guarantee.h"
#include "plan/planner.h"
#include "sql/parser.h"

#include <errno.h>
#include <stdlib.h>
#include <weir/util/utf8.h>

const char *job_name(weir_arena *pool, const char *path)
{
    const char *name = path_file_name(path);
    return pool_text(pool, name, strlen(name) - (text_ends(name, ".sql") ? strlen(".sql") : 0));
}

static void check_encoding(const source_file *file, problem *problem)
{
    size_t at = 0;
    uint32_t code_point = 1;
    for (size_t size = 1; at < file->size && size > 0; at += size) {
        size = weir_utf8_decode(file->text + at, file->size - at, &code_point);
        size = code_point == 0 ? 0 : size;
    }
    if (at < file->size) {
        problem_set(problem, (place){file, (uint32_t)at, 1}, "the job is not UTF-8 text");
        problem_hint(problem, "It may be UTF-16 or Latin-1. Save it as UTF-8.");
    }
}

static const source_file *source_of(planner *p, const char *name, const char *text, size_t size)
{
    size_t mark = text_starts(text, "\xef\xbb\xbf") ? 3 : 0;
    source_file *file = pool_alloc(p->pool, 1, sizeof *file);
    *file = (source_file){name, text + mark, size - mark};
    check_encoding(file, p->problem);
    return file;
}

static const source_file *read_source(planner *p, const char *path, size_t limit)
{
    const input *file = snapshot_read(p->files, INPUT_FILE, path, limit);
    if (file->failure == EFBIG) {
        problem_set(p->problem, NOWHERE, "job file %s is larger than %zu bytes", path, limit);
        problem_hint(p->problem, "Split the job, or raise the limit with --max-job-size.");
    } else if (file->failure) {
        problem_set(p->problem, NOWHERE, "cannot read job file %s: %s", path,
                    weir_errno_text(file->failure).text);
    }
    return source_of(p, path, file->contents.bytes, weir_size(file->contents));
}

/* The name of the process's own zone, which is UTC where it has none. */
static const char *default_zone(weir_arena *pool)
{
    const char *name = getenv("TZ");
    name = name ? name + (name[0] == ':' ? 1 : 0) : "localtime";
    return weir_zone_load(pool, name) ? name : "UTC";
}

static void update_settings(planner *p)
{
    job_settings *settings = &p->job->settings;
    option_set *given = &p->job->services->settings;
    settings_update(given, settings);
    const char *name =
        text_is(settings->time_zone, "default") ? default_zone(p->pool) : settings->time_zone;
    const weir_zone *zone =
        p->b->zone && text_is(name, p->b->zone_name) ? p->b->zone : weir_zone_load(p->pool, name);
    if (zone) {
        p->b->zone = zone;
        p->b->zone_name = name;
    } else {
        problem_set(p->problem, options_find(given, "table.local-time-zone")->value_place,
                    "unknown time zone \"%s\"", name);
        problem_hint(p->problem,
                     "Write an offset such as 'GMT+08:00', or a name such as "
                     "'Asia/Shanghai', for which the package tzdata must be installed.");
    }
    p->b->max_record_size = (size_t)settings->max_record_size;
    p->b->max_depth = (size_t)settings->max_data_depth;
    p->generation++;
    if (vitals_kept() && !p->problem->failed) {
        vitals_kept()->hang_timeout_ms = settings->hang_timeout_ms;
    }
}

static void change_setting(planner *p, const sql_statement *statement)
{
    option_set *given = &p->job->services->settings;
    option_entry *earlier = options_find(given, statement->setting.key.text);
    if (statement->kind == SQL_SET) {
        variables_add_option(&p->context.variables, given, statement->setting);
    } else if (earlier) {
        *earlier = given->entries[--given->count];
    }
    update_settings(p);
}

static void create_table_as(planner *p, sql_statement *statement)
{
    relation rows = plan_query(p, statement->query);
    catalog_create(p, statement);
    plan_insert(p, &(sql_insert){.table = statement->name}, rows, statement->name.place);
}

static void plan_output(planner *p, sql_statement *statement)
{
    bool is_display = statement->kind == SQL_QUERY;
    if (p->job->sink_count > 0 && (is_display || p->resume == WEIR_RESUME_NEVER)) {
        problem_set(p->problem, statement->place,
                    "a SELECT without INSERT must be a job's only query");
        problem_hint(p->problem,
                     "To see rows beside other output, insert them into a table that prints.");
    } else if (is_display) {
        p->resume = WEIR_RESUME_NEVER;
        plan_display(p, plan_query(p, statement->query), statement->place);
    } else if (statement->kind == SQL_CREATE) {
        create_table_as(p, statement);
    } else {
        catalog_resolve_insert(p, &statement->insert);
        plan_insert(p, &statement->insert, plan_query(p, statement->query),
                    statement->insert.table.place);
    }
}

static void plan_statement(planner *p, sql_statement *statement, bool is_catalog)
{
    if (statement->query && is_catalog) {
        problem_set(p->problem, statement->place, "a catalog file can only declare things");
        problem_hint(p->problem, "Move this statement to a job's file.");
    } else if (statement->kind == SQL_INSERT &&
               places_find(p->request->cut_short, statement->place)) {
        plan_sink_alone(p, &statement->insert);
    } else if (statement->query) {
        plan_output(p, statement);
    } else if (statement->kind == SQL_CREATE) {
        catalog_create(p, statement);
    } else if (statement->kind == SQL_DROP) {
        catalog_drop(p, statement);
    } else {
        p->text_digest = place_digest(p->text_digest, statement->whole);
        change_setting(p, statement);
    }
}

/* The parser keeps to itself what is about catalogs and databases, such as USE. */
static sql_statement *next_statement(planner *p, parser *reader)
{
    reader->max_depth = (size_t)p->job->settings.max_sql_depth;
    reader->dialect = (sql_dialect)p->job->settings.dialect;
    place passed = reader->current.place;
    sql_statement *statement = parse_statement(reader);
    place start = reader->statement_start;
    if (start.offset > passed.offset) {
        passed.size = start.offset - passed.offset;
        p->text_digest = place_digest(p->text_digest, passed);
    }
    APPEND(p->pool, p->statements, p->statement_count, start);
    return statement;
}

static void plan_file(planner *p, const source_file *file, bool is_catalog, sql_session *session)
{
    if (p->problem->failed) {
        return;
    }
    secrets_add_url_passwords(p->pool, file->text);
    parser reader = parser_start(p->pool, file, p->problem);
    reader.session = *session;
    reader.skipped = p->request->skipped;
    for (sql_statement *next; !p->problem->failed && (next = next_statement(p, &reader));) {
        plan_statement(p, next, is_catalog);
    }
    p->job->failed_statement = p->problem->failed ? reader.statement_start : NOWHERE;
    *session = reader.session;
    if (reader.dialect != DIALECT_DEFAULT) {
        change_setting(p, &(sql_statement){SQL_RESET, .setting.key.text = DIALECT_SETTING});
    }
}

static void plan_catalog(planner *p, const job_request *request, sql_session *session)
{
    const char *folder = path_join(p->pool, path_folder(p->pool, request->path), "catalog");
    const char **paths = snapshot_list(p->files, folder, ".sql");
    if (!paths && errno != ENOENT && errno != ENOTDIR) {
        problem_set(p->problem, NOWHERE, "cannot read %s: %s", folder, weir_errno_text(errno).text);
    }
    for (; paths && *paths; paths++) {
        plan_file(p, read_source(p, *paths, request->max_file_size), true, session);
    }
}

static uint32_t task_count(const job *self, const wiring *source)
{
    if (!source || source->connector->plan.single_task) {
        return 1;
    }
    int64_t own = source->config.parallelism;
    return (uint32_t)(own == WEIR_UNSET ? self->settings.parallelism : own);
}

/* Sources come first, since they decide what kinds of row the sinks get. */
static void plan_plugins(planner *p)
{
    job *self = p->job;
    const weir_usage **used = find_usage(p);
    unsigned *row_kinds = pool_alloc(p->pool, self->sink_count, sizeof *row_kinds);
    for (size_t i = 0; i < self->source_count; i++) {
        job_source *source = self->sources[i];
        if (source->wiring) {
            wiring_plan(source->wiring, (wiring_demand){used[i], .resume = p->resume});
        }
        source->task_count = task_count(self, source->wiring);
        for (size_t j = 0; j < source->own_sink_count; j++) {
            row_kinds[source->sinks[j]->id] |=
                source->wiring ? source->wiring->row_kinds : WEIR_INSERT;
        }
    }
    for (size_t i = 0; self->errors && i < self->errors->sink_count; i++) {
        row_kinds[self->errors->sinks[i]->id] |= WEIR_INSERT;
    }
    for (size_t i = 0; i < self->sink_count; i++) {
        wiring_plan(self->sinks[i]->wiring, (wiring_demand){NULL, row_kinds[i], p->resume,
                                                            watermark_zone(p, self->sinks[i])});
    }
    for (size_t i = 0; i < self->source_count && !p->problem->failed; i++) {
        check_upserts(p, self->sources[i]);
        plan_event_time(p, self->sources[i]);
        guarantee_plan(self, self->sources[i], p->problem);
    }
    if (self->errors && !p->problem->failed) {
        check_upserts(p, self->errors);
    }
}

static planner *start_planner(weir_arena *pool, const job_request *request, problem *problem)
{
    const char *folder = request->path ? path_folder(pool, request->path) : ".";
    snapshot *files = request->files ? request->files : snapshot_create(pool);
    registry *plugins = registry_scan(pool, files, request->plugin_path, folder, problem);
    folder = path_absolute(pool, folder);

    job *self = pool_alloc(pool, 1, sizeof *self);
    self->pool = pool;
    self->name = request->path ? job_name(pool, request->path) : "job";
    self->state_folder = request->state_folder;
    self->services = pool_alloc(pool, 1, sizeof *self->services);
    *self->services =
        (services){pool, problem, files, .settings = {pool, problem, "the job", .folder = folder}};
    service_point *for_functions = pool_alloc(pool, 1, sizeof *for_functions);
    service_point_init(for_functions, self->services, "a function", NULL);
    self->expressions = (expr_builder){pool, problem, plugins, .host = &for_functions->table};

    bool resumes = request->config_folder || request->state_folder || request->must_resume;
    planner *p = pool_alloc(pool, 1, sizeof *p);
    *p = (planner){self,
                   request,
                   pool,
                   problem,
                   files,
                   &self->expressions,
                   .resume = resumes ? WEIR_RESUME_ALWAYS : WEIR_RESUME_IF_ASKED};
    p->context = (wiring_context){
        pool,           problem,         plugins,
        self->services, &self->settings, {files, request->defines, request->define_count},
        self->name,     folder};
    update_settings(p);
    return p;
}

static place statement_at(const planner *p, place where)
{
    place found = NOWHERE;
    for (size_t i = 0; i < p->statement_count; i++) {
        place start = p->statements[i];
        found = start.file == where.file && start.offset <= where.offset ? start : found;
    }
    return found;
}

job *job_plan(weir_arena *pool, const job_request *request, problem *problem)
{
    planner *p = start_planner(pool, request, problem);
    sql_session session = {0};
    if (request->path) {
        plan_catalog(p, request, &session);
    }
    const source_file *file = request->path
                                  ? read_source(p, request->path, request->max_file_size)
                                  : source_of(p, "-e", request->text, strlen(request->text));
    plan_file(p, file, false, &session);
    p->files->digest.meaning += hash_stable(p->text_digest, file->text);
    if (p->job->sink_count == 0) {
        problem_set(problem, (place){file, 0, 0},
                    "the job has no INSERT or SELECT, so nothing to do");
        problem_hint(problem, "Declarations that jobs share go in a config directory's catalog/.");
    }
    errors_join_sources(p, (place){file, 0, 0});
    if (!problem->failed) {
        plan_plugins(p);
        settings_finish(&p->job->services->settings);
        p->job->failed_statement = statement_at(p, problem->where);
    }
    p->job->services->is_planned = true;
    return p->job;
}

void job_release(job *self)
{
    for (size_t i = 0; i < self->source_count; i++) {
        if (self->sources[i]->wiring) {
            wiring_release(self->sources[i]->wiring);
        }
    }
    for (size_t i = 0; i < self->sink_count; i++) {
        wiring_release(self->sinks[i]->wiring);
    }
    for (size_t i = 0; i < self->expressions.function_count; i++) {
        const bound_function *function = self->expressions.functions[i];
        factory_release(function->factory, function->call.state);
    }
}
