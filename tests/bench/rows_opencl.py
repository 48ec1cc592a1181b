"""OpenCL kernels, with timing, against Oclgrind without. Compiling is left out."""

import tempfile
from pathlib import Path

from timing import Job, Ratio, measure, run_command

FOLDER = tempfile.TemporaryDirectory()
N = 128


def oclgrind(tile: int, n: int) -> list[str]:
    file = Path(FOLDER.name, f"{tile}-{n}.sim")
    lines = ["configs/examples/matmul.cl", "matmul", f"{max(n, tile)} " * 2 + "1"]
    lines += [f"{tile} {tile} 1", *[f"<size={4 * N * N} float fill=0.5>"] * 3, f"<size=4 int> {n}"]
    file.write_text("\n".join(lines) + "\n", encoding="utf-8")
    return ["oclgrind-kernel", "--num-threads", "1", "--build-options", f"-DTILE={tile}", str(file)]


def ratio(build: str, mode: str, tile: int) -> Ratio:
    keys = [f"problem.defines.TILE={tile}", f"mapping={{mode: {mode}, local: [{tile}, {tile}]}}"]
    # An empty multiply leaves the compiled kernel in the cache.
    measure(run_command(build, "examples/matmul", *keys, "problem.args.n=0"))
    return Ratio(
        f"OpenCL multiply, N = {N}, {mode}, tiles of {tile} x {tile}",
        Job(run_command(build, "examples/matmul", *keys)),
        Job(oclgrind(tile, N), setup=oclgrind(tile, 0)),
        "Oclgrind",
        "at least 20; aim 50",
    )


def host_program(build: str) -> Ratio:
    ours = [f"{build}/tilesim", "exec", "--", f"{build}/bench/launches"]
    theirs = ["oclgrind", "--num-threads", "1", f"{build}/bench/launches"]
    measure([*ours, "0"])
    return Ratio(
        "OpenCL host program, 1000 launches of 1024 items",
        Job([*ours, "1000"]),
        Job([*theirs, "1000"], setup=[*theirs, "0"]),
        "Oclgrind",
        "none",
    )


def ratios(build: str) -> list[Ratio]:
    return [ratio(build, "linearized", 16), ratio(build, "spmd", 4), host_program(build)]
