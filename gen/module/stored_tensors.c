#include "module/stored_tensors.h"

#include "module/checksum.h"

#include <math.h>
#include <stdlib.h>

static void mix(struct stored_tensors *tensors, int64_t number) {
    tensors->fingerprint = add_to_checksum(tensors->fingerprint, (uint32_t)number);
}

static void mix_real(struct stored_tensors *tensors, float number) {
    mix(tensors, float_bits(number));
}

static void mix_type(struct stored_tensors *tensors, const struct element_type *type) {
    if (type->scale == 0) return;
    mix_real(tensors, type->scale);
    mix(tensors, type->zero_point);
}

/* Such as the divisor of a mean, which changes with the input's size. Training gives no such numbers. */
static bool is_count(float number) {
    return number == rintf(number) || number == 1 / rintf(1 / number);
}

static void mix_expression(struct stored_tensors *tensors, const struct expr *expr) {
    for (int i = MAX_OPERANDS; i < MAX_OPERANDS + expr->count; i++)
        if (is_constant_term(expr, i) && !expr->terms[i].is_integer && !is_count(expr->terms[i].real))
            mix_real(tensors, expr->terms[i].real);
}

static void mix_window(struct stored_tensors *tensors, const struct geometry *geometry) {
    const struct quantization *types = &geometry->quantization;
    mix_expression(tensors, &geometry->epilogue);
    mix_type(tensors, &types->weights);
    for (int64_t i = 0; types->channel_scales && i < geometry->groups * geometry->group_outputs; i++)
        mix_real(tensors, types->channel_scales[i]);
}

/* Views, pads and resamplings come and go with the input's size, and have no numbers of their own. */
static void mix_node(struct stored_tensors *tensors, const struct graph *graph, const struct node *node) {
    if (node->kind == NODE_WINDOW) mix_window(tensors, &node->window.geometry);
    if (node->kind == NODE_ELEMENTWISE) mix_expression(tensors, &node->elementwise.expr);
    for (int i = 0; node->kind == NODE_LOOK_UP && i < BYTE_VALUES; i++) mix(tensors, node->results[i]);
    if (!is_view(node) && node->kind != NODE_PAD && node->kind != NODE_RESAMPLE && node->outputs.count > 0)
        mix_type(tensors, &output_of(graph, node, 0)->element_type);
}

/* Other than a bias, a plain int32 is an index or a table. */
static bool is_learned(const struct graph *graph, const struct node *node, const struct value *value) {
    if (value->kind != VALUE_CONSTANT) return false;
    return node->kind == NODE_WINDOW ||
           (value->element_type.type != TYPE_INT32 && !graph->constants[value->constant].follows_from_shapes);
}

static void take_inputs(struct stored_tensors *tensors, const struct graph *graph, const struct node *node) {
    for (int i = 0; i < node->inputs.count; i++) {
        if (node->inputs.at[i] == NO_VALUE) continue;
        const struct value *value = input_of(graph, node, i);
        if (!is_learned(graph, node, value)) continue;
        if (tensors->places[value->constant] == NOT_STORED) {
            tensors->places[value->constant] = tensors->count;
            tensors->values[tensors->count++] = node->inputs.at[i];
        }
        mix(tensors, tensors->places[value->constant]);
        mix(tensors, value_bytes(value));
        mix_type(tensors, &value->element_type);
    }
}

bool list_stored_tensors(const struct graph *graph, struct stored_tensors *tensors) {
    size_t most = (size_t)graph->constant_count + 1;
    *tensors = (struct stored_tensors){calloc(most, sizeof(int)), 0, calloc(most, sizeof(int)), FIRST_CHECKSUM};
    if (!tensors->values || !tensors->places) return false;
    for (int i = 0; i < graph->constant_count; i++) tensors->places[i] = NOT_STORED;
    for (int i = 0; i < graph->input_count; i++) mix_type(tensors, &graph->values[graph->inputs[i]].element_type);
    for (const struct node *node = graph->nodes; node < graph->nodes + graph->node_count; node++) {
        take_inputs(tensors, graph, node);
        mix_node(tensors, graph, node);
    }
    for (int i = 0; i < graph->output_count; i++) {
        const struct value *value = &graph->values[graph->outputs[i]];
        if (value->kind != VALUE_CONSTANT || tensors->places[value->constant] != NOT_STORED) continue;
        tensors->places[value->constant] = tensors->count;
        tensors->values[tensors->count++] = graph->outputs[i];
        mix(tensors, value_bytes(value));
    }
    return true;
}

void free_stored_tensors(struct stored_tensors *tensors) {
    free(tensors->values);
    free(tensors->places);
}
