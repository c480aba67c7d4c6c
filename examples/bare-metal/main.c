/* Finds the edges of a box, and prints them. All memory is static, and sized by the kernel's macros. */
#include "board.h"
#include "edges.h"

enum { HEIGHT = 12, WIDTH = 24, STRONG = 100 };

static int8_t image[HEIGHT][WIDTH], slopes[HEIGHT][WIDTH][2];
static _Alignas(EDGES_ALIGNMENT) char scratch[EDGES_SCRATCH_BYTES + 1];

static int is_strong(int8_t slope) {
    return slope > STRONG || slope < -STRONG;
}

int main(void) {
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++)
            image[y][x] = (int8_t)(EDGES_INPUT_ZERO_POINT + 255 * (y >= 3 && y < 9 && x >= 5 && x < 19));

    edges(&image[0][0], &slopes[0][0][0], scratch);

    for (int y = 0; y < HEIGHT; y++) {
        for (int x = 0; x < WIDTH; x++)
            board_print(is_strong(slopes[y][x][0]) ? "|" : is_strong(slopes[y][x][1]) ? "-" : ".");
        board_print("\n");
    }
    board_print_number(EDGES_BAKED_BYTES);
    board_print(" bytes of weights, ");
    board_print_number(EDGES_SCRATCH_BYTES);
    board_print(" of scratch\n");
    return 0;
}
