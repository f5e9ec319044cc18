// A request from its submission to its answer.
#include "requests/internal.h"

#include "base/json.h"
#include "requests/declaration.h"

// Of requests that are made by those that answer others.
enum { DEEPEST = 8 };

Request *request_ref(Request *request) {
    if (request)
        holders_add(&request->holders);
    return request;
}

void request_unref(Request *request) {
    if (!request || !holders_drop(&request->holders))
        return;
    request_unref(request->within);
    fence_unref(request->fence);
    snapshot_unref(request->work.snapshot);
    pthread_mutex_destroy(&request->lock);
    arena_free(&request->arena);
    g_free(request);
}

Work *request_work(Request *request) {
    return &request->work;
}

Request *work_request(Work *work) {
    return (Request *)work;
}

const Answer *request_answer(const Request *request) {
    return &request->answer;
}

Request *request_new(const Submission *submission) {
    Request *request = g_new0(Request, 1);
    request->work =
        (Work){.snapshot = snapshot_ref(submission->snapshot), .arena = &request->arena};
    request->holders = 1;
    request->answered = submission->answered;
    request->argument = submission->argument;
    request->began = clock_now();
    pthread_mutex_init(&request->lock, NULL);
    const Asker *asker = submission->asker;
    request->is_logged = !asker;
    if (asker) {
        request->within = request_ref(asker->within);
        request->fence = fence_ref(asker->fence);
        request->depth = asker->within ? asker->within->depth + 1 : asker->is_awaited;
    }
    return request;
}

// `name` starts its messages.
static bool accept_tree(Work *work, const Node *root, const char *name, Node *tree, Error *error) {
    if (!json_can_hold(tree, error)) {
        error_reword(error, error->code, "%s: %s", name, error->message);
        return false;
    }
    Schema schema = config_schema(snapshot_config(work->snapshot), root);
    return schema_accept(work->arena, &schema, name, tree, error);
}

bool work_accept_params(Work *work, const Node *given, Error *error) {
    const Node empty = {.kind = NODE_MAP, .count = 0};
    bool is_absent = !given || node_is(given, VALUE_ABSENT) || node_is(given, VALUE_NULL);
    if (!is_absent && given->kind == NODE_SCALAR)
        return fail(error, ERR_BAD_ARGUMENT,
                    "params: must be a mapping of names to values, or a list");
    work->params = is_absent ? empty : node_copy(work->arena, given);
    const Node *request = work->procedure->request;
    Schema schema = config_schema(snapshot_config(work->snapshot), request);
    if (work->params.untyped && !schema_names_type(&schema, request, "array"))
        work->params = empty;
    if (accept_tree(work, request, "params", &work->params, error))
        return true;
    error->code = error->code == ERR_LIMIT ? ERR_LIMIT : ERR_BAD_ARGUMENT;
    return false;
}

bool work_refuse_params(Work *work, const char *why, Error *error) {
    work_request(work)->has_unfit_params = true;
    return fail(error, ERR_BAD_ARGUMENT, "params: %s", why);
}

bool work_deliver(Work *work, Node result, Error *error) {
    if (!accept_tree(work, work->procedure->response, "result", &result, error))
        return false;
    work_request(work)->answer.result = result;
    return true;
}

bool work_deliver_copy(Work *work, const Node *result, Error *error) {
    Request *request = work_request(work);
    pthread_mutex_lock(&request->lock);
    bool ok = request->progress == PROGRESS_OPEN
                  ? work_deliver(work, node_copy(work->arena, result), error)
                  : fail(error, ERR_CANCELLED, "cancelled");
    pthread_mutex_unlock(&request->lock);
    return ok;
}

void work_report(Work *work, bool ok, const Error *error) {
    Request *request = work_request(work);
    pthread_mutex_lock(&request->lock);
    if (request->progress == PROGRESS_OPEN) {
        request->progress = PROGRESS_REPORTED;
        Verdict failure = request->has_unfit_params ? VERDICT_INVALID : VERDICT_FAILED;
        request->answer.verdict = ok ? VERDICT_OK : failure;
        if (!ok)
            request->answer.error = *error;
    }
    pthread_mutex_unlock(&request->lock);
}

void request_conclude(Request *request, Verdict verdict) {
    request_close_messages(request);
    Answer *answer = &request->answer;
    const ProcedureConfig *procedure = request->work.procedure;
    answer->verdict = verdict;
    if (verdict != VERDICT_OK)
        answer->result = (Node){.value = value_null()};
    if (verdict == VERDICT_FAILED && request->is_logged && answer->error.code != ERR_CANCELLED)
        log_write(LOG_ERROR, "procedure %s failed: %s: %s", procedure->name,
                  error_code_name(answer->error.code), error_hushed(&answer->error).message);
    if (procedure)
        requests_count(request);
    if (request->answered)
        request->answered(answer, request->argument);
}

void request_run_in(Request *request, Session *session, const Asker *asker) {
    Work *work = &request->work;
    Audience audience = session->audience;
    work->task = session->task;
    work->session = session;
    session->audience = request_audience(request);
    Error error;
    bool ok = asker && work->procedure->backend == BACKEND_LUA
                  ? asker->run_here(work, asker->state, &error)
                  : backend_of(work->procedure)->run(work, &error);
    session->audience = audience;
    work_report(work, ok, &error);
}

static void locate_procedure(void *procedure, char position[static POSITION_SIZE]) {
    size_t size = g_strlcpy(position, "procedure ", POSITION_SIZE);
    g_strlcpy(position + size, ((const ProcedureConfig *)procedure)->name, POSITION_SIZE - size);
}

void request_run(Request *request, Session *session) {
    session->read_only = request->work.procedure->kind == PROCEDURE_QUERY;
    session->fence = request->fence;
    session->locate = locate_procedure;
    session->script = (void *)request->work.procedure;
    request_run_in(request, session, NULL);
    session->fence = NULL;
}

Verdict request_admit(Request *request, const Submission *submission) {
    Error *error = &request->answer.error;
    const ProcedureConfig *procedure = request->work.procedure =
        procedure_find(snapshot_config(submission->snapshot), submission->name, error);
    if (!procedure)
        return VERDICT_UNKNOWN;
    const char *kind = procedure_kind_name(procedure->kind);
    if (submission->kind && strcmp(submission->kind, kind) != 0) {
        error_set(error, ERR_BAD_ARGUMENT, "kind: must be %s, as the procedure is declared", kind);
        return VERDICT_INVALID;
    }
    if (procedure->kind == PROCEDURE_UPDATE && submission->asker &&
        submission->asker->session->read_only)
        error_set(error, ERR_ACCESS, "a query cannot request an update");
    else if (request->depth > DEEPEST)
        error_set(error, ERR_LIMIT, "requests are nested more than %d deep", DEEPEST);
    else
        return VERDICT_OK;
    return VERDICT_FAILED;
}

// A full queue is found first, so that under overload a refusal costs next to nothing.
Verdict request_enqueue(Request *request, const Node *params) {
    Error *error = &request->answer.error;
    if (!queue_has_room(request, error))
        return VERDICT_BUSY;
    if (!work_accept_params(&request->work, params, error))
        return VERDICT_INVALID;
    return queue_add(request, error) ? VERDICT_OK : VERDICT_BUSY;
}

Request *request_submit(const Submission *submission) {
    Request *request = request_new(submission);
    Verdict verdict = request_admit(request, submission);
    if (verdict == VERDICT_OK)
        verdict = request_enqueue(request, submission->params);
    if (verdict != VERDICT_OK)
        request_conclude(request, verdict);
    return request;
}
