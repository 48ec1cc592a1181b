// Calls that are not inlined need no native mode: each PE has a stack.
int fibonacci(int n);

__kernel void pairs(__global int *out) {
    __local int shared[4];
    int item = get_local_id(0);
    shared[item] = fibonacci(get_global_id(0));
    barrier(CLK_LOCAL_MEM_FENCE);
    out[get_global_id(0)] = shared[3 - item] + fibonacci(item);
}
