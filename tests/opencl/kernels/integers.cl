// Each integer built-in, on narrow and wide types.
//: problem:
//:   global: [16]
//:   args: {bytes: {shape: [16, 48], fill: random, high: 256}, out: {shape: [16, 4, 24, 2]}}
#define EACH(T)                                                                                    \
    {                                                                                              \
        T a = *(__global T *)bytes, b = *(__global T *)(bytes + 16), c = *(__global T *)(bytes + 32); \
        T all[] = {add_sat(a, b), sub_sat(a, b), hadd(a, b), rhadd(a, b), clamp(a, min(b, c), max(b, c)), \
                   clz(a), popcount(a), rotate(a, b), mul_hi(a, b), mad_hi(a, b, c), mad_sat(a, b, c), \
                   as_##T(abs(a)), as_##T(abs_diff(a, b)), bitselect(a, b, c), select(a, b, c),     \
                   a / (b | (T)1), a % (b | (T)1), a >> b, a << b, as_##T(a < b), as_##T(a && b)}; \
        for (int i = 0; i < sizeof all / sizeof *all; i++)                                         \
            out[i] = convert_long2(all[i]);                                                        \
        out += 24;                                                                                 \
    }

__kernel void integers(__global const uchar *bytes, __global long2 *out) {
    bytes += 48 * get_global_id(0);
    out += 4 * 24 * get_global_id(0);
    EACH(char2) EACH(ushort2) EACH(int2) EACH(ulong2)
    out[-1] = (long2)(mul24(bytes[0] - 128, bytes[1] << 8), upsample((char)bytes[2], bytes[3]));
}
