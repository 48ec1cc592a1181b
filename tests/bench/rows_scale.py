"""Each kernel in each style, its growth with the work, and the largest and smallest runs."""

import json
import statistics

from timing import Sample, measure, print_header, print_row, run_command

# A kernel, its problem, and the key that makes it about ten times the work.
KERNELS = [
    ("dot", "n: 4096", "batch", 64, 640),
    ("matmul", "n: 128, k: 128", "m", 128, 1280),
    ("qr", "n: 64", "m", 256, 2368),
    ("conv", "n: 4096, taps: 96", "channels", 8, 80),
    ("cfar", "n: 1024", "rows", 160, 1600),
    ("fft", "n: 4096", "batch", 16, 160),
    ("blur", "width: 1024", "height", 200, 2000),
    ("transpose", "n: 512, m: 512", "batch", 1, 10),
]
STYLES = [("stream", "stream"), ("blocked", "coolidge")]
EXTREMES = [
    ("QR at R = 32, N = 512", "qr-stream", ["mapping.r=32", "problem.n=512"], 1, "verified"),
    ("128 x 128 tiles, N = 256", "matmul-stream", ["mapping.r=128"], 3, "under 3 s and 1 GB"),
    ("A tiny experiment", "dot", ["problem={n: 16}"], 51, "under 10 ms"),
]
LARGE_MULTIPLY = ["problem.m=8192", "problem.k=8192", "problem.n=8192"]


def typical(command: list[str], repeats: int) -> Sample:
    samples = [measure(command) for _ in range(repeats)]
    seconds = statistics.median(sample.seconds for sample in samples)
    return Sample(seconds, max(sample.megabytes for sample in samples), samples[0].output)


def print_kernels(build: str) -> None:
    print()
    print_header(["Kernel", "Style", "PE cycles a second", "Memory", "Time at 10 x", "Memory"])
    for kernel, problem, key, *sizes in KERNELS:
        for style, machine in STYLES:
            keys = [f"machine={machine}", f"mapping={{style: {style}}}"]
            commands = (
                run_command(build, kernel, *keys, f"problem={{{problem}, {key}: {size}}}")
                for size in sizes
            )
            small, large = (typical([*command, "--json"], 3) for command in commands)
            report = json.loads(large.output)
            rate = report["cycles"] * len(report["pes"]) / large.seconds
            figures = [f"{rate / 1e6:.0f} million", f"{small.megabytes:.0f} MB"]
            growth = [f"{large.seconds / small.seconds:.1f} x", f"{large.megabytes:.0f} MB"]
            print_row([f"`{kernel}`", style, *figures, *growth])


def tables(build: str, word: str) -> None:
    if word.lower() in "each kernel":
        print_kernels(build)
    if word.lower() in "largest and smallest":
        print()
        print_header(["Run", "CPU", "Memory", "Target"])
        for name, file, assignments, repeats, target in EXTREMES:
            sample = typical(run_command(build, file, *assignments), repeats)
            print_row([name, f"{sample.seconds:.2g} s", f"{sample.megabytes:.0f} MB", target])
        command = run_command(build, "validation/wormhole-gemm", *LARGE_MULTIPLY)
        sample = typical([*command, "--timing-only"], 3)
        name = "8192 x 8192 x 8192 on Wormhole, `--timing-only`"
        print_row([name, f"{sample.seconds:.2g} s", f"{sample.megabytes:.0f} MB", "none"])
