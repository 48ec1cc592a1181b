// Bit work: rotations, 64-bit products, a table of strings, a switch and a goto.
//: problem:
//:   global: [32]
//:   args: {text: {shape: [32, 16], fill: random, high: 256}, key: 0xfedcba9876543210, digest: {shape: [32]}}
__constant char digits[] = "0123456789abcdef";
__constant char words[][6] = {"north", "east", "south"};

__kernel void scramble(__global uchar16 *text, ulong key, __global ulong *digest) {
    int id = get_global_id(0), rounds = 0;
    uint4 block = as_uint4(text[id]);
    ulong state = key + id;
again:
    switch (state % 5) {
    case 0:
        block = rotate(block, (uint4)(7, 9, 13, 18));
    case 1:
        block ^= block.yzwx + (uint)state;
        break;
    case 3:
        block.odd = mul_hi(block.even, (uint2)0x9e3779b9);
        break;
    default:
        block += popcount(block) << clz(block.x | 1);
    }
    state = state * 6364136223846793005UL + upsample(block.x, block.w) / (rounds + 3) + words[rounds % 3][id & 3];
    if (++rounds < 9)
        goto again;
    uchar16 bytes = as_uchar16(block);
    bytes.sF = digits[state >> 60];
    text[id] = bytes;
    digest[id] = state;
}
