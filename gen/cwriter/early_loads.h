/* Moves loads ahead of their first use. A core that runs instructions in order would otherwise wait for each. */
#ifndef CONVGEN_CWRITER_EARLY_LOADS_H
#define CONVGEN_CWRITER_EARLY_LOADS_H

#include "target/instruction.h"

/* Each load passes up to `distance` multiply-adds. Loads keep their order, and registers their numbers. */
void move_loads_up(struct instruction *instructions, int count, int distance);

#endif
