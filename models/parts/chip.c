#include "models/parts/chip.h"

void *chip_memory(Chip *chip, size_t bytes) {
    void *block = g_malloc0(bytes);
    g_ptr_array_add(chip->owned, block);
    return block;
}

Chip *chip_new(const Machine *machine, Engine *engine) {
    Chip *chip = g_new(Chip, 1);
    size_t clusters = (size_t)machine->clusters;
    *chip = (Chip){
        .machine = machine,
        .engine = engine,
        .scratchpads = g_new(Scratchpad, clusters),
        .caches = g_new0(Cache *, clusters * (size_t)machine->pes_per_cluster),
        .dmas = g_new0(struct Dma *, clusters * (size_t)machine->noc.networks),
        .kept_l2s = g_new0(Cache *, clusters),
        .owned = g_ptr_array_new_with_free_func(g_free),
    };
    for (int cluster = 0; cluster < machine->clusters; cluster++)
        scratchpad_init(&chip->scratchpads[cluster], engine, &machine->scratchpad, cluster);
    ddr_init(&chip->ddr, engine, machine);
    if (machine->noc.switching == SWITCHING_PACKET)
        chip->noc = noc_new(engine, &machine->noc);
    else
        chip->static_network = static_network_new(engine, &machine->noc);
    return chip;
}

void chip_free(Chip *chip) {
    for (int cluster = 0; cluster < chip->machine->clusters; cluster++) {
        scratchpad_clear(&chip->scratchpads[cluster]);
        g_free(chip->kept_l2s[cluster]);
    }
    ddr_clear(&chip->ddr);
    g_clear_pointer(&chip->noc, noc_free);
    g_clear_pointer(&chip->static_network, static_network_free);
    if (chip->recordings)
        chip->free_recordings(chip->recordings);
    g_ptr_array_unref(chip->owned);
    g_free(chip->scratchpads);
    g_free(chip->caches);
    g_free(chip->dmas);
    g_free(chip->kept_l2s);
    g_free(chip);
}

Cache *chip_cache(Chip *chip, int cluster, int pe) {
    Cache **cache = &chip->caches[cluster * chip->machine->pes_per_cluster + pe];
    if (!*cache)
        g_ptr_array_add(chip->owned, *cache = cache_new(&chip->machine->cache));
    return *cache;
}

int64_t chip_network_bytes(const Chip *chip) {
    return chip->noc ? noc_payload_bytes(chip->noc)
                     : static_network_payload_bytes(chip->static_network);
}

int64_t chip_scratchpad_peak_bytes(const Chip *chip) {
    int64_t peak = 0;
    for (int cluster = 0; cluster < chip->machine->clusters; cluster++)
        peak = MAX(peak, chip->scratchpads[cluster].space.peak_bytes);
    return peak;
}
