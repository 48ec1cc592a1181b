#include "study/tune/fingerprint.h"

#include <math.h>

static const double tolerance = 1e-4;

// A sum with random signs changes by about the norm of the values' change, wherever that is.
static json_t *fingerprint_of(const Tensor *tensor) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    long double sum = 0, squares = 0;
    for (int64_t i = 0, count = shape_words(&tensor->shape); i < count; i++) {
        long double value = tensor_number(tensor, i);
        value = fabsl(value) < 1e150 ? value : 0;
        sum += value * g_rand_double_range(random, -1, 1);
        squares += value * value;
    }
    return json_pack("[f f]", (double)sum, (double)sqrtl(squares));
}

static bool has_expectation(const Stage *stage, const Argument *argument) {
    for (guint i = 0; i < stage->files->len; i++)
        if (stage_file_at(stage, i)->argument == argument && stage_file_at(stage, i)->expected)
            return true;
    return false;
}

void fingerprints_add(json_t *report, const Run *run) {
    json_t *list = json_array();
    for (guint i = 0; i < run->stages->len; i++) {
        const Stage *stage = run_stage_at(run, i);
        for (guint j = 0; !stage->plan->kernel->check && j < stage->plan->arguments->len; j++) {
            const Argument *argument = stage->plan->arguments->pdata[j];
            if (argument->is_output && argument->tensor && !has_expectation(stage, argument))
                json_array_append_new(list, fingerprint_of(argument->tensor));
        }
    }
    json_object_set_new(report, "fingerprints", list);
}

bool fingerprints_differ(const json_t *report, const json_t *other) {
    const json_t *ours = json_object_get(report, "fingerprints");
    const json_t *theirs = json_object_get(other, "fingerprints");
    for (size_t i = 0; i < MIN(json_array_size(ours), json_array_size(theirs)); i++) {
        double sum, other_sum, norm;
        json_unpack(json_array_get(ours, i), "[f]", &sum);
        json_unpack(json_array_get(theirs, i), "[f f]", &other_sum, &norm);
        if (fabs(sum - other_sum) > tolerance * norm)
            return true;
    }
    return false;
}
