#include "scheduler/logbook.h"

#include <inttypes.h>

#define RUN_COLUMNS                                                                                \
    "job, run, cause, scheduled, attempt, file, node, started, ended, outcome, error"
#define IS_ORPHANED "(outcome = 'running' and node_id not in (select id from eslua_nodes))"

static Value time_or_null(int64_t time) {
    return time == NEVER ? value_null() : value_integer(time);
}

// These read a row from left to right.
static const char *take_text(const Value **next) {
    Value value = *(*next)++;
    return value.type == VALUE_TEXT ? value.bytes : NULL;
}

static int64_t take_integer(const Value **next, int64_t if_null) {
    Value value = *(*next)++;
    return value.type == VALUE_INTEGER ? value.integer : if_null;
}

static Run take_run(const Value **next, Arena *arena) {
    Run run;
    run.job = take_text(next);
    run.number = take_integer(next, 0);
    run.cause = take_text(next);
    run.scheduled = take_integer(next, NEVER);
    run.attempt = take_integer(next, 0);
    run.file = take_text(next);
    run.node = take_text(next);
    run.started = take_integer(next, NEVER);
    run.ended = take_integer(next, NEVER);
    run.outcome = take_text(next);
    run.error = take_text(next);
    if (run.file && run.file[0] != '/') {
        g_autofree char *path = g_filename_from_uri(run.file, NULL, NULL);
        run.file = arena_strdup(arena, path);
    }
    return run;
}

static bool write_row(Logbook logbook, Statement statement, bool *found) {
    int64_t affected = 0;
    bool ok = store_run(logbook.store, logbook.wait, statement, &affected, logbook.error);
    if (found)
        *found = affected > 0;
    return ok;
}

bool logbook_add(Logbook logbook, const Job *job) {
    return write_row(logbook,
                     STATEMENT("insert into eslua_jobs (job) values (?) on conflict do nothing",
                               value_text(job->name)),
                     NULL);
}

bool logbook_register(Logbook logbook, const Job *job, int64_t since) {
    const Cron *cron = job->cron ? job->cron : &(Cron){0};
    // Only what bears on the times that are due, so that other edits lose no missed run.
    g_autofree char *triggers = g_strdup_printf(
        "%" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %" PRIx64 " %s %d %s %s", cron->minutes,
        cron->hours, cron->days, cron->months, cron->weekdays,
        zone_name(job->zone) ? zone_name(job->zone) : "offset", zone_offset(job->zone, 0),
        job->skips_missed ? "skip" : "once", job->after ? job->after : "");
    return logbook_add(logbook, job) &&
           write_row(
               logbook,
               STATEMENT(
                   "update eslua_jobs set triggers = ?,"
                   " served_until = case when served_until > ? then served_until else ? end,"
                   " served_after = coalesce((select success_run from eslua_jobs where job = ?), 0)"
                   " where job = ? and (triggers is null or triggers <> ?)",
                   value_text(triggers), value_integer(since), value_integer(since),
                   value_text_or_null(job->after), value_text(job->name), value_text(triggers)),
               NULL);
}

static void take_record(const Value *next, Arena *arena, JobRecord *record) {
    record->run = take_run(&next, arena);
    record->node_id = take_text(&next);
    record->orphaned = take_integer(&next, 0);
    record->retry = take_integer(&next, 0);
    record->idle_since = take_integer(&next, NEVER);
    record->last_success = take_integer(&next, NEVER);
    record->success_run = take_integer(&next, 0);
    record->success_scheduled = take_integer(&next, NEVER);
    record->changes = take_integer(&next, 0);
    record->served.until = take_integer(&next, NEVER);
    record->served.at = take_integer(&next, NEVER);
    record->served.after = take_integer(&next, 0);
    record->served.changes = take_integer(&next, 0);
}

bool logbook_read(Logbook logbook, Arena *arena, GHashTable *records) {
    Statement statement = {
        .sql = "select " RUN_COLUMNS ", node_id, case when " IS_ORPHANED " then 1 else 0 end,"
               " retry, idle_since, last_success, success_run, success_scheduled, changes,"
               " served_until, served_at, served_after, served_changes from eslua_jobs"};
    Rowset rows;
    if (!store_query(logbook.store, logbook.wait, statement, arena, &rows, logbook.error))
        return false;
    for (size_t i = 0; i < rows.count; i++) {
        JobRecord *record = arena_new(arena, JobRecord, 1);
        take_record(rowset_row(&rows, i), arena, record);
        g_hash_table_insert(records, (char *)record->run.job, record);
    }
    return true;
}

const JobRecord *logbook_find(GHashTable *records, const char *job) {
    static const JobRecord blank = {.run = {.scheduled = NEVER, .started = NEVER, .ended = NEVER},
                                    .idle_since = NEVER,
                                    .last_success = NEVER,
                                    .success_scheduled = NEVER,
                                    .served = {.until = NEVER, .at = NEVER}};
    const JobRecord *record = job ? g_hash_table_lookup(records, job) : NULL;
    return record ? record : &blank;
}

bool logbook_count_changes(Logbook logbook, const Job *job, int count) {
    return write_row(
        logbook,
        STATEMENT("update eslua_jobs set changes = coalesce(changes + ?, 0) where job = ?",
                  value_integer(count), value_text(job->name)),
        NULL);
}

