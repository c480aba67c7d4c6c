/* All that a program needs of an emulated board. It talks to QEMU by semihosting. */
#ifndef BOARD_H
#define BOARD_H

#include <stdint.h>

/* The start-up code calls this, and ends the emulator with its result. */
int main(void);

intptr_t board_call(int operation, const void *arguments);
void board_print(const char *text);
void board_print_number(int32_t number);

#endif
