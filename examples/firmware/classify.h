/* What the application sees of the model. */
#ifndef CLASSIFY_H
#define CLASSIFY_H

#include <stdint.h>

/* Call it once at start-up. It gives 1 if this toolchain and this chip compute the model rightly. */
int classify_self_test(void);

/* Where the next samples go. classify() writes over them, and gives the index of the best score. */
int8_t *classify_samples(void);
int classify(void);

#endif
