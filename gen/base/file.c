#include "base/file.h"

#include "base/words.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

FILE *open_to_read(const char *path, convgen_error *error) {
    FILE *stream = fopen(path, "rb");
    if (!stream) error_set(error, "cannot open: %s", strerror(errno));
    return stream;
}

bool read_bytes(FILE *stream, size_t count, struct text *content, convgen_error *error) {
    char buffer[16384];
    size_t got = 0;
    while (!content->failed && (got = fread(buffer, 1, count < sizeof buffer ? count : sizeof buffer, stream)) > 0) {
        text_add_bytes(content, buffer, got);
        count -= got;
    }
    if (ferror(stream)) return REFUSE(error, "cannot read: %s", strerror(errno));
    return !content->failed || OUT_OF_MEMORY(error);
}

int64_t bytes_left(FILE *stream) {
    struct stat status;
    return fstat(fileno(stream), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size - ftello(stream) : -1;
}

bool read_stream(FILE *stream, size_t most, struct text *content, convgen_error *error) {
    bool may_fit = bytes_left(stream) <= (int64_t)most;
    if (may_fit && !read_bytes(stream, most, content, error)) return false;
    return (may_fit && fgetc(stream) == EOF) ||
           REFUSE(error, "is too large; the limit for such a file is %zu MB", (most + 1) >> 20);
}

bool read_file(const char *path, size_t most, struct text *content, convgen_error *error) {
    FILE *stream = open_to_read(path, error);
    bool ok = stream && read_stream(stream, most, content, error);
    if (stream) (void)fclose(stream);
    return ok;
}

const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool write_and_close(FILE *file, const struct text *content) {
    bool ok = fwrite(text_string(content), 1, content->length, file) == content->length;
    return fclose(file) == 0 && ok;
}

bool has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(base_name(path), '.');
    return dot && same_word(dot, extension);
}
