// What `eslua jobs` and the console need, as functions of eslua.core.
#include "base/wall_clock.h"
#include "bindings/errors.h"
#include "bindings/families.h"
#include "bindings/fields.h"
#include "bindings/host.h"
#include "bindings/owners.h"
#include "bindings/release.h"
#include "bindings/time_arguments.h"
#include "bindings/values.h"
#include "scheduler/by_hand.h"
#include "scheduler/due.h"
#include "scheduler/rehearsal.h"
#include "scheduler/scripts.h"
#include "scheduler/wishes.h"

static const OwnerType agenda_type;

// A plan, and the memory for the latest question about it.
typedef struct Agenda {
    Plan *plan;
    GHashTable *records;
    GPtrArray *paths;
    Arena arena;
} Agenda;

static void forget_question(Agenda *agenda) {
    g_clear_pointer(&agenda->records, g_hash_table_unref);
    g_clear_pointer(&agenda->paths, g_ptr_array_unref);
    arena_free(&agenda->arena);
}

static void close_agenda(void *owner) {
    Agenda *agenda = owner;
    forget_question(agenda);
    g_clear_pointer(&agenda->plan, plan_unref);
}

static Agenda *check_agenda(lua_State *L) {
    Agenda *agenda = check_owner(L, 1, &agenda_type);
    forget_question(agenda);
    return agenda;
}

static const Job *check_job(lua_State *L, const Agenda *agenda) {
    Error error;
    const Job *job = plan_job(agenda->plan, luaL_checkstring(L, 2), &error);
    if (!job)
        raise_error(L, &error);
    return job;
}

static int64_t check_instant(lua_State *L, int index) {
    Value time;
    luaL_argexpected(L, to_value(L, index, &time) && time.type == VALUE_TIME, index, "a time");
    if (!datetime_is_finite(time.micros))
        raise_as(L, ERR_BAD_VALUE, "the time must be finite");
    return time.micros;
}

static void push_time(lua_State *L, int64_t time) {
    push_value(L, time == NEVER ? value_null() : value_time(time));
}

static void set_time(lua_State *L, const char *field, int64_t time) {
    push_time(L, time);
    lua_setfield(L, -2, field);
}

// agenda:jobs(): a list of {name, triggers, on_change, needs_file}.
static int agenda_jobs(lua_State *L) {
    const Plan *plan = check_agenda(L)->plan;
    lua_newtable(L);
    for (const Job *job = plan->jobs; job < plan->jobs + plan->job_count; job++) {
        lua_newtable(L);
        set_text(L, "name", job->name);
        set_text(L, "triggers", job->triggers);
        set_text(L, "on_change", job->on_change);
        set_flag(L, "needs_file", job_needs_file(job));
        append(L);
    }
    return 1;
}

// agenda:scripts(): the paths of those that the configuration names.
static int agenda_scripts(lua_State *L) {
    Agenda *agenda = check_agenda(L);
    agenda->paths = scripts_named(agenda->plan);
    push_texts(L, (NameList){(const char **)agenda->paths->pdata, agenda->paths->len});
    return 1;
}

// agenda:after(job, time): its next time by the clock, or nil.
static int agenda_after(lua_State *L) {
    push_time(L, due_after(check_job(L, check_agenda(L)), check_instant(L, 3)));
    return 1;
}

// False if `state` is not there yet, and so has nothing to tell.
static bool open_logbook(lua_State *L, Logbook *logbook, Error *error) {
    *logbook = (Logbook){store_of(host_of(L)->config), {host_of(L)->task, DEADLINE_NEVER}, error};
    if (store_exists(logbook->store) && !pulse_bury_dead(logbook->store, logbook->wait, error))
        raise_error(L, error);
    return store_exists(logbook->store);
}

