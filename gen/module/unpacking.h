/* The code that makes a network's packed weights from portable ones, when the program starts. */
#ifndef CONVGEN_MODULE_UNPACKING_H
#define CONVGEN_MODULE_UNPACKING_H

#include "module/writer.h"

/* Of `packed`: the program's weights, and room to write out one kernel's tensors. */
int64_t unpacked_bytes(const struct program *program);

/* `_expand`, and `_is_whole` if the file comes from outside. */
void write_portable_reader(struct module_writer *writer, struct text *out, bool checks);

/* `_unpack`, and each kernel's packer. */
void write_unpack(struct module_writer *writer);

/* `_pack`, which calls that function once it has checked the file. */
void write_portable_pack(struct module_writer *writer, const char *unpack);

#endif
