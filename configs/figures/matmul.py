"""Matrix multiply: efficiency against N, beside Hoffmann and Lebak's formula."""

from figure import draw, sweep

rows = sweep("matmul")
for row in rows:
    r = row["mapping.r"]
    s = row["problem.n"] / r
    row["Array"] = f"R = {r}"
    row["formula"] = 2 * s**3 / (2 * s**3 + 3) * r / (r + 2)
draw(
    "matmul",
    rows,
    x="problem.n",
    y="efficiency",
    by="Array",
    line="formula",
    title="Systolic matrix multiply on the ideal array",
    x_label="Matrix edge N (elements)",
    y_range="0:1",
)
