/* Builds the templates into the program: `embed OUT.c OUT.h NAME.c.in...` defines a string template_NAME for each. */
#include <stdbool.h>
#include <stdio.h>
#include <string.h>

static bool embed(const char *path, FILE *source, FILE *header) {
    FILE *file = fopen(path, "rb");
    if (!file) return false;
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    int length = (int)strcspn(name, ".");
    (void)fprintf(header, "extern const char template_%.*s[];\n", length, name);
    (void)fprintf(source, "const char template_%.*s[] = {", length, name);

    /* A checkout with CRLF line ends must generate the same bytes as any other. */
    for (int c = fgetc(file); c != EOF; c = fgetc(file))
        if (c != '\r') (void)fprintf(source, "%d,%s", c, c == '\n' ? "\n" : "");
    (void)fputs("0};\n", source);
    bool ok = !ferror(file);
    return fclose(file) == 0 && ok;
}

static bool close_output(FILE *file) {
    bool ok = file && !ferror(file);
    return file && fclose(file) == 0 && ok;
}

int main(int argc, char **argv) {
    if (argc < 3) return 2;
    FILE *source = fopen(argv[1], "w"), *header = fopen(argv[2], "w");
    bool ok = source && header;
    for (int i = 3; ok && i < argc; i++) ok = embed(argv[i], source, header);
    ok = close_output(source) && ok;
    ok = close_output(header) && ok;
    if (!ok) perror("embed");
    return !ok;
}
