// Gravity between bodies, a tile at a time: swizzles, and vectors of three.
//: problem:
//:   global: [32]
//:   args: {bodies: {shape: [32, 4], fill: random}, speeds: {shape: [32, 3], fill: random},
//:          tile: {local: 128}, step: 0.01f, wind: [0.5, -0.25, 2, 0]}
//: mapping: {local: [8]}
float3 pull(float4 on, float4 by) {
    float3 gap = by.xyz - on.xyz;
    float inverse = rsqrt(dot(gap, gap) + 0.1f);
    return gap * (by.w * inverse * inverse * inverse);
}

__kernel void nbody(__global const float4 *bodies, __global float3 *speeds, __local float4 *tile,
                    float step, float4 wind) {
    float4 me = bodies[get_global_id(0)];
    float3 force = (float3)(0.0f);
    for (uint group = 0; group < get_num_groups(0); group++) {
        tile[get_local_id(0)] = bodies[group * get_local_size(0) + get_local_id(0)];
        barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll 4
        for (int i = 0; i < get_local_size(0); i++)
            force += pull(me, tile[i]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    force.zx += wind.lo;
    speeds[get_global_id(0)] += step * cross(force, normalize(wind.zyx)) + length(me.even);
}
