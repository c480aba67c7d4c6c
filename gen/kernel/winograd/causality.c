#include "kernel/winograd/causality.h"

static bool pads_only_before(const struct walk *walk) {
    return !walk->transposed && walk->axis.before >= axis_span(&walk->axis) - 1 && walk->axis.after <= 0;
}

bool leaks_later_inputs(const struct schedule *schedule, bool is_causal) {
    if (!is_transformed(&schedule->choice)) return false;
    for (int level = ROWS; level <= COLUMNS; level++) {
        const struct patching *axis = &schedule->bundling.axes[level];
        if (axis->form.taps > 1 && (is_causal || pads_only_before(&axis->walk))) return true;
    }
    return false;
}

void warn_of_leak(struct warnings *warnings, const char *subject, const struct schedule *schedule) {
    add_warning(warnings,
                "%s gets %s, whose rounding lets later samples reach earlier outputs; a quiet passage just before a "
                "loud one shows it. --exact keeps the layer strictly causal",
                subject, algorithm_name(&schedule->choice).text);
}
