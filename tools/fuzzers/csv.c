// A CSV file, with nothing said about its spelling.
#include "fuzzer.h"

#include "base/utf8.h"
#include "copy/csv_reader.h"

#include <sys/mman.h>
#include <unistd.h>

// A file that opens can be read to its end.
static void check_rows(CsvReader *reader, Error *error) {
    size_t width, last_line = 0;
    csv_fields(reader, &width);
    Rowset batch;
    do {
        const size_t *lines;
        if (!csv_next(reader, &batch, &lines, error))
            g_error("%s", error->message);
        for (size_t row = 0; row < batch.count; last_line = lines[row++]) {
            g_assert_cmpuint(batch.width, ==, width);
            g_assert_cmpuint(lines[row], >, last_line);
            const Value *cells = rowset_row(&batch, row);
            for (size_t i = 0; i < width; i++)
                g_assert_true(cells[i].type != VALUE_TEXT ||
                              is_utf8(cells[i].bytes, cells[i].size));
        }
    } while (batch.count > 0);
}

static void check(const char *text, size_t size, Arena *arena, Error *error) {
    int file = memfd_create("input", 0);
    g_assert_cmpint(write(file, text, size), ==, (ssize_t)size);
    CsvOptions options = {.zone = zone_find("Europe/Berlin", error)};
    CsvReader *reader =
        csv_open(arena_printf(arena, "/proc/self/fd/%d", file), &options, NULL, 0, error);
    if (reader)
        check_rows(reader, error);
    csv_close(reader);
    close(file);
}
