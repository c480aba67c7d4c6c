/* The least application of examples/firmware. */
#include "classify.h"

int main(void) {
    if (!classify_self_test()) return 1;
    classify_samples()[0] = 0;
    return classify() > 2;
}
