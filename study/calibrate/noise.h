// What residuals say of the noise in them.
//
// It is taken to follow Student's t. So one wild row, such as a mistyped time or a run whose
// default mapping has flipped, counts as an outlier and does not bend the fit.
#pragma once

// From a sum of squares that has that many degrees of freedom. It is never near 0, however few.
double noise_deviation(double squares, int freedom);
// Twice the negative logarithm of the likelihood of that sum, if the noise were normal.
double noise_normal_misfit(double squares, int rows);

// The same for Student's t, of the residuals themselves.
double noise_misfit(const double *residuals, int rows);
// The factors by which least squares must scale the rows, to treat outliers as Student's t does.
void noise_weights(const double *residuals, int rows, double *weights);

// A run that fails counts as one that is far out.
double noise_or_failure(double residual);
