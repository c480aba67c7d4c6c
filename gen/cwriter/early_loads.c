#include "cwriter/early_loads.h"

static bool may_pass(const struct instruction *load, const struct instruction *earlier) {
    if (earlier->opcode == V_PARAGRAPH) return true;
    return earlier->opcode == V_FMA && earlier->to != load->to && earlier->a != load->to && earlier->b != load->to &&
           earlier->c != load->to;
}

void move_loads_up(struct instruction *instructions, int count, int distance) {
    for (int i = 1; i < count; i++) {
        struct instruction load = instructions[i];
        if (load.opcode != V_LOAD && load.opcode != V_BROADCAST) continue;
        int place = i;
        for (; place > 0 && i - place < distance && may_pass(&load, &instructions[place - 1]); place--)
            instructions[place] = instructions[place - 1];
        instructions[place] = load;
    }
}
