#include "kernel/winograd/causality.h"

static bool pads_only_before(const struct stencil_axis *axis) {
    return !axis->transposed && axis->sizes.before >= dilated_size(&axis->sizes) - 1 && axis->sizes.after <= 0;
}

bool leaks_later_inputs(const struct schedule *schedule, bool is_causal) {
    if (!is_transformed(&schedule->choice)) return false;
    for (int level = ROWS; level <= COLUMNS; level++) {
        const struct patching *axis = &schedule->bundling.axes[level];
        if (axis->variant.taps > 1 && (is_causal || pads_only_before(&axis->whole))) return true;
    }
    return false;
}

void warn_of_leak(struct warnings *warnings, const char *subject, const struct schedule *schedule) {
    add_warning(warnings,
                "%s gets %s, whose rounding lets later samples reach earlier outputs; a quiet passage just before a "
                "loud one shows it. --exact keeps the layer strictly causal",
                subject, algorithm_name(&schedule->choice).text);
}
