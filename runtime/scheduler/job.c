// Reads and checks an entry of `jobs`.
#include "scheduler/job.h"

#include "base/suggest.h"
#include "config/url.h"
#include "events/settings.h"

#include <stdarg.h>

enum { SHORTEST_DURATION = 1000, LONGEST_NAME = 200 };

PRINTF_LIKE(4, 5)
static void refuse(JobReader reader, const Node *map, const char *key, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *why = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    problems_add(reader.problems, node_get(map, key)->place, "%s%s: %s", reader.path, key, why);
}

static const char *text_at(const Node *map, const char *key) {
    return node_text(node_get(map, key));
}

// For a key that the entry is known to have.
static Value value_at(const Node *map, const char *key) {
    return node_get(map, key)->value;
}

static const char *project_folder(JobReader reader) {
    g_autofree char *folder = g_path_get_dirname(reader.config->path);
    return absolute_path(reader.arena, folder, ".");
}

int64_t job_read_duration(JobReader reader, const Node *map, const char *key, int64_t least) {
    Duration duration;
    Error checked_already;
    char text[DURATION_TEXT_SIZE];
    if (!text_at(map, key) || !duration_parse(text_at(map, key), &duration, &checked_already))
        return 0;
    if (duration_micros(duration) < least)
        refuse(reader, map, key, "must be %s or more", duration_format(least, text));
    return MIN(duration_micros(duration), NEVER);
}

const char *job_read_script(JobReader reader, const Node *map, const char *key) {
    const char *name = text_at(map, key), *scripts = reader.config->scripts;
    if (!name)
        return NULL;
    const char *folders[] = {scripts, project_folder(reader)};
    for (size_t i = 0; i < G_N_ELEMENTS(folders); i++) {
        g_autofree char *path = g_canonicalize_filename(name, folders[i]);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR))
            return arena_strdup(reader.arena, path);
    }
    Suggestion suggestion = {.wrong = name};
    g_autoptr(GDir) folder = g_dir_open(scripts, 0, NULL);
    for (const char *file; folder && (file = g_dir_read_name(folder));)
        suggest_offer(&suggestion, arena_strdup(reader.arena, file));
    refuse(reader, map, key, "there is no script \"%s\" in %s%s",
           node_shown(reader.arena, node_get(map, key)), scripts, suggest_hint(&suggestion));
    return NULL;
}

static void read_cron(JobReader reader, const Node *entry, Job *job) {
    Cron *cron = arena_new(reader.arena, Cron, 1);
    Error error;
    if (!cron_parse(text_at(entry, "cron"), cron, &error))
        refuse(reader, entry, "cron", "%s", error.message);
    job->cron = cron;
}

static void read_every(JobReader reader, const Node *entry, Job *job) {
    Duration *every = arena_new(reader.arena, Duration, 1);
    Error checked_already;
    job_read_duration(reader, entry, "every", SHORTEST_DURATION);
    duration_parse(text_at(entry, "every"), every, &checked_already);
    job->every = every;
}

static void read_at(JobReader reader, const Node *entry, Job *job) {
    const char *text = text_at(entry, "at");
    Value time;
    if (!datetime_parse(text, strlen(text), &time) || time.type == VALUE_DATE ||
        !datetime_is_finite(time.micros)) {
        refuse(reader, entry, "at", "must be a date with a time, such as 2027-01-01 06:00");
        return;
    }
    Instants instants =
        zone_to_instant(time.type == VALUE_TIME ? zone_utc() : job->zone, time.micros);
    if (instants.kind != LOCAL_TIME_UNIQUE)
        refuse(reader, entry, "at",
               "the clocks %s that time; write it with an offset, such as +01:00",
               instants.kind == LOCAL_TIME_SKIPPED ? "skip" : "repeat");
    job->at = instants.earlier;
}

// `name` is NULL for the default one.
static void check_database(JobReader reader, const Node *entry, const char *key, const char *name) {
    const Config *config = reader.config;
    Suggestion suggestion = {.wrong = name ? name : "main"};
    for (size_t i = 0; i < config->database_count; i++) {
        if (strcmp(config->databases[i].name, suggestion.wrong) == 0 ||
            (!name && config->database_count == 1))
            return;
        suggest_offer(&suggestion, config->databases[i].name);
    }
    const char *shown =
        node_shown(reader.arena, &(Node){.value = value_text(suggestion.wrong),
                                         .expanded = node_get(entry, key)->expanded});
    refuse(reader, entry, key, "there is no database \"%s\"%s", shown, suggest_hint(&suggestion));
}

static void read_on_change(JobReader reader, const Node *entry, Job *job) {
    const char *table = job->on_change = value_at(entry, "on_change").bytes,
               *colon = strchr(table, ':');
    if (!node_get(node_get(&reader.config->tree, "tables"), table))
        check_database(reader, entry, "on_change",
                       colon ? arena_copy(reader.arena, table, (size_t)(colon - table)) : NULL);
}

