"""Compares each kernel's default mapping with what `tune` finds, on seeded machines and sizes.

A kernel's problems come from defaults/KERNEL.py, whose `experiment(random, has_dma)` returns the
keys of one, such as {"problem": {"n": 64}}.
"""

import argparse
import json
import runpy
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path
from random import Random

PROBLEMS = Path(__file__).parent / "defaults"
MOST_RATIO = 1.25
MESH_EVERY = 4


def clustered_machine(random):
    return {
        "base": "coolidge",
        "clusters": random.choice([1, 2, 5, 8, 16, 32, 64]),
        "pes_per_cluster": random.choice([1, 4, 8, 16]),
        "pe.lanes": random.choice([1, 2, 4, 8]),
        "scratchpad.bytes": random.choice(["32 KiB", "128 KiB", "512 KiB", "4 MiB"]),
        "l2.bytes": 0,
        "ddr.channels": random.choice([1, 2, 4]),
    }


def mesh_machine(random):
    edge = random.choice([4, 6, 8])
    return {"base": "raw", "noc.columns": edge, "noc.rows": edge, "scratchpad.bytes": "32 KiB"}


def experiment_of(kernel, seed):
    random = Random(f"{kernel} {seed}")
    has_dma = seed % MESH_EVERY != MESH_EVERY - 1
    machine = clustered_machine(random) if has_dma else mesh_machine(random)
    keys = runpy.run_path(str(PROBLEMS / f"{kernel}.py"))["experiment"](random, has_dma)
    return {"machine": machine, "kernel": kernel, **keys}


def measure(options, experiment):
    """Returns the default's time over the best, or None if it does not run, and a remark."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "default.yaml")
        path.write_text(json.dumps(experiment))
        command = ["tune", path, "-o", Path(folder, "best.yaml"), "-j", options.jobs]
        if options.only_run:
            command = ["run", path]
        done = subprocess.run([options.tilesim, *command, "--json"], capture_output=True, text=True)
    if done.returncode:
        return None, done.stderr.strip() or f"exit {done.returncode}"
    result = json.loads(done.stdout)
    default = result["cycles" if options.only_run else "base_cycles"]
    if default is None:
        return None, "the default does not run"
    return default / result["cycles"], f"{default} cycles; {' '.join(result.get('set', []))}"


def compare(options, kernel):
    """Returns whether every default runs, and is near enough to the best."""
    ratios, failures = [], 0
    for seed in range(options.first, options.first + options.seeds):
        experiment = experiment_of(kernel, seed)
        ratio, remark = measure(options, experiment)
        failures += ratio is None
        ratios += [ratio] if ratio else []
        if ratio is None or ratio > MOST_RATIO or options.verbose:
            verdict = f"{ratio:.2f}" if ratio else "FAILS"
            print(f"  seed {seed}: {verdict} ({remark})\n    {json.dumps(experiment)}", flush=True)
    slow = sum(ratio > MOST_RATIO for ratio in ratios)
    summary = f"{kernel:10} {len(ratios)} of {options.seeds} run"
    if ratios and not options.only_run:
        summary += f", mean {statistics.geometric_mean(ratios):.2f}, worst {max(ratios):.2f}"
        summary += f", {slow} above {MOST_RATIO}"
    print(summary, flush=True)
    return not failures and not slow


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("kernels", nargs="*", help="by default, all")
    parser.add_argument("--tilesim", default="build/tilesim")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--seeds", type=int, default=12, help="how many; every fourth is a mesh")
    parser.add_argument("--jobs", default="1", help="simulations to run at a time")
    parser.add_argument("--only-run", action="store_true", help="run the defaults, and do not tune")
    parser.add_argument("--verbose", action="store_true", help="print every case")
    options = parser.parse_args()
    kernels = options.kernels or sorted(path.stem for path in PROBLEMS.glob("*.py"))
    return 0 if all([compare(options, kernel) for kernel in kernels]) else 1


if __name__ == "__main__":
    sys.exit(main())
