#include "drivers/rowset.h"

Field *fields_copy(Arena *arena, const Field *fields, size_t width) {
    Field *copies = arena_alloc(arena, width * sizeof *copies);
    for (size_t i = 0; i < width; i++) {
        copies[i] = fields[i];
        copies[i].name = arena_strdup(arena, fields[i].name);
    }
    return copies;
}

Value *values_copy(Arena *arena, const Value *values, size_t count) {
    Value *copies = arena_alloc(arena, count * sizeof *copies);
    for (size_t i = 0; i < count; i++)
        copies[i] = value_copy(arena, values[i]);
    return copies;
}

size_t rowset_append_to(const Rowset *rows, GArray *values, Arena *arena) {
    size_t bytes = 0, first = values->len;
    g_array_append_vals(values, rows->values, (guint)(rows->count * rows->width));
    for (size_t i = first; i < values->len; i++) {
        Value *value = &g_array_index(values, Value, i);
        *value = value_copy(arena, *value);
        bytes += value_has_bytes(*value) ? value->size : 0;
    }
    return bytes;
}

static int compare_ranks(const void *first, const void *second, void *ranks) {
    int64_t a = ((int64_t *)ranks)[*(const size_t *)first];
    int64_t b = ((int64_t *)ranks)[*(const size_t *)second];
    return (a > b) - (a < b);
}

size_t *rowset_sort(Rowset *rows, size_t column, Arena *arena) {
    size_t *places = arena_alloc(arena, rows->count * sizeof *places);
    int64_t *ranks = arena_alloc(arena, rows->count * sizeof *ranks);
    for (size_t i = 0; i < rows->count; i++) {
        Value value = rowset_row(rows, i)[column];
        places[i] = i;
        ranks[i] = value.type == VALUE_INTEGER ? value.integer : 0;
    }
    g_qsort_with_data(places, (int)rows->count, sizeof *places, compare_ranks, ranks);

    Rowset before = *rows;
    size_t row_size = rows->width * sizeof(Value);
    rows->values = arena_alloc(arena, rows->count * row_size);
    for (size_t i = 0; i < rows->count; i++)
        memcpy(rowset_row(rows, i), rowset_row(&before, places[i]), row_size);
    return places;
}
