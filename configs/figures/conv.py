"""Convolution: efficiency against the signal's length, on the ideal array and on RAW."""

from figure import bound, draw, sweep

LIMIT = 12 / 16

for name, machine, title in (("conv", "stream", "the ideal array"), ("conv-raw", "raw", "RAW")):
    rows = [
        row | {"Filter": f"{row['problem.taps']} taps"}
        for row in sweep("conv", f"machine={machine}")
    ]
    draw(
        name,
        rows + bound("Filter", "limit, 75%", "problem.n", "limit", (128, LIMIT), (16384, LIMIT)),
        x="problem.n",
        y="efficiency",
        by="Filter",
        line="limit",
        title=f"Convolution of two channels on 12 + 4 tiles of {title}",
        x_label="Signal length n (samples)",
        y_range="0:0.8",
    )
