"""Blur: time against the rows in a chunk, beside the schedule that makes two whole passes."""

from figure import bound, draw, sweep

rows = [
    row
    | {
        "Schedule": "chunked, " + ("2 buffers" if row["mapping.buffers"] == 2 else "1 buffer"),
        "milliseconds": row["seconds"] * 1e3,
    }
    for row in sweep("blur")
]
time = sweep("blur", "sweep={mapping.schedule: two-pass}")[0]["seconds"] * 1e3
draw(
    "blur",
    rows + bound("Schedule", "two-pass", "mapping.chunk", "two_pass", (1, time), (24, time)),
    x="mapping.chunk",
    y="milliseconds",
    by="Schedule",
    line="two_pass",
    title="3 x 3 blur of 1920 x 1080 pixels on Coolidge with 1 MiB scratchpads",
    x_label="Chunk (rows)",
    y_label="Time (ms)",
)
