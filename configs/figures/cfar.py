"""CFAR on RAW: efficiency against the row's length, across the edge of the cache."""

from figure import Row, bound, draw, sweep

rows: list[Row] = [
    row | {"Samples": "complex" if row["problem.complex"] else "real"} for row in sweep("cfar")
]
for name, level in (("slides, 15%", 0.15), ("slides, 11%", 0.11)):
    rows += bound("Samples", name, "problem.n", "slides", (256, level), (16384, level))
for samples in ("real", "complex"):
    # While a row's buffers fit in the cache, DDR is read once: about as much for each gate.
    curve = [row for row in rows if row["Samples"] == samples]
    once = curve[0]["bytes.ddr_read"] / curve[0]["problem.n"]
    fitting = [row for row in curve if row["bytes.ddr_read"] / row["problem.n"] < 1.25 * once]
    fitting[-1]["edge"] = "last to fit"
draw(
    "cfar",
    rows,
    x="problem.n",
    y="efficiency",
    by="Samples",
    line="slides",
    mark="edge",
    title="CFAR on RAW, as a row outgrows a tile's 32 KiB cache",
    x_label="Row length (range gates)",
    x_scale="log",
    y_range="0:0.2",
)