// The text under `key` must name an entry of the configuration's section for that `kind`, as "job"
// has `jobs`.
static void check_declared(JobReader reader, const Node *entry, const char *key, const char *kind) {
    const Node *declared = node_get(&reader.config->tree, arena_printf(reader.arena, "%ss", kind));
    Suggestion suggestion = {.wrong = text_at(entry, key)};
    if (node_get(declared, suggestion.wrong))
        return;
    for (size_t i = 0; i < node_count(declared, NODE_MAP); i++)
        suggest_offer(&suggestion, node_text(&declared->keys[i]));
    refuse(reader, entry, key, "there is no %s \"%s\"%s", kind,
           node_shown(reader.arena, node_get(entry, key)), suggest_hint(&suggestion));
}

static void read_after(JobReader reader, const Node *entry, Job *job) {
    check_declared(reader, entry, "after", "job");
    job->after = text_at(entry, "after");
}

static const char *escape_for_glob(Arena *arena, const char *text) {
    g_autoptr(GString) escaped = g_string_new(NULL);
    for (; *text; text++)
        g_string_append_printf(escaped, "%s%c", strchr("*?[\\", *text) ? "\\" : "", *text);
    return arena_strdup(arena, escaped->str);
}

static const char *read_outlet(JobReader reader, const Node *map, const char *key,
                               const char *inlet) {
    const char *folder = absolute_path(reader.arena, project_folder(reader), text_at(map, key));
    if (strcmp(folder, inlet) == 0)
        refuse(reader, map, key, "must not be the folder in which the files arrive");
    return folder;
}

static void read_on_file(JobReader reader, const Node *entry, Job *job) {
    const Node *map = node_get(entry, "on_file");
    const char *folder = project_folder(reader), *glob = text_at(map, "glob");
    reader.path = arena_printf(reader.arena, "%son_file.", reader.path);
    g_autofree char *pattern = g_canonicalize_filename(glob, escape_for_glob(reader.arena, folder));
    g_autofree char *inlet = g_path_get_dirname(absolute_path(reader.arena, folder, glob));
    job->on_file =
        (FileTrigger){.glob = arena_strdup(reader.arena, pattern),
                      .done = read_outlet(reader, map, "done", inlet),
                      .failed = read_outlet(reader, map, "failed", inlet),
                      .quiet = job_read_duration(reader, map, "quiet", SHORTEST_DURATION)};
}

// The leading values, and then the job's `args`.
static Parcel *arguments_of(const Node *entry, const Value *leading, size_t count) {
    const Node *args = node_get(entry, "args");
    size_t listed = node_count(args, NODE_LIST);
    Parcel *parcel = parcel_new();
    Node *items = arena_new(&parcel->arena, Node, count + listed);
    for (size_t i = 0; i < count + listed; i++)
        items[i] = node_copy(&parcel->arena,
                             i < count ? &(Node){.value = leading[i]} : &args->items[i - count]);
    parcel->values.items = items;
    parcel->values.count = count + listed;
    return parcel;
}

static void read_script(JobReader reader, const Node *entry, Job *job) {
    job->launch.script = job_read_script(reader, entry, "script");
    job->launch.arguments = arguments_of(entry, NULL, 0);
}

static void read_sql(JobReader reader, const Node *entry, Job *job) {
    const Config *config = reader.config;
    const char *database = text_at(entry, "database");
    check_database(reader, entry, database ? "database" : "sql", database);
    if (!database)
        database = config->database_count == 1 ? config->databases[0].name : "main";
    job->launch.module = "eslua.jobs.sql";
    job->launch.arguments =
        arguments_of(entry, (Value[]){value_text(database), value_at(entry, "sql")}, 2);
}

// Work that has an entry of its own in the configuration, and a module of its kind to run it.
static void read_declared(JobReader reader, const Node *entry, const char *kind, Job *job) {
    check_declared(reader, entry, kind, kind);
    job->launch.module = arena_printf(reader.arena, "eslua.jobs.%s", kind);
    job->launch.arguments = arguments_of(entry, (Value[]){value_at(entry, kind)}, 1);
}

static bool has_one(const Node *args, NodeKind kind) {
    return args->count == 1 && args->items[0].kind == kind;
}

static void read_pipeline(JobReader reader, const Node *entry, Job *job) {
    read_declared(reader, entry, "pipeline", job);
}

static void read_transfer(JobReader reader, const Node *entry, Job *job) {
    read_declared(reader, entry, "transfer", job);
    const Node *args = node_get(entry, "args");
    if (args && !has_one(args, NODE_MAP))
        refuse(reader, entry, "args", "a transfer takes one mapping, such as [{plant: 7}]");
}

