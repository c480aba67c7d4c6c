/* The `board` script defines where each board has its flash and its RAM. Both boot from address 0. */
MEMORY {
    BOOT (rx) : ORIGIN = 0, LENGTH = 1K
    FLASH (rx) : ORIGIN = flash_origin, LENGTH = 4M - 1K
    RAM (rw) : ORIGIN = ram_origin, LENGTH = 4M
}

SECTIONS {
    .vectors : { KEEP(*(.vectors)) } > BOOT
    .text : { *(.text*) *(.rodata*) } > FLASH
    .ARM.exidx : { *(.ARM.exidx*) } > FLASH

    /* A kernel that is compiled with -DCONVGEN_WEIGHTS_SECTION='".weights"' has its weights here. */
    .weights : { *(.weights) } > FLASH

    .data : { data_start = .; *(.data*) data_end = .; } > RAM AT > FLASH
    data_image = LOADADDR(.data);
    .bss (NOLOAD) : { bss_start = .; *(.bss*) *(COMMON) bss_end = .; } > RAM
    stack_top = ORIGIN(RAM) + LENGTH(RAM) - 64;
    ASSERT(bss_end + 64K <= stack_top, "less than 64 KiB is left for the stack")
}
