// The functions of <math.h> that take pointers or work on bits, and those of <complex.h>. They are
// made of the real functions that a PE has costs for.
#include "frontends/opencl/library/runtime/runtime.h"

#include <complex.h>
#include <math.h>

// F is the suffix of the type's functions.
#define REAL_FUNCTIONS(real, integer, F)                                                           \
    real scalbn##F(real x, int exponent) {                                                         \
        return ldexp##F(x, exponent);                                                              \
    }                                                                                              \
    real frexp##F(real x, int *exponent) {                                                         \
        *exponent = x == 0 || !isfinite(x) ? 0 : ilogb##F(x) + 1;                                  \
        return ldexp##F(x, -*exponent);                                                            \
    }                                                                                              \
    real modf##F(real x, real *whole) {                                                            \
        *whole = trunc##F(x);                                                                      \
        return copysign##F(isinf(x) ? 0 : x - *whole, x);                                          \
    }                                                                                              \
    real fdim##F(real x, real y) {                                                                 \
        return x <= y ? 0 : x - y;                                                                 \
    }                                                                                              \
    void sincos##F(real x, real *sine, real *cosine) {                                             \
        *sine = sin##F(x);                                                                         \
        *cosine = cos##F(x);                                                                       \
    }                                                                                              \
    real nextafter##F(real x, real towards) {                                                      \
        if (x == towards || isunordered(x, towards))                                               \
            return isnan(x) ? x : towards;                                                         \
        union {                                                                                    \
            real number;                                                                           \
            integer bits;                                                                          \
        } next = {x == 0 ? copysign##F(0, towards) : x};                                           \
        next.bits += x == 0 || (x < towards) == (x > 0) ? 1 : -1;                                  \
        return next.number;                                                                        \
    }

#define COMPLEX_OF(real, x, y) __builtin_complex((real)(x), (real)(y))

// A part of a number that has an infinite one, scaled down to its direction.
#define DIRECTION(F, x) copysign##F(isinf(x) ? 1 : 0, x)
// A part of a finite number, or of a NaN, beside an infinite one.
#define WITHOUT_NAN(F, x) (isnan(x) ? copysign##F(0, x) : (x))

// Clang multiplies in place, and calls `multiply` only if both parts come out as NaN. The division
// is Smith's, which does not overflow on the way.
#define COMPLEX_ARITHMETIC(real, F, multiply, divide)                                              \
    NOT_INLINED real complex multiply(real a, real b, real c, real d) {                            \
        bool left_is_infinite = isinf(a) || isinf(b), right_is_infinite = isinf(c) || isinf(d);    \
        real x = a * c - b * d, y = a * d + b * c;                                                 \
        if (!isnan(x) || !isnan(y) || !(left_is_infinite || right_is_infinite))                    \
            return COMPLEX_OF(real, x, y);                                                         \
        a = left_is_infinite ? DIRECTION(F, a) : WITHOUT_NAN(F, a);                                \
        b = left_is_infinite ? DIRECTION(F, b) : WITHOUT_NAN(F, b);                                \
        c = right_is_infinite ? DIRECTION(F, c) : WITHOUT_NAN(F, c);                               \
        d = right_is_infinite ? DIRECTION(F, d) : WITHOUT_NAN(F, d);                               \
        return COMPLEX_OF(real, INFINITY * (a * c - b * d), INFINITY * (a * d + b * c));           \
    }                                                                                              \
    real complex divide(real a, real b, real c, real d) {                                          \
        if (c == 0 && d == 0)                                                                      \
            return COMPLEX_OF(real, a / c, b / c);                                                 \
        bool is_flat = fabs##F(c) >= fabs##F(d);                                                   \
        real large = is_flat ? c : d, small = is_flat ? d : c;                                     \
        real first = is_flat ? a : b, second = is_flat ? b : a;                                    \
        real ratio = isinf(small) ? copysign##F(1, small * large) : small / large;                 \
        real scale = large + small * ratio, y = (second - first * ratio) / scale;                  \
        return COMPLEX_OF(real, (first + second * ratio) / scale, is_flat ? y : -y);               \
    }

#define COMPLEX_FUNCTIONS(real, F)                                                                 \
    real cabs##F(real complex z) {                                                                 \
        return hypot##F(__real__ z, __imag__ z);                                                   \
    }                                                                                              \
    real carg##F(real complex z) {                                                                 \
        return atan2##F(__imag__ z, __real__ z);                                                   \
    }                                                                                              \
    real complex cexp##F(real complex z) {                                                         \
        real size = exp##F(__real__ z), angle = __imag__ z;                                        \
        return COMPLEX_OF(real, size * cos##F(angle), angle == 0 ? angle : size * sin##F(angle));  \
    }                                                                                              \
    real complex clog##F(real complex z) {                                                         \
        return COMPLEX_OF(real, log##F(cabs##F(z)), carg##F(z));                                   \
    }                                                                                              \
    real complex cpow##F(real complex z, real complex power) {                                     \
        return z == 0 ? power == 0 : cexp##F(power * clog##F(z));                                  \
    }                                                                                              \
    real complex csqrt##F(real complex z) {                                                        \
        real x = __real__ z, y = __imag__ z;                                                       \
        real large = sqrt##F(fabs##F(x) / 2 + cabs##F(z) / 2);                                     \
        real small = large == 0 ? 0 : fabs##F(y) / 2 / large;                                      \
        if (isinf(y))                                                                              \
            return COMPLEX_OF(real, INFINITY, y);                                                  \
        return COMPLEX_OF(real, x < 0 ? small : large, copysign##F(x < 0 ? large : small, y));     \
    }                                                                                              \
    real complex csinh##F(real complex z) {                                                        \
        real x = __real__ z, y = __imag__ z;                                                       \
        return COMPLEX_OF(real, sinh##F(x) * cos##F(y), cosh##F(x) * sin##F(y));                   \
    }                                                                                              \
    real complex ccosh##F(real complex z) {                                                        \
        real x = __real__ z, y = __imag__ z;                                                       \
        return COMPLEX_OF(real, cosh##F(x) * cos##F(y), sinh##F(x) * sin##F(y));                   \
    }                                                                                              \
    real complex csin##F(real complex z) {                                                         \
        real complex turned = csinh##F(COMPLEX_OF(real, -__imag__ z, __real__ z));                 \
        return COMPLEX_OF(real, __imag__ turned, -__real__ turned);                                \
    }                                                                                              \
    real complex ccos##F(real complex z) {                                                         \
        return ccosh##F(COMPLEX_OF(real, -__imag__ z, __real__ z));                                \
    }

REAL_FUNCTIONS(float, int32_t, f)
REAL_FUNCTIONS(double, int64_t, )
COMPLEX_ARITHMETIC(float, f, __mulsc3, __divsc3)
COMPLEX_ARITHMETIC(double, , __muldc3, __divdc3)
COMPLEX_FUNCTIONS(float, f)
COMPLEX_FUNCTIONS(double, )
