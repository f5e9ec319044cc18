#include "copy/csv_file.h"

#include "base/disk.h"
#include "copy/csv_options.h"
#include "copy/csv_writer.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

struct CsvFile {
    char *path, *folder;
    char *draft; // NULL unless it exists
    FILE *stream;
    GString *record;
};

static bool fail_to_write(const CsvFile *file, Error *error) {
    return fail(error, disk_error_code(errno, ERR_BAD_ARGUMENT), "cannot write %s: %s", file->path,
                g_strerror(errno));
}

static bool start_draft(CsvFile *file, mode_t new_mode, Error *error) {
    struct stat old;
    bool replaces = stat(file->path, &old) == 0;
    if (replaces && !S_ISREG(old.st_mode))
        return fail(error, ERR_BAD_ARGUMENT, "cannot write %s: it is a folder, a pipe or a device",
                    file->path);
    if (replaces && access(file->path, W_OK) != 0)
        return fail_to_write(file, error);
    mode_t mode = replaces ? old.st_mode & ACCESSPERMS : new_mode;
    g_autofree char *draft = g_build_filename(file->folder, ".eslua-XXXXXX", NULL);
    int descriptor = g_mkstemp_full(draft, O_WRONLY | O_CLOEXEC, (int)mode);
    if (descriptor < 0)
        return fail_to_write(file, error);
    file->draft = g_steal_pointer(&draft);
    if (replaces)
        fchmod(descriptor, mode); // the umask may have taken some away
    file->stream = fdopen(descriptor, "wb");
    if (file->stream)
        return true;
    fail_to_write(file, error);
    close(descriptor);
    return false;
}

CsvFile *csv_file_create(const char *path, bool is_private, Error *error) {
    CsvFile *file = g_new0(CsvFile, 1);
    // A link stays a link, and the file that it points to is replaced.
    char *real = realpath(path, NULL);
    file->path = real ? real : g_strdup(path);
    file->folder = g_path_get_dirname(file->path);
    file->record = g_string_new(NULL);
    if (!start_draft(file, is_private ? S_IRUSR | S_IWUSR : DEFFILEMODE, error))
        g_clear_pointer(&file, csv_file_close);
    return file;
}

bool csv_file_add_text(CsvFile *file, const char *text, size_t size, Error *error) {
    return fwrite(text, 1, size, file->stream) == size || fail_to_write(file, error);
}

static bool put_record(CsvFile *file, size_t width, Error *error) {
    const GString *record = file->record;
    if (width > CSV_MAX_COLUMNS || record->len > CSV_MAX_SIZE)
        return fail(
            error, ERR_LIMIT,
            "cannot write %s: a row has over %d columns or %d MB, and could not be read back",
            file->path, CSV_MAX_COLUMNS, CSV_MAX_MEGABYTES);
    return csv_file_add_text(file, record->str, record->len, error);
}

bool csv_file_add_header(CsvFile *file, const Field *fields, size_t width, Error *error) {
    csv_write_header(g_string_truncate(file->record, 0), fields, width);
    return put_record(file, width, error);
}

bool csv_file_add_row(CsvFile *file, const Value *values, size_t width, Error *error) {
    csv_write_row(g_string_truncate(file->record, 0), values, width);
    return put_record(file, width, error);
}

const char *csv_file_draft(CsvFile *file, Error *error) {
    return fflush(file->stream) == 0 || fail_to_write(file, error) ? file->draft : NULL;
}

bool csv_file_finish(CsvFile *file, Error *error) {
    if (fflush(file->stream) != 0 || fsync(fileno(file->stream)) != 0 ||
        rename(file->draft, file->path) != 0)
        return fail_to_write(file, error);
    g_clear_pointer(&file->draft, g_free);
    // The file is in place by now, so a folder that cannot be flushed is no failure.
    int folder = open(file->folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder >= 0) {
        fsync(folder);
        close(folder);
    }
    return true;
}

void csv_file_close(CsvFile *file) {
    if (!file)
        return;
    if (file->stream)
        (void)fclose(file->stream);
    if (file->draft)
        unlink(file->draft);
    g_string_free(file->record, true);
    g_free(file->draft);
    g_free(file->folder);
    g_free(file->path);
    g_free(file);
}
