// Turns what the server sends into batches of values.
#include "drivers/postgres/postgres.h"

#include <stdlib.h>

// In microseconds.
enum {
    BATCH_PATIENCE = 10 * 1000,
    DISCARD_PATIENCE = 20 * 1000, // a cancel request costs a new connection, so draining is tried
};

typedef struct Batch {
    size_t rows, bytes;
    Deadline due; // after this it goes as it is, rather than wait for another row
} Batch;

static bool is_full(Batch batch) {
    return batch.rows >= BATCH_ROWS || batch.bytes >= BATCH_BYTES;
}

static Value *add_row(Reading *reading, Batch *batch) {
    size_t width = reading->shape.width, used = batch->rows++ * width;
    if (used + width > reading->capacity) {
        reading->capacity = 2 * (used + width);
        reading->values = g_renew(Value, reading->values, reading->capacity);
    }
    batch->bytes += width * sizeof(Value);
    return reading->values + used;
}

// `copied` is for a result that will be gone before the batch is read.
static void decode_row(Reading *reading, const PGresult *result, int index, bool copied,
                       Batch *batch) {
    if (reading->shape.width == 0)
        return;
    Value *row = add_row(reading, batch);
    for (int i = 0; i < (int)reading->shape.width; i++) {
        size_t size = PQgetlength(result, index, i);
        if (size == 0 && PQgetisnull(result, index, i)) {
            row[i] = value_null();
            continue;
        }
        const char *bytes = PQgetvalue(result, index, i);
        Oid type = reading->shape.types[i];
        Value value = reading->binary ? pg_decode_binary(type, bytes, size, &reading->bytes)
                                      : pg_decode_text(type, bytes, size, &reading->bytes);
        row[i] = copied ? value_copy(&reading->bytes, value) : value;
        batch->bytes += value_has_bytes(value) ? value.size : 0;
    }
}

static bool is_write(const char *tag) {
    return g_str_has_prefix(tag, "INSERT") || g_str_has_prefix(tag, "UPDATE") ||
           g_str_has_prefix(tag, "DELETE") || g_str_has_prefix(tag, "MERGE");
}

static void note_changes(PgLink *pg, const char *tag) {
    if (strncmp(tag, "SELECT", strlen("SELECT")) == 0)
        pg->calls += pg->reading.shape.all_computed;
    else if (strcmp(tag, "CALL") == 0)
        pg->calls++;
    else if (!is_write(tag) && strcmp(tag, "SAVEPOINT") != 0 && strcmp(tag, "RELEASE") != 0)
        pg->changes++;
}

static bool wants_more(Exchange *exchange, Batch batch) {
    if (batch.rows == 0 || (!is_full(batch) && exchange_has_next(exchange, batch.due)))
        return true;
    // A statement that was asked to stop is seen to its end, which says whether it succeeded.
    return exchange->stopping;
}

// Takes single rows until the batch is ready, or the statement's last result.
static bool receive(PgLink *pg, Batch *batch, Error *error) {
    Exchange *exchange = &pg->exchange;
    Reading *reading = &pg->reading;
    g_clear_pointer(&reading->held, PQclear);
    while (wants_more(exchange, *batch)) {
        PGresult *result = exchange_next(exchange);
        if (result && !reading->shape.fields)
            reading->shape = pg_shape(result, &pg->scratch);
        if (PQresultStatus(result) != PGRES_SINGLE_TUPLE) {
            reading->held = result;
            reading->next_row = 0;
            reading->ended = true;
            if (!pg_finish(pg, error))
                return false;
            note_changes(pg, PQcmdStatus(result));
            break;
        }
        if (batch->rows == 0)
            batch->due = reading->prompt ? 0 : deadline_after(BATCH_PATIENCE);
        decode_row(reading, result, 0, true, batch);
        PQclear(result);
    }
    return true;
}

bool pg_fetch(Link *link, Wait wait, Result *result, Error *error) {
    PgLink *pg = (PgLink *)link;
    Reading *reading = &pg->reading;
    Batch batch = {0};
    pg->exchange.wait = wait;
    arena_reset(&reading->bytes);
    if (!reading->ended && !receive(pg, &batch, error))
        return false;
    int held_rows = PQntuples(reading->held);
    while (reading->next_row < held_rows && !is_full(batch))
        decode_row(reading, reading->held, reading->next_row++, false, &batch);

    *result = (Result){
        .rows = {reading->shape.fields, reading->shape.width, reading->values, batch.rows},
        .more = !reading->ended || reading->next_row < held_rows,
    };
    if (!result->more && is_write(PQcmdStatus(reading->held)))
        result->affected = strtoll(PQcmdTuples(reading->held), NULL, 10);
    return true;
}

bool pg_discard(Link *link, Wait wait, Error *error) {
    PgLink *pg = (PgLink *)link;
    Reading *reading = &pg->reading;
    g_clear_pointer(&reading->held, PQclear);
    if (reading->ended)
        return true;
    reading->ended = true;

    // Cancelling would abort a transaction, so there the rest is read to its end.
    pg->exchange.wait = wait;
    if (reading->in_transaction)
        return pg_finish(pg, error);
    pg->exchange.wait.deadline = MIN(wait.deadline, deadline_after(DISCARD_PATIENCE));
    return pg_finish(pg, error) || (pg->exchange.stopping && !link->broken &&
                                    (error->code == ERR_TIMEOUT || error->code == ERR_CANCELLED));
}
