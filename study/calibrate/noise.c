#include "study/calibrate/noise.h"

#include <math.h>

static const double tail_freedom = 4;
// Every estimate counts this many more residuals of this size.
static const double usual_noise = 0.01, usual_rows = 2;

double noise_or_failure(double residual) {
    static const double of_a_failure = 10;
    return isnan(residual) ? of_a_failure : residual;
}

double noise_deviation(double squares, int freedom) {
    double usual_squares = usual_rows * usual_noise * usual_noise;
    return sqrt((squares + usual_squares) / (fmax(freedom, 0) + usual_rows));
}

double noise_normal_misfit(double squares, int rows) {
    return 2 * (rows + usual_rows) * log(noise_deviation(squares, rows));
}

// Twice as long is as far out as half as long. No time is shorter than a millionth of another.
static double log_ratio(double residual) {
    return log(fmax(1 + noise_or_failure(residual), 1e-6));
}

static double squared_weight(double residual, double scale) {
    return (tail_freedom + 1) / (tail_freedom + pow(residual / scale, 2));
}

static double scale_of(const double *residuals, int rows) {
    enum { PASSES = 30 };
    double scale = 1;
    for (int pass = 0; pass < PASSES; pass++) {
        double squares = 0;
        for (int row = 0; row < rows; row++) {
            double residual = log_ratio(residuals[row]);
            squares += squared_weight(residual, scale) * residual * residual;
        }
        scale = noise_deviation(squares, rows);
    }
    return scale;
}

double noise_misfit(const double *residuals, int rows) {
    double scale = scale_of(residuals, rows);
    double misfit = 2 * (rows + usual_rows) * log(scale) + usual_rows * pow(usual_noise / scale, 2);
    for (int row = 0; row < rows; row++) {
        double deviations = log_ratio(residuals[row]) / scale;
        misfit += (tail_freedom + 1) * log1p(deviations * deviations / tail_freedom);
    }
    return misfit;
}

void noise_weights(const double *residuals, int rows, double *weights) {
    double scale = scale_of(residuals, rows);
    for (int row = 0; row < rows; row++) {
        double logarithm = log_ratio(residuals[row]);
        // The row is taken over its simulated time. Over its measured one, a time that was typed
        // far too short would have the steepest slopes, and so the most say.
        weights[row] = exp(-logarithm) * sqrt(fmin(squared_weight(logarithm, scale), 1));
    }
}
