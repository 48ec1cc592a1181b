// Each file of this folder defines `task`. Its assertions fault, with their lines.
int task(int which);

__kernel void start(__global int *out, int which) {
    out[get_global_id(0)] = task(which);
}
