#include "kernels/common/loop_estimate.h"

#include "kernels/common/sizes.h"

#include <math.h>

// For every team to make so many transfers, of so many bytes in all.
static double moving_cycles(const ts_rates *rates, double teams, double teams_in_cluster,
                            double transfers, double bytes) {
    double in_ddr =
        rates->ddr_bytes > 0 ? teams * bytes / rates->ddr_bytes / ESTIMATED_DDR_EFFICIENCY : 0;
    double in_cluster = fmax(bytes / rates->link_bytes, transfers * rates->setup_cycles);
    return fmax(in_ddr, teams_in_cluster * in_cluster);
}

double estimate_overlapped(double a, double b) {
    return sqrt(hypot(a * a, b * b));
}

double loop_estimate_cycles(ts_plan *plan, const ts_rates *rates, LoopWork work) {
    double teams = (double)work.teams, pieces = (double)work.pieces;
    double in_cluster = (double)ts_divide_up(work.teams, ts_machine_of(plan)->clusters);
    double strips_each = (double)ts_divide_up(work.strips, work.teams);
    double busy_teams = (double)work.strips / strips_each, steps = strips_each * pieces;

    double compute = work.compute_cycles + (work.team_size > 1 ? 2 * rates->barrier_cycles : 0);
    double first_get = rates->transfer_cycles + moving_cycles(rates, teams, in_cluster, work.gets,
                                                              work.get_bytes + work.kept_bytes);
    double last_put =
        rates->transfer_cycles + moving_cycles(rates, busy_teams, in_cluster, 1, work.put_bytes);
    // All the other transfers can go on beside the arithmetic.
    double gets = steps - 1, puts = strips_each - 1;
    double others = moving_cycles(rates, busy_teams, in_cluster, gets * work.gets + puts,
                                  gets * work.get_bytes + puts * work.put_bytes);
    double latencies = gets * rates->transfer_cycles;
    if (work.buffers == 1)
        return first_get +
               estimate_overlapped(steps * compute + latencies + others / in_cluster, others) +
               last_put;
    return first_get +
           estimate_overlapped(steps * compute, estimate_overlapped(others, latencies)) + last_put;
}

double loop_estimate_bytes(ts_plan *plan, const ts_rates *rates, ts_number_type type, int64_t rows,
                           int64_t columns, int64_t pitch) {
    if (rows == 1 || columns == pitch)
        return (double)ts_bytes_of(type, rows * columns) + rates->burst_bytes;
    double row_bytes = (double)ts_bytes_of(type, columns) + rates->burst_bytes;
    double least_bytes = (double)ts_bytes_of(type, ts_ddr_run_numbers(plan, type, pitch));
    return (double)rows * fmax(row_bytes, least_bytes);
}

int64_t loop_estimate_next_size(int64_t total, int64_t size) {
    int64_t smaller = size - ts_divide_up(size, 5);
    return smaller ? size_of_even_pieces(total, smaller) : 0;
}
