// The points in the calls on files.
#include "fault.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved

// On a 64-bit system these are the same function.
#define ALSO_64(name) __typeof__(name##64) name##64 __attribute__((alias(#name)))

static bool fault_at_opening(const char *path, bool creates) {
    bool exists = access(path, F_OK) == 0;
    return (exists || creates) && fault_at_path(exists ? FILE_OPEN : FILE_CREATE, path);
}

int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    // NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it errs after its first file
    mode_t mode = flags & O_CREAT || (flags & O_TMPFILE) == O_TMPFILE ? va_arg(rest, mode_t) : 0;
    va_end(rest);
    return fault_at_opening(path, flags & O_CREAT) ? -1 : REAL(open)(path, flags, mode);
}
ALSO_64(open);

FILE *fopen(const char *path, const char *mode) {
    return fault_at_opening(path, mode[0] != 'r') ? NULL : REAL(fopen)(path, mode);
}
ALSO_64(fopen);

int mkostemp(char *pattern, int flags) {
    return fault_at_path(FILE_CREATE, pattern) ? -1 : REAL(mkostemp)(pattern, flags);
}
ALSO_64(mkostemp);

int mkdir(const char *path, mode_t mode) {
    bool fails = access(path, F_OK) != 0 && fault_at_path(FOLDER_CREATE, path);
    return fails ? -1 : REAL(mkdir)(path, mode);
}

ssize_t read(int file, void *bytes, size_t size) {
    return fault_at_descriptor(FILE_READ, file) ? -1 : REAL(read)(file, bytes, size);
}

ssize_t pread(int file, void *bytes, size_t size, off_t offset) {
    return fault_at_descriptor(FILE_READ, file) ? -1 : REAL(pread)(file, bytes, size, offset);
}
ALSO_64(pread);

ssize_t write(int file, const void *bytes, size_t size) {
    return fault_at_descriptor(FILE_WRITE, file) ? -1 : REAL(write)(file, bytes, size);
}

ssize_t pwrite(int file, const void *bytes, size_t size, off_t offset) {
    return fault_at_descriptor(FILE_WRITE, file) ? -1 : REAL(pwrite)(file, bytes, size, offset);
}
ALSO_64(pwrite);

ssize_t sendfile(int target, int source, off_t *offset, size_t size) {
    return fault_at_descriptor(FILE_WRITE, target) ? -1
                                                   : REAL(sendfile)(target, source, offset, size);
}
ALSO_64(sendfile);

int fsync(int file) {
    return fault_at_descriptor(FILE_SYNC, file) ? -1 : REAL(fsync)(file);
}

int fdatasync(int file) {
    return fault_at_descriptor(FILE_SYNC, file) ? -1 : REAL(fdatasync)(file);
}

int ftruncate(int file, off_t size) {
    return fault_at_descriptor(FILE_TRUNCATE, file) ? -1 : REAL(ftruncate)(file, size);
}
ALSO_64(ftruncate);

int rename(const char *from, const char *to) {
    return fault_at_path(FILE_RENAME, to) ? -1 : REAL(rename)(from, to);
}

int renameat2(int from_folder, const char *from, int to_folder, const char *to, unsigned flags) {
    return fault_at_path(FILE_RENAME, to)
               ? -1
               : REAL(renameat2)(from_folder, from, to_folder, to, flags);
}

int unlink(const char *path) {
    return access(path, F_OK) == 0 && fault_at_path(FILE_REMOVE, path) ? -1 : REAL(unlink)(path);
}

// A stream's own reads and writes cannot be stood in for. So for one call its descriptor is
// /dev/full, opened for writing alone, and the stream is left as a real failure leaves it.
static int break_stream(FILE *stream) {
    int kept = dup(fileno(stream)), full = REAL(open)("/dev/full", O_WRONLY | O_CLOEXEC);
    dup2(full, fileno(stream));
    close(full);
    return kept;
}

static void mend_stream(FILE *stream, int kept) {
    dup3(kept, fileno(stream), O_CLOEXEC);
    close(kept);
}

static bool fault_at_stream(Point point, FILE *stream) {
    int before = errno, file = stream ? fileno(stream) : -1;
    errno = before;
    return fault_at_descriptor(point, file);
}

size_t fread(void *items, size_t size, size_t count, FILE *stream) {
    if (!fault_at_stream(FILE_READ, stream))
        return REAL(fread)(items, size, count, stream);
    int kept = break_stream(stream);
    size_t done = REAL(fread)(items, size, count, stream);
    mend_stream(stream, kept);
    errno = EIO;
    return done;
}

// It fails as the one does that fills the buffer.
size_t fwrite(const void *items, size_t size, size_t count, FILE *stream) {
    if (size * count == 0 || !fault_at_stream(FILE_WRITE, stream))
        return REAL(fwrite)(items, size, count, stream);
    int kept = break_stream(stream);
    REAL(fwrite)(items, size, count, stream);
    REAL(fflush)(stream);
    mend_stream(stream, kept);
    return 0;
}

int fflush(FILE *stream) {
    if (!fault_at_stream(FILE_FLUSH, stream))
        return REAL(fflush)(stream);
    int kept = break_stream(stream), status = REAL(fflush)(stream);
    mend_stream(stream, kept);
    return status;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
