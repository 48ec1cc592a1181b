// Reads and plans an experiment and its sweep, but runs nothing.
#include "sim/config/yaml.h"
#include "study/experiment/run.h"
#include "study/sweep/points.h"
#include "tests/fuzz/fuzz.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    // With no slash, a path stays within the corpus' folder.
    g_autofree char *text = g_strdelimit(g_strndup((const char *)data, size), "/\\", '_');
    g_autoptr(GError) error = NULL;
    g_autoptr(Node) experiment =
        yaml_read_text(text, strlen(text), (Mark){"fuzz", NULL, 1, 1}, &error);
    fuzz_expect_outcome(experiment, error);
    if (!experiment || experiment->kind != NODE_MAP)
        return 0;
    g_autoptr(Points) points = points_new(experiment, NULL);
    if (points)
        node_free(points_experiment(points, points->count - 1, NULL));
    g_autoptr(Run) run = run_plan(experiment, &error);
    fuzz_expect_outcome(run, error);
    return 0;
}
