"""Matrix multiply: efficiency against N, beside Hoffmann and Lebak's formula."""

from figure import draw, sweep

LARGEST = 512


def formula(n: float, r: int) -> float:
    s = n / r
    return 2 * s**3 / (2 * s**3 + 3) * r / (r + 2)


rows = []
for r in (4, 8, 16, 32):
    sizes = sorted({n for n in (r, 2 * r, 3 * r, 4 * r, 32, 64, 128, 256, LARGEST) if n >= r})
    for row in sweep("matmul", f"sweep.mapping.r={r}", f"sweep.problem.n={sizes}"):
        rows.append(row | {"Simulated": f"R = {r}", "formula": formula(row["problem.n"], r)})
    # More points, so that the formula's line is smooth.
    between = [r * (LARGEST / r) ** (step / 60) for step in range(1, 60)]
    rows += [{"problem.n": n, "Simulated": f"R = {r}", "formula": formula(n, r)} for n in between]
draw(
    "matmul",
    rows,
    x="problem.n",
    y="efficiency",
    by="Simulated",
    line="formula",
    style="points",
    title="Systolic matrix multiply on R x R compute tiles and 2R memory tiles",
    x_label="Matrix edge N (elements)",
    y_range="0:1",
)
