/* What a host wants changed in a model, in the form in which the command hands that to the importer. */
#include "changes.h"

#include <math.h>
#include <string.h>

static bool take_names(const char *field, const char *const *names, struct strings *list, convgen_error *error) {
    for (; names && *names; names++) {
        if (list->count == MAX_IO) return REFUSE(error, "%s: has more than %d names", field, MAX_IO);
        list->items[list->count++] = *names;
    }
    return true;
}

static bool take_shape(const convgen_input *input, struct shape *shape, convgen_error *error) {
    if (input->rank < 0 || input->rank > MAX_DIMENSIONS)
        return REFUSE(error, "inputs: a rank of %d is not from 0 to %d", input->rank, MAX_DIMENSIONS);
    for (shape->rank = 0; shape->rank < input->rank; shape->rank++) {
        shape->sizes[shape->rank] = input->sizes[shape->rank];
        if (input->sizes[shape->rank] < 0) return REFUSE(error, "inputs: a size is negative");
    }
    return shape_count(shape) <= MAX_ELEMENTS ||
           REFUSE(error, "inputs: %s has too many elements", shape_phrase(shape).text);
}

static bool take_input(const convgen_input *input, int index, struct host_changes *own, convgen_error *error) {
    struct tensor *tensor = &own->tensors[index];
    struct text *setting = &own->settings[index];
    struct strings *list = input->values ? &own->changes.constants : &own->changes.shapes;
    if (!take_shape(input, &tensor->shape, error)) return false;
    if (input->values && (!input->name || !input->dtype))
        return REFUSE(error, "inputs: a constant needs a name and a dtype");
    if (input->values && !find_type(input->dtype, &tensor->type))
        return REFUSE(error, "inputs: the dtype \"%.40s\" is not supported", input->dtype);
    tensor->values = (void *)input->values;
    if (input->name) text_printf(setting, "%s=", input->name);
    text_add(setting, input->values ? "values" : shape_join(&tensor->shape, ",").text);
    if (input->values) own->changes.constant_values[list->count] = tensor;
    list->items[list->count++] = text_string(setting);
    return !setting->failed || OUT_OF_MEMORY(error);
}

static bool take_channels(const char *field, const float *numbers, int count, struct channel_numbers *to,
                          convgen_error *error) {
    if (numbers && (count < 1 || count > MAX_IMAGE_CHANNELS))
        return REFUSE(error, "%s: has %d numbers, where a picture has 1 to %d channels", field, count,
                      MAX_IMAGE_CHANNELS);
    for (; numbers && to->count < count; to->count++) {
        to->at[to->count] = numbers[to->count];
        if (!isfinite(numbers[to->count])) return REFUSE(error, "%s: is not finite", field);
    }
    return true;
}

static bool take_requests(const convgen_changes *given, struct model_changes *changes, convgen_error *error) {
    changes->stream = (struct stream_request){given->stream != 0, given->time_axis, given->block};
    changes->image.is_wanted = given->image != 0;
    if (!given->stream && (given->block || given->time_axis)) return REFUSE(error, "block and time_axis need stream");
    if (given->block < 0 || given->time_axis < 0 || given->time_axis >= MAX_DIMENSIONS)
        return REFUSE(error, "block must be positive, and time_axis from 1 to %d", MAX_DIMENSIONS - 1);
    if (!given->image && (given->mean || given->scale)) return REFUSE(error, "mean and scale need image");
    return take_channels("mean", given->mean, given->mean_count, &changes->image.mean, error) &&
           take_channels("scale", given->scale, given->scale_count, &changes->image.scale, error);
}

bool take_changes(const convgen_changes *given, struct host_changes *own, convgen_error *error) {
    static const convgen_changes none = {0};
    *own = (struct host_changes){0};
    if (!given) return true;
    if (memcmp(given->reserved, none.reserved, sizeof none.reserved) != 0)
        return REFUSE(error, "changes: a reserved field is set; zero the changes first, or use a newer convgen");
    if (given->input_count < 0 || given->input_count > MAX_IO || (given->input_count && !given->inputs))
        return REFUSE(error, "inputs: give from 0 to %d", MAX_IO);
    for (int i = 0; i < given->input_count; i++)
        if (!take_input(&given->inputs[i], i, own, error)) return false;
    return take_names("outputs", given->outputs, &own->changes.cuts, error) &&
           take_names("starts", given->starts, &own->changes.starts, error) &&
           take_names("operators", given->operators, &own->changes.operators, error) &&
           take_requests(given, &own->changes, error);
}

void free_changes(struct host_changes *own) {
    for (int i = 0; i < MAX_IO; i++) text_free(&own->settings[i]);
}
