#include "frontends/opencl/host/limits.h"

bool limits_expect_opencl(const Machine *machine, GError **error) {
    return limits_has_opencl(machine) ||
           error_set(error, STATUS_BAD_INPUT,
                     "OpenCL needs scratchpads, DMA and DDR, which machine %s lacks (coolidge has "
                     "them)",
                     machine->name);
}

void limits_choose_local(const int64_t global[3], int64_t most, int64_t local[3]) {
    int64_t best = 0;
    for (int64_t x = most; x > 0; x--) {
        for (int64_t y = most / x; y > 0 && global[0] % x == 0; y--) {
            for (int64_t z = most / x / y; z > 0 && global[1] % y == 0; z--) {
                if (global[2] % z == 0 && x * y * z > best) {
                    best = x * y * z;
                    local[0] = x, local[1] = y, local[2] = z;
                }
            }
        }
    }
}

json_t *limits_describe(const Machine *machine) {
    if (!limits_has_opencl(machine))
        return NULL;
    json_int_t pes = machine->pes_per_cluster;
    const struct {
        const char *key;
        json_t *value;
    } entries[] = {
        {"device_name", json_string(machine->name)},
        {"device_type", json_string("Accelerator")},
        {"device_profile", json_string("EMBEDDED_PROFILE")},
        {"opencl_c_version", json_string("OpenCL C 1.2")},
        {"max_compute_units", json_integer(machine->clusters)},
        {"max_sub_devices", json_integer(machine->clusters)},
        {"max_clock_frequency_mhz", json_real(machine->clock_mhz)},
        {"max_work_item_dimensions", json_integer(3)},
        {"max_work_item_sizes", json_pack("[I I I]", pes, pes, pes)},
        {"max_work_group_size", json_integer(pes)},
        {"max_work_group_size_linearized", json_integer(MOST_GROUP_ITEMS)},
        {"preferred_vector_width_float", json_integer(machine->pe.lanes)},
        {"address_bits", json_integer(64)},
        {"global_memory_bytes", json_integer(machine->ddr.bytes)},
        {"max_memory_allocation_bytes", json_integer(limits_buffer_bytes(machine))},
        {"global_memory_cache_bytes", json_integer(machine->cache.bytes)},
        {"global_memory_cache_line_bytes", json_integer(machine->cache.line_bytes)},
        {"shared_cache_bytes", json_integer(machine_l2_bytes(machine))},
        {"local_memory_bytes", json_integer(machine->scratchpad.bytes - machine_l2_bytes(machine))},
        {"local_memory_bytes_with_no_cache", json_integer(machine->scratchpad.bytes)},
        {"max_constant_buffer_bytes", json_integer(CONSTANT_BUFFER_BYTES)},
        {"image_support", json_false()},
        {"extensions", json_string(DEVICE_EXTENSIONS)},
    };
    json_t *limits = json_object();
    for (size_t i = 0; i < G_N_ELEMENTS(entries); i++)
        json_object_set_new(limits, entries[i].key, entries[i].value);
    return limits;
}
