/* How each framework spells each activation. */
#include "tools/translate/library.h"

#include <string.h>

/* clang-format off */
static const struct activation_spellings spellings[] = {
    {"relu", "Relu", "F.relu(y)", "tf.nn.relu(y)", "keras.ops.relu(y)"},
    {"relu6", NULL, "F.relu6(y)", "tf.nn.relu6(y)", "keras.ops.relu6(y)"},
    {"sigmoid", "Sigmoid", "torch.sigmoid(y)", "tf.sigmoid(y)", "keras.ops.sigmoid(y)"},
    {"tanh", "Tanh", "torch.tanh(y)", "tf.tanh(y)", "keras.ops.tanh(y)"},
    {"hard_swish", "HardSwish", "F.hardswish(y)", "y * tf.nn.relu6(y + 3) / 6", "keras.ops.hard_swish(y)"},
    {"silu", NULL, "F.silu(y)", "tf.nn.silu(y)", "keras.ops.silu(y)"},
    {"leaky_relu", "LeakyRelu", "F.leaky_relu(y, %s)", "tf.nn.leaky_relu(y, %s)", "keras.ops.leaky_relu(y, %s)"},
    {"clip", NULL, "torch.clamp(y, %s, %s)", "tf.clip_by_value(y, %s, %s)", "keras.ops.clip(y, %s, %s)"},
    /* TFLite's converter would make a scalar into a transposed layer's bias, which its runtime then refuses. */
    {"hard_sigmoid", "HardSigmoid", "torch.clamp(%s * y + %s, 0, 1)",
     "tf.clip_by_value(%s * y + tf.fill(y.shape[-1:], %s), 0, 1)", "keras.ops.clip(%s * y + %s, 0, 1)"},
    {"elu", "Elu", "F.elu(y, %s)", "tf.where(y > 0, y, %s * tf.nn.elu(y))", "keras.ops.elu(y, %s)"},
    {"softplus", "Softplus", "F.softplus(y)", "tf.nn.softplus(y)", "keras.ops.softplus(y)"},
    {"softsign", "Softsign", "F.softsign(y)", "tf.nn.softsign(y)", "keras.ops.softsign(y)"},
    {"mish", "Mish", "F.mish(y)", "y * tf.tanh(tf.nn.softplus(y))", "keras.activations.mish(y)"},
    {"selu", "Selu", "F.selu(y)", "tf.nn.selu(y)", "keras.ops.selu(y)"},
    {"gelu", "Gelu", "F.gelu(y)", "tf.nn.gelu(y)", "keras.ops.gelu(y, approximate=False)"},
    {"gelu_tanh", "Gelu", "F.gelu(y, approximate=\"tanh\")", "tf.nn.gelu(y, approximate=True)",
     "keras.ops.gelu(y, approximate=True)"},
    {NULL, NULL, NULL, NULL, NULL},
};
/* clang-format on */

const struct activation_spellings *spellings_of(const struct activation *activation) {
    const struct activation_spellings *row = spellings;
    while (row->name && strcmp(row->name, scalar_name(activation->op)) != 0) row++;
    return row;
}
