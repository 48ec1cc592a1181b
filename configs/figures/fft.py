"""FFT: efficiency against the length, for each radix, with the slides' limit for it."""

from figure import draw, sweep

# Useful operations over issue slots in a butterfly, times the share of tiles that compute.
LIMITS = {2: 10 / 10 * 2 / 4, 4: 40 / 48 * 4 / 6, 8: 120 / 176 * 8 / 10}

rows = [
    row | {"Radix": radix, "limit": limit}
    for radix, limit in LIMITS.items()
    for row in sweep(
        "fft",
        f"sweep.mapping.radix={radix}",
        f"sweep.problem.n={{from: {radix ** (2 if radix > 2 else 4)}, to: 32768, times: {radix}}}",
    )
]
draw(
    "fft",
    rows,
    x="problem.n",
    y="efficiency",
    by="Radix",
    line="limit",
    title="64 radix-R FFTs on R x R compute tiles and 2R memory tiles",
    x_label="Transform length n (complex points)",
    y_range="0.3:0.6",
)
