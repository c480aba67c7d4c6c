/* convgen: what the generator shares with the programs that link it. */
#ifndef CONVGEN_H
#define CONVGEN_H

/* Filled in by a call that fails. The message names the file, the key, the rule and what would work.
 * Its size never changes. */
typedef struct convgen_error {
    char message[1024];
} convgen_error;

#endif
