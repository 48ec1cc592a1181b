// A matched filter over each pulse, in plain C with OpenMP. Returns the highest power.
float compress_pulses(const float *echoes, const float *chirp, float *power, int pulses,
                      int samples, int taps) {
    float peak = 0;
#pragma omp parallel for reduction(max : peak)
    for (int pulse = 0; pulse < pulses; pulse++) {
        const float *echo = echoes + pulse * samples;
        for (int range = 0; range + taps <= samples; range++) {
            float sum = 0;
            for (int tap = 0; tap < taps; tap++)
                sum += echo[range + tap] * chirp[tap];
            float square = power[pulse * samples + range] = sum * sum;
            peak = square > peak ? square : peak;
        }
    }
    return peak;
}
