"""QR: the compute tiles' efficiency against N, with the first size that reaches 80% marked."""

from figure import bound, draw, sweep

rows = [
    row | {"Array": f"R = {row['mapping.r']}"}
    for times in (2, 4, 6, 8, 9, 10, 16)
    for row in sweep("qr", f"sweep.problem.n={{follow: mapping.r, times: {times}}}")
]
for array in {row["Array"] for row in rows}:
    reached = [row for row in rows if row["Array"] == array and row["efficiency_compute"] >= 0.8]
    if reached:
        reached[0]["n80"] = f"N80 = {reached[0]['problem.n']}"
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
