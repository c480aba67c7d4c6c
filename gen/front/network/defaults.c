#include "front/network/defaults.h"

/* clang-format off */
static const struct framework_defaults defaults[] = {
    /*                        channels                  inputs blocks
     *                        last   rounding           first  first  epsilon coordinates nearest    divides */
    [FRAMEWORK_ONNX]       = {false, ROUNDING_EVEN,     false, true,  1e-5F,  HALF_PIXEL, TIES_DOWN, true},
    [FRAMEWORK_PYTORCH]    = {false, ROUNDING_EVEN,     false, false, 1e-5F,  ASYMMETRIC, FLOOR,     false},
    [FRAMEWORK_TENSORFLOW] = {true,  ROUNDING_DOUBLE,   true,  true,  1e-3F,  CENTRES,    FLOOR,     false},
    [FRAMEWORK_KERAS]      = {true,  ROUNDING_DOUBLE,   true,  true,  1e-3F,  CENTRES,    FLOOR,     false},
    [FRAMEWORK_TFLITE]     = {true,  ROUNDING_DOUBLE,   false, true,  1e-3F,  CENTRES,    FLOOR,     false},
};
/* clang-format on */

const struct framework_defaults *defaults_of(enum framework framework) {
    return &defaults[framework];
}
