#include "base/file.h"

#include "base/words.h"

#include <errno.h>
#include <string.h>

bool read_stream(FILE *stream, struct text *content, convgen_error *error) {
    char buffer[16384];
    size_t count = 0;
    while (!content->failed && (count = fread(buffer, 1, sizeof buffer, stream)) > 0)
        text_add_bytes(content, buffer, count);
    if (ferror(stream)) return REFUSE(error, "cannot read: %s", strerror(errno));
    return !content->failed || OUT_OF_MEMORY(error);
}

bool read_file(const char *path, struct text *content, convgen_error *error) {
    FILE *stream = fopen(path, "rb");
    if (!stream) return REFUSE(error, "cannot open: %s", strerror(errno));
    bool ok = read_stream(stream, content, error);
    (void)fclose(stream);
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
