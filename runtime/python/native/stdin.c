/* Debian's archive of jansson is made for programs, and cannot reach libc's stdin from a shared object. It only
 * compares files with that, so the linker gives it this one. */
#include <stdio.h>

FILE *unused_stdin __asm__("__wrap_stdin");
