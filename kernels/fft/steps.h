// The steps from x to y.
//
//     a smooth length         transform
//     any other (Bluestein)   weigh by a chirp and pad > transform > weigh by the chirp's spectrum
//                             > inverse transform > crop and weigh by the chirp
//     real samples            either of those on half as many points, with the even samples as the
//                             real parts and the odd ones as the imaginary > untangle
//
// An odd number of real samples is transformed whole, and cropped. The first step applies the
// window as it reads, and the last step the shift as it writes.
#pragma once

#include "kernels/fft/fft.h"

enum { FFT_MAX_STEPS = 6 };

typedef enum { TRANSFORM, WEIGH, UNTANGLE } StepKind;
// The table that a step multiplies by.
typedef enum { NO_FACTORS, TWIDDLES, CHIRP, CHIRP_SPECTRUM, HALF_TURN, FACTOR_KINDS } Factors;

typedef struct {
    StepKind kind;
    Factors factors;
    int64_t reads, writes; // points. A weighing pads with zeros.
    int64_t rotation;      // result k goes to place k + rotation, counted round
    bool is_inverse;       // it exchanges the parts of what it reads and writes
    double scale;          // unless it is a transform, whose passes go by fft_scale
} Step;

typedef struct {
    int count;
    Step steps[FFT_MAX_STEPS];
} Steps;

Steps fft_steps_of(const Fft *fft);
// A step that only makes complex points of real samples.
Step fft_packing_step(const Fft *fft);
// Writes the table of a weighing or an untangling, and returns how many points it has.
int64_t fft_write_factors(ts_plan *plan, const Fft *fft, Factors factors, double *words);

enum { NOWHERE = -1, FFT_MAX_RUNS = 3 };

// Points that a weighing or an untangling treats alike. Those from NOWHERE are zeros. An untangling
// pairs each with a mirror image, and those count down.
typedef struct {
    int64_t count;
    int64_t from, to;
    int64_t mirror_from, mirror_to;
} Run;

// Some of them may be empty.
void fft_runs_of(const Step *step, Run runs[FFT_MAX_RUNS]);