bool logbook_rewind(Logbook logbook, const JobRecord *record) {
    return write_row(logbook,
                     STATEMENT("update eslua_jobs set served_until = ?, idle_since = ?, "
                               "last_success = ? where job = ? and run = ?",
                               time_or_null(record->served.until), time_or_null(record->idle_since),
                               time_or_null(record->last_success), value_text(record->run.job),
                               value_integer(record->run.number)),
                     NULL);
}

// Comes before the row is overwritten, so that a crash in between loses nothing.
static bool archive(Logbook logbook, const Run *run, int64_t history) {
    Value job = value_text(run->job);
    if (run->number == 0)
        return true;
    if (!write_row(logbook,
                   STATEMENT("insert into eslua_runs (" RUN_COLUMNS ") select " RUN_COLUMNS
                             " from eslua_jobs where job = ? and run = ? and outcome <> 'running' "
                             "on conflict do nothing",
                             job, value_integer(run->number)),
                   NULL))
        return false;
    return run->number < history ||
           write_row(logbook,
                     STATEMENT("delete from eslua_runs where job = ? and run <= ?", job,
                               value_integer(run->number + 1 - history)),
                     NULL);
}

bool logbook_begin_run(Logbook logbook, const JobRecord *last, const JobRecord *next,
                       int64_t history, bool *won) {
    const Run *run = &next->run;
    g_autofree char *uri = run->file && !g_utf8_validate(run->file, -1, NULL)
                               ? g_filename_to_uri(run->file, NULL, NULL)
                               : NULL;
    return archive(logbook, &last->run, history) &&
           write_row(
               logbook,
               STATEMENT(
                   "update eslua_jobs set run = ?, cause = ?, scheduled = ?, attempt = ?, file = ?,"
                   " node = ?, node_id = ?, started = ?, ended = null, outcome = 'running', error "
                   "= null, retry = 0,"
                   " served_until = ?, served_at = ?, served_after = ?, served_changes = ?"
                   " where job = ? and run = ? and retry = ? and coalesce(outcome, '') <> 'running'"
                   " and exists (select 1 from eslua_nodes where id = ?)",
                   value_integer(run->number), value_text(run->cause),
                   value_integer(run->scheduled), value_integer(run->attempt),
                   value_text_or_null(uri ? uri : run->file), value_text(run->node),
                   value_text(next->node_id), value_integer(run->started),
                   time_or_null(next->served.until), time_or_null(next->served.at),
                   value_integer(next->served.after), value_integer(next->served.changes),
                   value_text(run->job), value_integer(last->run.number),
                   value_integer(last->retry), value_text(next->node_id)),
               won);
}

bool logbook_end_run(Logbook logbook, const JobRecord *record, bool *won) {
    const Run *run = &record->run;
    // A node that was taken for dead may still put right that its run had succeeded. Otherwise the
    // first word stands, but for repeating it after an answer was lost.
    bool succeeded = strcmp(run->outcome, OUTCOME_SUCCESS) == 0;
    const char *replaces = succeeded          ? OUTCOME_CRASHED
                           : record->orphaned ? OUTCOME_RUNNING
                                              : run->outcome;
    g_autofree char *message = run->error ? g_utf8_make_valid(run->error, -1) : NULL;
    return write_row(
        logbook,
        STATEMENT(
            "update eslua_jobs set ended = ?, idle_since = ?, outcome = ?, error = ?, retry = ?,"
            " last_success = ?, success_run = ?, success_scheduled = ?"
            " where job = ? and run = ? and outcome in ('running', ?)",
            value_integer(run->ended), value_integer(run->ended), value_text(run->outcome),
            value_text_or_null(message), value_integer(record->retry),
            time_or_null(record->last_success), value_integer(record->success_run),
            time_or_null(record->success_scheduled), value_text(run->job),
            value_integer(run->number), value_text(replaces)),
        won);
}

bool logbook_history(Logbook logbook, const char *job, int64_t most, Arena *arena, Run **runs,
                     size_t *count) {
    // No job has an empty name.
    Value name = value_text(job ? job : "");
    Statement statement = STATEMENT(
        "select * from (select " RUN_COLUMNS ", case when " IS_ORPHANED
        " then 1 else 0 end from eslua_jobs where run > 0"
        " union all select " RUN_COLUMNS ", 0 from eslua_runs r"
        " where not exists (select 1 from eslua_jobs j where j.job = r.job and j.run = r.run)) runs"
        " where ? in (job, '') order by case when job = ? then run else started end desc, job, run "
        "desc limit ?",
        name, name, value_integer(most));
    Rowset rows;
    if (!store_query(logbook.store, logbook.wait, statement, arena, &rows, logbook.error))
        return false;
    *count = rows.count;
    *runs = arena_new(arena, Run, rows.count);
    for (size_t i = 0; i < rows.count; i++) {
        const Value *next = rowset_row(&rows, i);
        (*runs)[i] = take_run(&next, arena);
        if (take_integer(&next, 0))
            (*runs)[i].outcome = OUTCOME_CRASHED;
    }
    return true;
}