static void read_procedure(JobReader reader, const Node *entry, Job *job) {
    read_declared(reader, entry, "procedure", job);
    const Node *args = node_get(entry, "args");
    if (args && !has_one(args, NODE_MAP) && !has_one(args, NODE_LIST))
        refuse(reader, entry, "args", "a procedure takes its params, such as [{MinAge: 18}]");
}

typedef struct JobKey {
    const char *name;
    void (*read)(JobReader reader, const Node *entry, Job *job);
} JobKey;

static const JobKey triggers[] = {
    {"cron", read_cron},           {"every", read_every}, {"at", read_at},
    {"on_change", read_on_change}, {"after", read_after}, {"on_file", read_on_file},
};

// Each fills in the job's launch.
static const JobKey kinds_of_work[] = {
    {"script", read_script},       {"sql", read_sql},
    {"pipeline", read_pipeline},   {"transfer", read_transfer},
    {"procedure", read_procedure},
};

static void read_triggers(JobReader reader, const Node *entry, Job *job) {
    g_autoptr(GString) words = g_string_new(NULL);
    for (const JobKey *key = triggers; key < triggers + G_N_ELEMENTS(triggers); key++) {
        const Node *node = node_get(entry, key->name);
        if (!node)
            continue;
        key->read(reader, entry, job);
        g_string_append_printf(words, "%s%s %s", words->len > 0 ? ", " : "", key->name,
                               node->kind == NODE_MAP ? text_at(node, "glob") : node_text(node));
    }
    job->triggers = arena_strdup(reader.arena, words->str);
}

static void read_work(JobReader reader, const Node *name, const Node *entry, Job *job) {
    g_autoptr(GString) choices = g_string_new(NULL);
    const JobKey *chosen = NULL;
    for (const JobKey *key = kinds_of_work; key < kinds_of_work + G_N_ELEMENTS(kinds_of_work);
         key++) {
        g_string_append_printf(choices, "%s%s", choices->len > 0 ? " or " : "", key->name);
        if (node_get(entry, key->name) && chosen)
            refuse(reader, entry, key->name, "a job does one thing, and this one has %s already",
                   chosen->name);
        else if (node_get(entry, key->name))
            chosen = key;
    }
    if (chosen)
        chosen->read(reader, entry, job);
    else
        problems_add(reader.problems, name->place, "jobs.%s: has nothing to do; give it %s",
                     job->name, choices->str);
    if (node_get(entry, "database") && !node_get(entry, "sql"))
        refuse(reader, entry, "database", "is only for a job with sql");
}

Job job_read(JobReader reader, const Node *key, const Node *entry) {
    const char *name = key->value.bytes, *zone = text_at(entry, "time_zone");
    reader.path = arena_printf(reader.arena, "jobs.%s.", name);
    if (!name[0] || strlen(name) > LONGEST_NAME)
        problems_add(reader.problems, key->place, "jobs: a job's name must have from 1 to %d bytes",
                     LONGEST_NAME);
    Error checked_already;
    Job job = {
        .name = name,
        .zone = zone ? zone_find(zone, &checked_already) : reader.config->zone,
        .at = NEVER,
        .skips_missed = strcmp(text_at(entry, "missed"), "skip") == 0,
        .launch = {.name = name, .limits = event_default_limits()},
        .timeout = job_read_duration(reader, entry, "timeout", SHORTEST_DURATION),
        .retries = node_get(entry, "retries")->value.integer,
        .retry_pause = job_read_duration(reader, entry, "retry_pause", SHORTEST_DURATION),
        .on_failure = job_read_script(reader, entry, "on_failure"),
    };
    read_triggers(reader, entry, &job);
    read_work(reader, key, entry, &job);
    return job;
}

bool job_needs_file(const Job *job) {
    return job->on_file.glob &&
           !(job->cron || job->every || job->at != NEVER || job->on_change || job->after);
}

Job job_for_housekeeping(JobReader reader) {
    static const Duration hourly = {.micros = 3600 * MICROS_PER_SECOND};
    const Node *settings = node_get(&reader.config->tree, HOUSEKEEPING_JOB);
    Job job = {.name = HOUSEKEEPING_JOB,
               .zone = reader.config->zone,
               .at = NEVER,
               .launch = {.name = HOUSEKEEPING_JOB,
                          .module = "eslua.jobs.housekeeping",
                          .limits = event_default_limits()}};
    reader.path = HOUSEKEEPING_JOB ".";
    if (node_get(settings, "cron") || node_get(settings, "every")) {
        read_triggers(reader, settings, &job);
    } else {
        job.every = &hourly;
        job.triggers = "every 1h";
    }
    // Rewriting a SQLite file is costly. It is put off only if another run comes within the day.
    if (job.every && duration_micros(*job.every) <= 6 * hourly.micros)
        job.launch.arguments = parcel_of((Value[]){value_text("12h")}, 1);
    return job;
}
