/* Start-up code, and the little of a C library that kernels use. A Cortex-M boots from the vector table. For AArch64
 * and RISC-V, QEMU's user mode loads the program and gives it a stack, as Node does for WebAssembly. */
#include "board.h"

#include <stddef.h>

enum { SYS_WRITE0 = 0x04, SYS_EXIT_EXTENDED = 0x20, APPLICATION_EXIT = 0x20026, FAULTED = 70 };

#ifdef __wasm__
__attribute__((import_name("board_call"))) intptr_t board_call(int operation, const void *arguments);
#else
intptr_t board_call(int operation, const void *arguments) {
#if defined(__riscv)
    register intptr_t result __asm__("a0") = operation;
    register const void *block __asm__("a1") = arguments;
    __asm__ volatile(".balign 16\n.option push\n.option norvc\nslli x0, x0, 31\nebreak\nsrai x0, x0, 7\n.option pop"
                     : "+r"(result)
                     : "r"(block)
                     : "memory");
#elif defined(__aarch64__)
    register intptr_t result __asm__("x0") = operation;
    register const void *block __asm__("x1") = arguments;
    __asm__ volatile("hlt 0xf000" : "+r"(result) : "r"(block) : "memory");
#else
    register intptr_t result __asm__("r0") = operation;
    register const void *block __asm__("r1") = arguments;
    __asm__ volatile("bkpt 0xab" : "+r"(result) : "r"(block) : "memory");
#endif
    return result;
}
#endif

void board_print(const char *text) {
    board_call(SYS_WRITE0, text);
}

void board_print_number(int32_t number) {
    char digits[12], *first = &digits[11];
    uint32_t rest = number < 0 ? 0U - (uint32_t)number : (uint32_t)number;
    *first = '\0';
    do *--first = (char)('0' + rest % 10);
    while (rest /= 10);
    if (number < 0) *--first = '-';
    board_print(first);
}

/* Volatile, or the compiler would turn each loop into a call of the function itself. */
void *memcpy(void *to, const void *from, size_t count) {
    for (size_t i = 0; i < count; i++) ((volatile char *)to)[i] = ((const char *)from)[i];
    return to;
}

void *memset(void *to, int value, size_t count) {
    for (size_t i = 0; i < count; i++) ((volatile char *)to)[i] = (char)value;
    return to;
}

static void stop(int status) {
    const intptr_t reason[2] = {APPLICATION_EXIT, status};
    board_call(SYS_EXIT_EXTENDED, reason);
}

#if defined(__riscv) || defined(__aarch64__) || defined(__wasm__)

void board_start(void) {
    stop(main());
}

#else

extern char data_image[], data_start[], data_end[], bss_start[], bss_end[], stack_top[];

void board_start(void) {
    __asm__ volatile("str %0, [%1]\ndsb\nisb"
                     :
                     : "l"(0xFU << 20), "l"(0xE000ED88)
                     : "memory"); /* CPACR: FPU and Helium on */
    memcpy(data_start, data_image, (uintptr_t)data_end - (uintptr_t)data_start);
    memset(bss_start, 0, (uintptr_t)bss_end - (uintptr_t)bss_start);
    stop(main());
}

static void on_fault(void) {
    board_print("the CPU faulted\n");
    stop(FAULTED);
}

__attribute__((section(".vectors"), used)) static const struct {
    const char *stack;
    void (*reset)(void), (*nmi)(void), (*hard_fault)(void);
} vectors = {stack_top, board_start, on_fault, on_fault};

#endif
