// The part of the device that is compiled to bitcode, and inlined into each kernel.
#include "frontends/opencl/device/abi.h"

void opencl_block(Core *core, int64_t site, int64_t number) {
    (void)site;
    Block *block = &core->blocks[number];
    block->runs++;
    core->tally.cycles += block->cycles;
    core->tally.compute += block->compute;
    core->tally.memory += block->memory;
    core->tally.operations += block->operations;
}

void opencl_loop(Core *core, int64_t site) {
    if (__builtin_expect(core->tally.cycles >= core->tally.piece_cycles, false))
        opencl_end_piece(core, site);
}

uint64_t opencl_query(Core *core, int64_t site, uint64_t query, uint64_t dimension) {
    (void)site;
    return core->answers[query][dimension < 3 ? dimension : 3];
}

uint64_t opencl_argument(Core *core, int64_t site, uint64_t slot) {
    (void)site;
    return core->arguments[slot];
}

void opencl_hand_over(Core *core, int64_t site, uint64_t slot, uint64_t value) {
    (void)site;
    core->passed[slot] = value;
}

uint64_t opencl_passed(Core *core, int64_t site, uint64_t slot) {
    (void)site;
    return core->passed[slot];
}

uint64_t opencl_own(Core *core, int64_t site, uint64_t pointer) {
    (void)site;
    return pointer + core->thread_bits;
}

static bool is_first_in_its_set(const DeviceTally *tally, uint64_t address, uint64_t bytes,
                                uint64_t is_local) {
    int64_t line = (int64_t)(address >> tally->line_shift);
    return tally->first_lines[(line & tally->set_mask) * tally->set_stride] ==
               line + tally->line_tags[!is_local] &&
           (bytes <= 4 || (int64_t)((address + bytes - 1) >> tally->line_shift) == line);
}

void *opencl_direct(Core *core, int64_t site, uint64_t pointer, uint64_t bytes, uint64_t is_local,
                    uint64_t writes) {
    const Window *window = &core->windows[pointer >> OFFSET_BITS & core->window_mask];
    uint64_t offset = pointer & ((UINT64_C(1) << OFFSET_BITS) - 1);
    if (__builtin_expect(offset + bytes > window->direct_bytes[is_local], false))
        return opencl_access(core, site, pointer);
    uint64_t address = window->address + offset + (is_local ? 0 : core->private_offset);
    DeviceTally *tally = &core->tally;
    if (writes || !tally->first_lines)
        tally->bank_accesses[address >> tally->bank_shift & (uint64_t)tally->bank_mask]++;
    else if (__builtin_expect(!is_first_in_its_set(tally, address, bytes, is_local), false))
        opencl_look_further(core, site, address, bytes, is_local);
    return (void *)(core->scratchpad + address);
}
