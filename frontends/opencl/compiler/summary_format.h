// What the helper's opencl pass says of a kernel, as JSON:
//
//     entry       its name
//     required    its reqd_work_group_size, or an empty list
//     hinted      its work_group_size_hint, likewise
//     arguments   name, type, qualifiers, space, is_pointer, is_written, slot, bytes (of an
//                 element), and fields: [kind, bytes, offset] for each number in an element
//     objects     name, space, bytes, and storage. Object i + 1 is entry i, and its values,
//                 if any, are in the symbol tilesim_data_<i>.
//     lines       [file, line]
//     sites       [line, space, bytes, flags]; for a sync point, `bytes` is its kind
//     blocks      [shape, rows]. A row is [line, kind, elements, bits, result_bits, flags, space,
//                 operands]: an instruction, or a move for a value from outside. Its operands are
//                 the rows whose results it needs. A basic block is cut in two at each call of the
//                 device that takes time.
//     steps       how many symbols tilesim_step_<i> there are: the kernel, then each function
//                 that is not inlined
//     native      the fields of NativeNeeds
//     slots       how many 64-bit words the arguments take
//     frame_bytes the room for an item's registers at a sync point
//     has_variables  true if it uses a static variable of the user's C files
//     has_dropped_hints  true if unrolling all that the source asks would make it too large
#pragma once

#include "models/machine/instruction_kind.h"

enum {
    ROW_OVERHEAD = 1, // a branch, or integer work on nothing that was loaded
    ROW_KEPT = 2,     // its result is needed after the block
};
