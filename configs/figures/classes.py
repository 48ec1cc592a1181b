"""W/Q against N for each kernel, measured by `classify` on the files in configs/classify/."""

from figure import draw, tilesim_json

KERNELS = (
    "dot",
    "fft",
    "cfar",
    "matmul",
    "matmul-complex",
    "solve",
    "cholesky",
    "qr",
    "conv",
    "blur",
)

rows = []
for kernel in KERNELS:
    result = tilesim_json("classify", kernel)
    rows += [
        {"Kernel: class": f"{kernel}: {result['class']}"}
        | {key: point[key] for key in ("n", "w", "q", "w_over_q", "w_declared", "w_reachable")}
        for point in result["points"]
    ]
draw(
    "classes",
    rows,
    x="n",
    y="w_over_q",
    by="Kernel: class",
    title="Communication against computation, from recorded dataflow graphs",
    x_label="Problem size N (elements along an edge)",
    y_label="W/Q (input words an output / operations an input word)",
    y_scale="log",
)
