/* Runs a grid of blocks on the CPU. A block's threads take turns, and each runs on until it must wait for the others. A
 * thread that reads shared memory without a barrier thus sees too old or too new a value, depending on the order of
 * turns. So that is forwards, backwards or shuffled: by $CUDA_ORDER as 0, 1 or 2, and else changing from block to
 * block. */
#ifndef CONVGEN_TESTS_CUDA_BLOCKS_H
#define CONVGEN_TESTS_CUDA_BLOCKS_H

enum { MOST_THREADS = 1024 };

struct coordinates {
    unsigned x, y;
};

extern struct coordinates current_block, current_thread;

/* Each block has `count` threads. */
void run_grid(struct coordinates grid, unsigned count, void (*kernel)(void *), void *context);

/* A barrier, which gives whether all threads came with a true value. It aborts if some have ended. */
int meet_block(int value);

/* Gives the value of the thread whose number differs by these bits. */
float swap_in_warp(float value, int distance);

#endif
