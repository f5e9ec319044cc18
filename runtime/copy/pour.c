#include "copy/pour.h"

#include "copy/exact.h"
#include "db/transaction.h"

// After a refusal few rows go at once, so that a run of bad ones costs little.
enum { ROWS_AFTER_REFUSAL = 4, GROWTH = 4 };

typedef struct Pouring {
    Pour *work;
    Record *records;
    Converter converter;
    ColumnType *types; // of the columns
    size_t exact_to;   // the rows before this one are known to be exact
} Pouring;

static bool is_rows_fault(const Error *error) {
    return refusal_is_rows_fault(error->code, error->sqlstate) ||
           (error->code == ERR_BAD_ARGUMENT && error->column[0]);
}

static bool prepare(Pouring *pouring, Error *error) {
    const Pour *work = pouring->work;
    const Rowset *rows = &work->rows;
    Arena *arena = work->target.arena;
    const Table *table = table_open(&work->target, ACCESS_MODIFY, error);
    if (!table)
        return false;
    const char **names = arena_new(arena, const char *, rows->width);
    pouring->types = arena_new(arena, ColumnType, rows->width);
    for (size_t i = 0, place; i < rows->width; i++) {
        names[i] = rows->fields[i].name;
        if (!table_column(table, names[i], &place, error))
            return false;
        if (table->columns[place].info)
            pouring->types[i] = table->columns[place].info->type;
    }
    Layout *layout = arena_new(arena, Layout, 1);
    *layout = (Layout){.names = {names, rows->width}, .copied = true};
    pouring->records = arena_alloc(arena, rows->count * sizeof(Record));
    for (size_t i = 0; i < rows->count; i++)
        pouring->records[i] = (Record){layout, rowset_row(rows, i), rows->width};

    Lease lease;
    if (!lease_begin(&lease, (Scope){table->database, work->target.transaction}, INTENT_LOOK,
                     error))
        return false;
    pouring->converter = lease_converter(&lease, arena);
    return lease_end(&lease, true, error);
}

static bool is_exact(const Pouring *pouring, size_t index, Error *error) {
    const Rowset *rows = &pouring->work->rows;
    const Value *row = rowset_row(rows, index);
    for (size_t i = 0; i < rows->width; i++)
        if (!arrives_equal(&pouring->converter, &pouring->types[i], row[i], error))
            return column_blame(&(Column){.name = rows->fields[i].name}, error);
    return true;
}

// Where the exact rows end, if that is before `end`. `error` then says why.
static size_t end_of_exact(Pouring *pouring, size_t end, Error *error) {
    if (!pouring->work->exact)
        return end;
    pouring->exact_to = MAX(pouring->exact_to, pouring->work->done);
    while (pouring->exact_to < end && is_exact(pouring, pouring->exact_to, error))
        pouring->exact_to++;
    return MIN(end, pouring->exact_to);
}

// Writes the next rows wholly or not at all.
static bool write_rows(const Pouring *pouring, size_t count, Error *error) {
    const Pour *work = pouring->work;
    Arena arena = {0};
    Target target = work->target;
    target.arena = &arena;
    int savepoint = transaction_enter(target.transaction, error);
    if (!savepoint)
        return false;
    int64_t written;
    bool ok = (work->key.count > 0 ? table_upsert : table_insert)(
        &target, (Records){.items = pouring->records + work->done, .count = count, .is_list = true},
        &(WriteOptions){.key = work->key}, &written, error);
    arena_free(&arena);
    return transaction_leave(target.transaction, savepoint, ok, error) && ok;
}

static void refuse_next(Pour *work, Error *error) {
    error->row = 0;
    work->refusals[work->refusal_count++] = (Refusal){work->done++, *error};
}

// A bulk write does not say which row it was that failed, so the rows are halved until one is left.
bool pour(Pour *work, Error *error) {
    Pouring pouring = {.work = work};
    size_t total = work->rows.count, window = total;
    size_t suspect_to = 0; // a bad row lies before this one
    if (!prepare(&pouring, error))
        return false;
    work->refusals = arena_alloc(work->target.arena, work->most_refusals * sizeof(Refusal));
    while (work->done < total && work->refusal_count < work->most_refusals) {
        if (suspect_to > work->done)
            window = MAX((suspect_to - work->done) / 2, 1);
        size_t count = end_of_exact(&pouring, MIN(work->done + window, total), error) - work->done;
        if (count > 0 && write_rows(&pouring, count, error)) {
            work->done += count;
            window = MIN(window * GROWTH, total);
        } else if (count > 0 && (!is_rows_fault(error) || work->target.transaction->doomed)) {
            return false;
        } else if (count > 1 && error->row != 1) {
            suspect_to = work->done + (error->row > 0 ? error->row : count);
        } else {
            refuse_next(work, error);
            suspect_to = 0;
            window = ROWS_AFTER_REFUSAL;
        }
    }
    return true;
}
