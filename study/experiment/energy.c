#include "study/experiment/energy.h"

#include "study/experiment/stage/figure.h"

#include <string.h>

static double bytes_through(const Engine *engine, const char *kind) {
    int64_t bytes = 0;
    for (guint i = 0; i < engine->resources->len; i++) {
        const Resource *resource = engine->resources->pdata[i];
        bytes += strcmp(resource->kind, kind) == 0 ? resource->bytes : 0;
    }
    return (double)bytes;
}

json_t *energy_report(const Run *run) {
    const Machine *machine = run->machine;
    const EnergySpec *cost = &machine->energy;
    double operations = 0, active_cycles = 0;
    for (guint i = 0; i < run->stages->len; i++) {
        const Tally *tally = &run_stage_at(run, i)->tally;
        operations += (double)tally->executed;
        active_cycles += (double)(tally->spent[CAUSE_COMPUTE] + tally->spent[CAUSE_OVERHEAD] +
                                  tally->spent[CAUSE_MEMORY]);
    }
    double seconds = (double)run->engine->end / (machine->clock_mhz * 1e6);
    double pes = (double)(machine->clusters * machine->pes_per_cluster);
    double ddr_bytes = (double)(run->chip->ddr.read_bytes + run->chip->ddr.written_bytes);
    const struct {
        const char *key;
        double picojoules;
    } parts[] = {
        {"pe", operations * cost->operation_pj + active_cycles * cost->active_cycle_pj},
        {"scratchpad", bytes_through(run->engine, "bank") * cost->scratchpad_byte_pj},
        {"noc", bytes_through(run->engine, "link") * cost->link_byte_pj},
        {"ddr", ddr_bytes * cost->ddr_byte_pj},
        {"idle", pes * cost->idle_pe_mw * 1e9 * seconds},
    };
    json_t *by_part = json_object();
    double joules = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        joules += parts[i].picojoules / 1e12;
        json_object_set_new(by_part, parts[i].key, json_real(parts[i].picojoules / 1e12));
    }
    return json_pack("{sb sf so so}", "estimate", true, "joules", joules, "watts",
                     figure_real(joules / seconds), "joules_by_part", by_part);
}
