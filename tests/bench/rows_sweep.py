"""What a sweep costs for each point, against running each as a command."""

import tempfile
from pathlib import Path

from timing import Job, Ratio

FOLDER = tempfile.TemporaryDirectory()
TINY = "machine: coolidge\nkernel: dot\nproblem: {n: 16}\nsweep: {seed: {from: 1, to: 10000}}\n"


def ratios(build: str) -> list[Ratio]:
    file = Path(FOLDER.name, "tiny.yaml")
    file.write_text(TINY, encoding="utf-8")
    runs = 'for i in $(seq 200); do "$0" run "$1" --set "seed=$i" --json || exit; done'
    return [
        Ratio(
            "Sweep of 10,000 tiny points",
            Job([f"{build}/tilesim", "sweep", str(file), "-o", f"{FOLDER.name}/tiny.csv"], 10000),
            Job(["sh", "-c", runs, f"{build}/tilesim", str(file)], 200),
            "the speed of a `run` for each",
            "under 50 s",
        )
    ]
