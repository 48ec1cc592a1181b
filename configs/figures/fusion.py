"""Fusion: time, work and traffic against the rows in a strip, as shares of the unfused chain's."""

from figure import Row, bound, draw, sweep

WIDTH = 1920


def figures_of(row: Row) -> dict[str, float]:
    return {
        "time": row["cycles"],
        "operations executed": row["ops.executed"],
        "DDR bytes": row["bytes.ddr_read"] + row["bytes.ddr_written"],
    }


unfused = figures_of(sweep("fusion", "sweep={fuse: none}")[0])
rows = [
    {"Fused": name, "rows": row["strip"] // WIDTH, "share": value / unfused[name]}
    for row in sweep("fusion")
    for name, value in figures_of(row).items()
]
draw(
    "fusion",
    rows + bound("Fused", "unfused", "rows", "unfused", (1, 1), (24, 1)),
    x="rows",
    y="share",
    by="Fused",
    line="unfused",
    title="Three 3 x 3 blurs of 1920 x 1080 pixels, fused, on Coolidge with 2 MiB scratchpads",
    x_label="Strip (rows)",
    y_label="Share of the unfused chain's",
)
