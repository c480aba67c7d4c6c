/* A private folder to work in, and the files and commands of a test. */
#ifndef CONVGEN_TESTS_SHELL_H
#define CONVGEN_TESTS_SHELL_H

#include "base/tensor.h"

#include <stddef.h>

/* cmocka fixtures: the first makes a temporary folder the current one, and the second removes it. */
int enter_folder(void **state);
int leave_folder(void **state);

void put_bytes(const char *path, const void *bytes, size_t count);
void put_file(const char *path, const char *text);
void put_npy(const char *path, const struct tensor *tensor);

/* Its single quotes become double ones. */
void put_spec(const char *path, const char *spec);

bool file_exists(const char *path);

/* Valid until the next call. */
const char *file_text(const char *path);

/* Runs a line of shell and gives its exit status. $CONVGEN and $CC name the command and the compiler. */
int shell(const char *format, ...) PRINTF_LIKE(1);

/* What the last line wrote; valid until the next call of file_text(). */
const char *shell_output(void);
const char *shell_errors(void);

#define SHELL_OK(...) assert_succeeded(shell(__VA_ARGS__))
void assert_succeeded(int status);

#endif
