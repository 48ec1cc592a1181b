#include "study/tune/outcome.h"

#include "sim/config/embedded.h"
#include "sim/config/yaml_writer.h"
#include "study/experiment/report.h"
#include "study/experiment/stage/figure.h"

#include <inttypes.h>

static json_t *cycles_of(const Trial *trial) {
    return trial->report ? json_incref(report_get(trial->report, "cycles")) : json_null();
}

json_t *tuning_to_json(const Tuning *tuning) {
    const json_t *report = tuning->best->report;
    json_t *candidates = json_array();
    for (guint i = 0; i < tuning->trials->len; i++) {
        const Trial *trial = tuning->trials->pdata[i];
        g_autofree char *status = g_utf8_make_valid(trial->failure ? trial->failure : "ok", -1);
        json_array_append_new(candidates, json_pack("{so so ss}", "set", trial_sets_to_json(trial),
                                                    "cycles", cycles_of(trial), "status", status));
    }
    return json_pack(
        "{sO sO so so sO sI sI so s{sI sI sI} so}", "cycles", report_get(report, "cycles"),
        "seconds", report_get(report, "seconds"), "set", trial_sets_to_json(tuning->best),
        "base_cycles", cycles_of(tuning->trials->pdata[0]), "deadline",
        report_get(report, "deadline"), "evaluated", (json_int_t)tuning->evaluated, "budget",
        (json_int_t)tuning->budget, "points",
        figure_count(tuning->points < 0x1p62 ? (int64_t)tuning->points : -1), "skipped", "unfit",
        (json_int_t)tuning->unfit, "bounded", (json_int_t)tuning->bounded, "repeated",
        (json_int_t)tuning->repeated, "candidates", candidates);
}

// Whether the machine, as it was written, names no file.
static bool is_portable(const Node *machine) {
    while (machine && machine->kind == NODE_MAP)
        machine = node_get(machine, "base");
    g_autoptr(Node) preset = machine ? embedded_read("machines", machine->text) : NULL;
    return !machine || preset;
}

bool tuning_write(const Tuning *tuning, FILE *stream) {
    const Trial *best = tuning->best;
    g_autoptr(json_t) experiment = json_copy(report_get(best->report, "experiment"));
    const Node *machine = node_get(best->experiment, "machine");
    if (is_portable(machine))
        json_object_set_new(experiment, "machine", node_to_json(machine));
    fprintf(stream,
            "# The fastest of the %" PRId64 " variants that tilesim tune ran: %.0f cycles.\n",
            tuning->evaluated, trial_cycles(best));
    return yaml_write(experiment, stream);
}
