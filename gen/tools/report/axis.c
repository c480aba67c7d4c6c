#include "tools/report/axis.h"

#include "front/spec/vocabulary.h"

#include <inttypes.h>
#include <string.h>

void describe_formulas(struct text *out, const struct axis_story *story, const struct layer *layer) {
    const struct axis *axis = story->axis;
    text_printf(out, "%s: %" PRId64 " -> %" PRId64 "\n", story->name, axis->input, axis->output);
    for (const char *line = text_string(&story->working.lines); *line; line += strcspn(line, "\n") + 1)
        text_printf(out, "  %.*s\n", (int)strcspn(line, "\n"), line);
    if (layer->op == OP_CONV_TRANSPOSE && axis->after < 0)
        text_printf(out, "  %s added at the end: ONNX and PyTorch call that output_padding, and TFLite adjustment\n",
                    counted(-axis->after, "output").text);
}

static int column_width(const struct picture *picture, int column) {
    return (int)max64(picture->label_width, (int64_t)strlen(picture->columns[column].label));
}

static void print_row(struct text *out, const struct picture *picture, int row) {
    int blanks = 0;
    for (int column = 0; column < picture->column_count; column++) {
        blanks += 1 + column_width(picture, column);
        if (!has_tap(picture, row, column)) continue;
        text_printf(out, "%*s", blanks, picture->columns[column].kind == COLUMN_ELIDED ? "..." : "#");
        blanks = 0;
    }
}

void print_picture(struct text *out, const struct picture *picture) {
    int64_t last = picture->rows[picture->row_count - 1];
    int margin = (int)strlen(phrase("output %" PRId64 " ", last).text);
    text_printf(out, "    %-*s", margin, picture->column_noun);
    for (int column = 0; column < picture->column_count; column++)
        text_printf(out, " %*s", column_width(picture, column), picture->columns[column].label);
    for (int row = 0; row < picture->row_count; row++) {
        if (picture->rows[row] < 0)
            text_add(out, "\n    ...");
        else
            text_printf(out, "\n    %-*s", margin, phrase("%s %" PRId64, picture->row_noun, picture->rows[row]).text);
        print_row(out, picture, row);
    }
    text_printf(out, "\n    (%s)\n", picture_legend(picture, "# is a tap").text);
}

static void describe_gaps(struct text *out, const struct gaps *gaps, const char *title, int64_t size) {
    enum { MOST_STRETCHES = 8 };
    if (gaps->count == 0) return;
    text_printf(out, "  %s (%" PRId64 " of %" PRId64 "):", title, gaps->count, size);
    for (int i = 0; i < gaps->listed && i < MOST_STRETCHES; i++) {
        text_printf(out, "%s %" PRId64, i ? "," : "", gaps->stretches[i].first);
        if (gaps->stretches[i].last > gaps->stretches[i].first)
            text_printf(out, " to %" PRId64, gaps->stretches[i].last);
    }
    text_add(out, gaps->listed > MOST_STRETCHES ? ", ...\n" : "\n");
}

static void describe_coverage(struct text *out, const struct axis_story *story) {
    const struct coverage *coverage = &story->coverage;
    if (!story->is_surveyed)
        text_add(out, "  the axis is too long to search for inputs that are never read\n");
    else if (coverage->unread_inputs.count == 0)
        text_add(out, "  every input is read\n");
    describe_gaps(out, &coverage->unread_inputs, "inputs that are never read", story->axis->input);
    describe_gaps(out, &coverage->bias_only_outputs, "outputs that hold only the bias", story->axis->output);
}

/* A key's whole value, so that it can be pasted: `entry` for this axis, among the layer's own for the others. */
static struct phrase with_entry(struct shape values, int index, int64_t entry) {
    values.sizes[index] = entry;
    return phrase(values.rank > 1 ? "[%s]" : "%s", shape_join(&values, ", ").text);
}

static void describe_choice(struct text *out, const struct size_choice *choice, const struct layer *layer,
                            const struct geometry *geometry, int index) {
    struct shape extras = per_axis_shape(layer, layer->output_padding), sizes = extras;
    for (int i = 0; i < layer->rank; i++) sizes.sizes[i] = geometry->axes[i].output;
    struct phrase ways = {""};
    if (choice->by_default) phrase_append(&ways, ", or neither key");
    if (choice->output_padding >= 0)
        phrase_append(&ways, ", or \"output_padding\": %s", with_entry(extras, index, choice->output_padding).text);
    if (choice->by_output_shape)
        phrase_append(&ways, ", or \"output_shape\": %s", with_entry(sizes, index, choice->size).text);
    text_printf(out, "  %c %" PRId64 ", with %" PRId64 " cropped before: %s\n", choice->is_taken ? '*' : ' ',
                choice->size, choice->before, ways.text[0] ? ways.text + strlen(", or ") : "both keys, as given");
}

static void describe_sizes(struct text *out, const struct axis_story *story, const struct layer *layer,
                           const struct geometry *geometry) {
    enum { SHOWN_AT_EACH_END = 16 };
    const struct sizes *sizes = &story->sizes;
    text_printf(out, "  the %ss that %s allows with this padding, and how to ask (* is this layer's):\n", story->name,
                framework_title(layer->framework));
    for (int i = 0; i < sizes->count; i++) {
        if (i < SHOWN_AT_EACH_END || i >= sizes->count - SHOWN_AT_EACH_END || sizes->choices[i].is_taken)
            describe_choice(out, &sizes->choices[i], layer, geometry, (int)(story->axis - geometry->axes));
        else if (i == SHOWN_AT_EACH_END)
            text_add(out, "    ... (--json has them all)\n");
    }
    if (sizes->least < sizes->choices[0].size || sizes->most > sizes->choices[sizes->count - 1].size)
        text_printf(out, "    \"output_shape\" takes any size from %" PRId64 " to %" PRId64 ", and crops to fit\n",
                    sizes->least, sizes->most);
}

void describe_findings(struct text *out, const struct axis_story *story, const struct layer *layer,
                       const struct geometry *geometry) {
    describe_coverage(out, story);
    if (story->sizes.count > 0) describe_sizes(out, story, layer, geometry);
}
