// For test_bad_input.c, which knows the lines. One kernel has every fault, so it is compiled once.
__constant int table[4] = {1, 2, 3, 4};

__kernel void faulty(__global int *x, __local int *shared, int fault) {
    int me = get_local_id(0), own[4] = {0};
    event_t copy;
    switch (fault) {
    case 1: x[get_global_id(0) + 1] = 1; break;
    case 2: shared[me - 1] = 1; break;
    case 3: x[0] = own[me + 1]; break;
    case 4: x[0] = table[me + 1]; break;
    case 5: x[0] = *(__global int *)(size_t)x[1]; break;
    case 6: x[0] = vload3(2, x).x + vload4(1, x + 1).x; break;
    case 7: if (me < 2) barrier(CLK_LOCAL_MEM_FENCE); break;
    case 8: copy = async_work_group_copy(shared, x, 4, 0);
            own[0] = shared[me];
            wait_group_events(1, &copy); x[me] = own[0]; break;
    case 9: copy = async_work_group_copy(x + 4 * get_group_id(0), shared, 4, 0);
            shared[me] = 1; break;
    case 10: async_work_group_copy(shared, x + me, 1, 0); break;
    case 11: async_work_group_copy(shared, x, 5, 0); break;
    case 12: if (me) async_work_group_copy(shared, x, 4, 0); break;
    case 13: printf("%d %d", me); break;
    case 14: for (;;) x[1] /= x[0] / (x[2] + 1);
    }
}
