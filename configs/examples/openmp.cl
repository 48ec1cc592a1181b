// OpenCL only starts a task on each cluster. The work is in openmp.c.
float compress_pulses(__global const float *echoes, __global const float *chirp,
                      __global float *power, int pulses, int samples, int taps);

__kernel void compress(__global const float *echoes, __global const float *chirp,
                       __global float *power, __global float *peaks, int pulses, int samples,
                       int taps) {
    int first = pulses * get_global_id(0) / get_global_size(0);
    int end = pulses * (get_global_id(0) + 1) / get_global_size(0);
    peaks[get_global_id(0)] = compress_pulses(echoes + first * samples, chirp,
                                              power + first * samples, end - first, samples, taps);
}
