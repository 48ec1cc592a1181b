"""QR: the compute tiles' efficiency against N, with the first size that reaches 80% marked."""

from figure import bound, draw, sweep

rows = [
    row
    for times in (2, 4, 6, 8, 9, 10, 16)
    for row in sweep("qr", f"sweep.problem.n={{follow: mapping.r, times: {times}}}")
]
for r in {row["mapping.r"] for row in rows}:
    curve = [row for row in rows if row["mapping.r"] == r]
    first = next(row for row in curve if row["efficiency_compute"] >= 0.8)
    first["n80"] = "N80"
    for row in curve:
        row["Array"] = f"R = {r}: N80 = {first['problem.n']}"
draw(
    "qr",
    rows + bound("Array", "80%", "problem.n", "target", (8, 0.8), (512, 0.8)),
    x="problem.n",
    y="efficiency_compute",
    by="Array",
    line="target",
    mark="n80",
    title="Systolic complex QR by fast Givens rotations",
    x_label="Matrix edge N (elements)",
    x_scale="log",
    y_range="0:1",
)
