#include "study/explain/roofline.h"

#include <math.h>

typedef struct {
    double operations, ddr_bytes, cycles;
    double tile_peak; // operations a cycle
} Work;

static double operations_of(OperationCounts counts) {
    return (double)(counts.useful >= 0 ? counts.useful : counts.executed);
}

static Roofline roofline_of_work(const Report *report, Work work) {
    const DdrSpec *ddr = &report->run->machine->ddr;
    double operations = work.operations, bytes = work.ddr_bytes;
    double peak = (double)report->figures.tiles.machine * work.tile_peak;
    double bandwidth = (double)ddr->channels * ddr->bytes_per_cycle;
    double ddr_roof = bytes > 0 ? operations / bytes * bandwidth : INFINITY;
    return (Roofline){
        .ops_per_ddr_byte = operations / bytes,
        .ridge_ops_per_byte = peak / bandwidth,
        .ops_per_cycle = operations / work.cycles,
        .peak_ops_per_cycle = peak,
        .ddr_bytes_per_cycle = bandwidth,
        .roof_ops_per_cycle = fmin(peak, ddr_roof),
        .is_under_ddr = ddr_roof < peak,
        .share_of_roof = fmax(operations / peak, bytes > 0 ? bytes / bandwidth : 0) / work.cycles,
    };
}

Roofline roofline_of(const Report *report) {
    const Figures *figures = &report->figures;
    Work work = {
        .operations = operations_of(figures->operations),
        .ddr_bytes = (double)(figures->bytes.ddr_read + figures->bytes.ddr_written),
        .cycles = (double)figures->cycles,
        .tile_peak = figures->peak.operations,
    };
    return roofline_of_work(report, work);
}

Roofline roofline_of_stages(const Report *report, uint64_t stages) {
    Work work = {0};
    double cycles_at_peak = 0;
    FOR_EACH_STAGE(stage, report->run->pipeline, stages) {
        const StageReport *own = &report->stages[stage->index];
        const TaskTraffic *traffic = &stage->tally.counters.traffic;
        work.operations += operations_of(own->operations);
        work.ddr_bytes += (double)(traffic->ddr_read_bytes + traffic->ddr_written_bytes);
        work.cycles += (double)stage->tally.busy_cycles;
        work.tile_peak = own->peak.operations;
        cycles_at_peak += operations_of(own->operations) / own->peak.operations;
    }
    // The stages of a group may have different peaks.
    if (cycles_at_peak > 0)
        work.tile_peak = work.operations / cycles_at_peak;
    return roofline_of_work(report, work);
}
