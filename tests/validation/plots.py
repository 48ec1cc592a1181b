"""Draws our figures beside the references."""

import csv
import subprocess
from pathlib import Path

from cases import Case


def draw(tilesim: str, stem: Path, cases: list[Case], **flags: str) -> None:
    with open(f"{stem}.csv", "w", newline="") as file:
        csv.writer(file).writerows([("Case", "point", "tilesim", "reference"), *sorted(cases)])
    command = [tilesim, "plot", f"{stem}.csv", "-o", f"{stem}.svg"]
    flags = {"x": "point", "y": "tilesim", "line": "reference", "by": "Case"} | flags
    command += [f"--{flag.replace('_', '-')}={value}" for flag, value in flags.items()]
    subprocess.run(command, check=True)


def draw_all(tilesim: str, folder: Path, tables: dict[str, list[Case]]) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for size in ("8 x 8", "4 x 4"):
        draw(
            tilesim,
            folder / f"booksim-{size.replace(' ', '')}",
            [case for case in tables["light"] + tables["heavy"] if case.group.startswith(size)],
            title=f"{size} networks: tilesim, and BookSim2 (dashed)",
            x_label="Load (flits a node a cycle)",
            y_label="Packet latency (cycles)",
            x_scale="linear",
            y_scale="linear",
            y_range="0:140",
        )
    draw(
        tilesim,
        folder / "wormhole-latencies",
        [case for case in tables["latencies"] if case.group.endswith("22 hops")],
        title="Transfers between scratchpads: tilesim, and Wormhole (dashed)",
        x_label="Size of each transfer (bytes)",
        y_label="Time (cycles)",
        y_scale="log",
    )
    if "traces" in tables:
        draw(
            tilesim,
            folder / "wormhole-traces",
            tables["traces"],
            x="reference",
            style="points",
            title="Wormhole's traces",
            x_label="Measured on silicon (cycles)",
            y_label="Simulated (cycles)",
            x_scale="log",
            y_scale="log",
        )
    print(f"The plots are in {folder}/\n")
