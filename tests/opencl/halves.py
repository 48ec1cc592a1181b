"""Runs each operation on halves in a kernel, and holds the results to NumPy's.

Usage: halves.py TILESIM FOLDER WIDTH [ITEMS]
It prints the operations that differ, and how many ran. With 66100 items, x is every half.
"""

import math
import subprocess
import sys
from pathlib import Path

import numpy as np

np.seterr(all="ignore")
tilesim, folder, width = sys.argv[1], Path(sys.argv[2]), int(sys.argv[3])
count = width * (int(sys.argv[4]) if sys.argv[4:] else 3072 // width)
random = np.random.default_rng(16)

# ---- Operands: every pair of special values, and then random bits ----

SPECIAL = np.float16([0, 2**-24, 2**-14 - 2**-24, 2**-14, 0.5, 1, 1.5, 2.5, 2048, 65504, np.inf])
SPECIAL = np.float16([*SPECIAL, *-SPECIAL, np.nan])


def halves(first):
    rest = random.permutation(2**16).astype(np.uint16).view(np.float16)
    return np.resize(np.concatenate([first, rest]), count)


x, y = halves(np.repeat(SPECIAL, len(SPECIAL))), halves(np.tile(SPECIAL, len(SPECIAL)))
z = halves(random.choice(SPECIAL, len(SPECIAL) ** 2))
# This product is a tie, and the addend, which decides it, would be lost in a float.
x[-1], y[-1], z[-1] = 1366, 3, 2**-24
X, Y, Z = (each.astype(np.longdouble) for each in (x, y, z))
# At halves and at the ties between them, or a little to either side.
ties = X + random.choice([0, 0.5], count) * np.spacing(x).astype(np.longdouble)
ties = np.where(np.isfinite(ties), ties, np.where(abs(X) == 65504, 65520 * np.sign(X), X))
f = np.float32(ties * (1 + random.integers(-1, 2, count) * 2.0**-23))
d = np.float64(ties * (1 + random.integers(-1, 2, count) * 2.0**-52))
whole = random.integers(-(2**63), 2**63, count) >> random.choice([0, 32, 46, 48, 50, 60], count)
n = random.integers(-30, 30, count).astype(np.int32)

# ---- References ----

FINITE = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(np.longdouble)
STEPS = np.append(FINITE, 65536)


def to_half(exact, mode="_rte"):
    """Chooses between the two neighbours in a table of all the halves."""
    exact = np.asarray(exact, np.longdouble)
    size, is_negative = abs(exact), np.signbit(exact)
    below = np.searchsorted(FINITE, size, "right") - 1
    middle = (STEPS[below] + STEPS[below + 1]) / 2
    goes_up = {
        "_rte": (size > middle) | (size == middle) & (below % 2 == 1),
        "_rtz": False,
        "_rtp": (size > FINITE[below]) & ~is_negative,
        "_rtn": (size > FINITE[below]) & is_negative,
    }[mode]
    bits = np.select([np.isnan(size), np.isinf(size)], [0x7E00, 0x7C00], below + goes_up)
    return (bits + 0x8000 * is_negative).astype(np.uint16).view(np.float16)


def truth(holds):
    return np.where(holds, 1 if width == 1 else -1, 0)


# An expression, its value, and where it is defined. Values are exact, but the zeros of a minimum or
# a maximum, and a few others, may have either sign: adding 0 takes that off.
CASES = [
    ("x + y", x + y),
    ("x - y", x - y),
    ("x * y", x * y),
    ("x / y", x / y),
    ("-x", -x),
    ("x + y + z", x + y + z),
    ("x / y / z", x / y / z),
    ("x * 0.1h", x * np.float16(0.1)),
    ("x * y + z", to_half(X * Y + Z)),
    ("fma(x, y, z)", to_half(X * Y + Z)),
    ("mad(x, y, z)", to_half(X * Y + Z)),
    ("x < y ? x : z", np.where(x < y, x, z)),
    ("sqrt(x)", np.sqrt(x)),
    ("rsqrt(x)", to_half(1 / np.sqrt(x.astype(np.float32)))),
    ("fabs(x)", abs(x)),
    ("copysign(x, y)", np.copysign(x, y)),
    ("fmin(x, y) + 0", np.fmin(X, Y) + 0),
    ("fmax(x, y) + 0", np.fmax(X, Y) + 0),
    ("clamp(x, -2.0h, 3.0h)", np.fmin(np.fmax(X, -2), 3)),
    ("fdim(x, y)", np.where(x <= y, 0, x - y)),
    ("round(x)", np.copysign(np.floor(abs(X) + 0.5), X)),
    ("nextafter(x, y)", np.where(x == y, y, np.nextafter(x, y))),
    ("ldexp(x, n)", np.ldexp(X, n)),
    ("pown(x, n)", X**n),
    ("fmod(x, y)", np.fmod(X, Y)),
    ("hypot(x, y)", np.hypot(X, Y), np.isfinite(x + y)),
    ("atan2(x, y)", np.arctan2(X, Y)),
    ("erf(x)", np.vectorize(math.erf)(x.astype(float))),
    ("frexp(x, &exponent)", np.frexp(X)[0]),
    ("exponent", np.frexp(X)[1], np.isfinite(x)),
    ("modf(x, &part)", np.modf(X)[0]),
    ("part", np.modf(X)[1]),
    ("fract(x, &part) + 0", np.minimum(X - np.floor(X), 1 - 2**-11), np.isfinite(x)),
    ("step(x, y)", np.where(y < x, 0, 1)),
    ("sign(x)", np.where(x == 0, X, np.nan_to_num(np.sign(X)))),
    ("nan(TO(ushort, n))", X * np.nan),
    ("select(x, y, TO(short, isless(x, z)))", np.where(x < z, y, x)),
    ("bitselect(x, y, (T)-0.0h)", np.copysign(x, y)),
    ("x <= y", truth(x <= y)),
    ("x != y", truth(x != y)),
    ("isnormal(x)", truth(np.isfinite(x) & (abs(x) >= 2**-14))),
    ("isinf(x)", truth(np.isinf(x))),
    ("isnan(x) | isinf(x) | (x == 0)", truth(~np.isfinite(x) | (x == 0))),
    ("signbit(x)", truth(np.signbit(x))),
    ("TO(float, x) * 0.5f", X / 2),
    ("TO(double, x) * 0.5", X / 2),
    ("JOIN(JOIN(convert_char, N), _sat)(x)", np.clip(np.trunc(np.nan_to_num(X)), -128, 127) + 0),
]
CASES += [
    (f"{name}(x)", getattr(np, name.replace("asin", "arcsin"))(X))
    for name in "floor ceil trunc rint exp exp2 log log1p sin tanh asin cbrt".split()
]
for mode, rounded in ("_rte", np.rint), ("_rtz", np.trunc), ("_rtp", np.ceil), ("_rtn", np.floor):
    CASES += [
        (f"ROUND(half, {mode}, f)", to_half(f, mode)),
        (f"ROUND(half, {mode}, d)", to_half(d, mode)),
        (f"ROUND(half, {mode}, whole)", to_half(whole, mode)),
        (f"ROUND(half, {mode}, TO(ushort, whole))", to_half(whole.astype(np.uint16), mode)),
        (f"ROUND(int, {mode}, x)", rounded(X) + 0, np.isfinite(x)),
    ]

# ---- The run ----

suffix = width if width > 1 else ""
results = "\n".join(
    f"    STORE(TO(half, {case[0]}), i, out + {row * count});" for row, case in enumerate(CASES)
)
(folder / "halves.cl").write_text(
    f"""#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#define PASTE(a, b) a##b
#define JOIN(a, b) PASTE(a, b)
#define N {suffix}
#define T half{suffix}
#define TO(type, x) JOIN(convert_##type, N)(x)
#define ROUND(type, mode, x) JOIN(JOIN(convert_##type, N), mode)(x)
#define LOAD(p) {f"vload{width}(i, p)" if suffix else "p[i]"}
#define STORE(x, i, p) {f"vstore{width}(x, i, p)" if suffix else "(p)[i] = x"}
kernel void halves(global half *xs, global half *ys, global half *zs, global float *fs,
                   global double *ds, global long *wholes, global int *ns, global half *out) {{
    size_t i = get_global_id(0);
    T x = LOAD(xs), y = LOAD(ys), z = LOAD(zs), part;
    float{suffix} f = LOAD(fs);
    double{suffix} d = LOAD(ds);
    long{suffix} whole = LOAD(wholes);
    int{suffix} n = LOAD(ns), exponent;
{results}
}}
"""
)
inputs = {"xs": x, "ys": y, "zs": z, "fs": f, "ds": d, "wholes": whole, "ns": n}
for name, values in inputs.items():
    np.save(folder / name, values)
(folder / "halves.yaml").write_text(
    f"""machine: coolidge
kernel: halves.cl
problem: {{global: {count // width}}}
inputs: {{{", ".join(f"{name}: {name}.npy" for name in inputs)}}}
outputs: {{out: {{file: out.npy, shape: [{len(CASES)}, {count}]}}}}
"""
)
run = subprocess.run([tilesim, "run", folder / "halves.yaml"], capture_output=True, text=True)
if not (folder / "out.npy").exists():
    sys.exit(run.stderr)
out = np.load(folder / "out.npy")
assert out.dtype == np.float16
for found, (expression, exact, *where) in zip(out, CASES):
    wanted = to_half(exact)
    differs = found.view(np.uint16) != wanted.view(np.uint16)
    wrong = np.flatnonzero(differs & ~(np.isnan(found) & np.isnan(wanted)) & (where or [True])[0])
    for at in wrong[:1]:
        operands = {name[:-1]: values[at] for name, values in inputs.items()}
        print(f"{expression} is {found[at]}, not {wanted[at]}, with {operands} ({len(wrong)} such)")
print(len(out), "operations")