// agenda:standings(): a list of {outcome, started, last_success, next}, in the order of the jobs.
static int agenda_standings(lua_State *L) {
    Agenda *agenda = check_agenda(L);
    Logbook logbook;
    Error error;
    agenda->records = g_hash_table_new(g_str_hash, g_str_equal);
    if (open_logbook(L, &logbook, &error) &&
        !logbook_read(logbook, &agenda->arena, agenda->records))
        raise_error(L, &error);
    int64_t now = wall_clock_now();
    lua_newtable(L);
    for (size_t i = 0; i < agenda->plan->job_count; i++) {
        const Job *job = &agenda->plan->jobs[i];
        const JobRecord *record = logbook_find(agenda->records, job->name);
        lua_newtable(L);
        set_text(L, "outcome", record->orphaned ? OUTCOME_CRASHED : record->run.outcome);
        set_time(L, "started", record->run.started);
        set_time(L, "last_success", record->last_success);
        set_time(L, "next", MAX(due_time(job, record, (Moment){now, -NEVER}), now));
        append(L);
    }
    return 1;
}

static void push_run(lua_State *L, const Run *run) {
    lua_newtable(L);
    set_text(L, "job", run->job);
    set_integer(L, "run", run->number);
    set_text(L, "trigger", run->cause);
    set_time(L, "scheduled", run->scheduled);
    set_integer(L, "attempt", run->attempt);
    set_text(L, "file", run->file);
    set_text(L, "node", run->node);
    set_time(L, "started", run->started);
    set_time(L, "ended", run->ended);
    set_text(L, "outcome", run->outcome);
    set_text(L, "error", run->error);
}

// agenda:history(job or nil, most): the latest runs, the newest first.
static int agenda_history(lua_State *L) {
    Agenda *agenda = check_agenda(L);
    const char *job = luaL_optstring(L, 2, NULL);
    lua_Integer most = luaL_checkinteger(L, 3);
    Logbook logbook;
    Error error;
    Run *runs = NULL;
    size_t count = 0;
    if (open_logbook(L, &logbook, &error) &&
        !logbook_history(logbook, job, most, &agenda->arena, &runs, &count))
        raise_error(L, &error);
    lua_newtable(L);
    for (size_t i = 0; i < count; i++) {
        push_run(L, &runs[i]);
        append(L);
    }
    return 1;
}

// agenda:run(job, scheduled, file): whether it succeeded. Raises if it could not start.
static int agenda_run(lua_State *L) {
    const Host *host = host_of(L);
    const Agenda *agenda = check_agenda(L);
    const Job *job = check_job(L, agenda);
    bool succeeded;
    Error error;
    if (!run_by_hand(agenda->plan, job, check_instant(L, 3), luaL_optstring(L, 4, NULL),
                     instance_realm(host->instance), host->task, &succeeded, &error))
        raise_error(L, &error);
    lua_pushboolean(L, succeeded);
    return 1;
}

// agenda:wish(job, last_run, seconds): see wish_make.
static int agenda_wish(lua_State *L) {
    const Job *job = check_job(L, check_agenda(L));
    int64_t last = luaL_checkinteger(L, 3), seconds = luaL_checkinteger(L, 4);
    Error error;
    if (!wish_make(job, last, seconds * MICROS_PER_SECOND, &error))
        raise_error(L, &error);
    return 0;
}

static const luaL_Reg agenda_methods[] = {
    {"jobs", agenda_jobs},       {"scripts", agenda_scripts},
    {"after", agenda_after},     {"standings", agenda_standings},
    {"history", agenda_history}, {"run", agenda_run},
    {"wish", agenda_wish},       {0}};
static const OwnerType agenda_type = {"agenda", sizeof(Agenda), close_agenda, agenda_methods};

// core.agenda(): the configuration's jobs; or nil and the problems, one on each line.
static int core_agenda(lua_State *L) {
    Agenda *agenda = push_owner(L, &agenda_type);
    rehearsal_follow();
    char *problems;
    agenda->plan = plan_new(instance_snapshot(host_of(L)->instance), &problems);
    if (agenda->plan)
        return 1;
    lua_pushnil(L);
    return 1 + push_and_free(L, problems);
}

void open_jobs(lua_State *L) {
    host_add_core(L, (const luaL_Reg[]){{"agenda", core_agenda}, {0}});
}
