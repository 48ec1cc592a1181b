// The FFT as a fused stage: the PEs of a cluster transform some whole rows together. Other stages
// may read the same input, so the passes go to and fro between the output and a spare room.
#include "kernels/fft/passes.h"

typedef struct {
    Fft fft;
    int64_t radix, twiddle_count;
} FusedFft;

static ts_region all_twiddles(const ts_strip *strip) {
    const FusedFft *fused = strip->context;
    return (ts_region){{0, 1}, {0, fused->twiddle_count}};
}

static int64_t spare_numbers(const void *context, int64_t rows, int64_t columns) {
    const FusedFft *fused = context;
    return fft_pass_count(columns, fused->radix) > 1 ? 2 * rows * columns : 0;
}

static Rows rows_of(ts_patch patch) {
    return (Rows){patch.buffer, patch.offset, patch.pitch};
}

static void transform(ts_task *task, ts_strip *strip) {
    const FusedFft *fused = strip->context;
    const Fft *fft = &fused->fft;
    int passes = fft_pass_count(fft->n, fused->radix);
    if (passes == 0 && strip->member == 0)
        ts_copy(task, ts_patch_view(strip->output), ts_patch_view(strip->inputs[0]));

    // The last pass must write the output.
    const Rows rooms[] = {{strip->scratch[0], .pitch = 2 * fft->n}, rows_of(strip->output)};
    Pass pass = {task,
                 fft,
                 strip->member,
                 strip->members,
                 strip->barrier,
                 rows_of(strip->inputs[0]),
                 rooms[passes % 2]};
    Transforms transforms = {
        .rows = strip->region.rows.count,
        .length = fft->n,
        .width = 1,
        .radix = fused->radix,
        .done = 1,
        .twiddles = strip->inputs[1].buffer,
    };
    fft_transform(&pass, &transforms, rooms[1 - passes % 2]);
}

void fft_offer_fusion(ts_plan *plan, int64_t radix, ts_buffer *twiddles) {
    static const char *const unused_keys[] = {"chunk", "buffers", NULL};
    FusedFft *fused = ts_host_memory(plan, 1, sizeof *fused);
    *fused = (FusedFft){fft_of(plan), radix, ts_buffer_words(twiddles)};
    ts_strip_loop loop = {
        .context = fused,
        .inputs = {{"points", .whole = ts_tensor_patch(plan, "x")},
                   {"twiddles", ts_dense(twiddles, 1, fused->twiddle_count, 1),
                    .needs = all_twiddles}},
        .output = {"points", .whole = ts_tensor_patch(plan, "y")},
        .height = 1,
        .width = fused->fft.n,
        .compute = transform,
        .scratch = {{"spare points", fused->fft.type, spare_numbers}},
    };
    ts_offer_fusion(plan, (ts_fusion){loop, .is_for_team = true, .unused_keys = unused_keys});
}
