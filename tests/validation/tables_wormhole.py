"""Patterns of traffic measured on Wormhole: a table for each group of wormhole-noc/measured.csv.

The folder's own program.py turns a row into a `transfers` program, and a report into the figure
that was measured.
"""

import csv
import runpy
import tempfile
from pathlib import Path
from typing import Any

from cases import Case, Simulator, Table, each

Row = dict[str, str]

# For each group: its title, and the bounds on its mean and worst errors, over all its rows and over
# the quick ones. Short runs on DRAM are the worse, as their times include a barrier.
GROUPS = {
    "one": ("one issuer", (4, 15), (4, 15)),
    "dram_one": ("DRAM from one core", (6, 22), (6, 22)),
    "multicast": ("multicast", (6, 19), (4.5, 19)),
    "all_writes": ("all-to-all writes", (12, 35), (10, 35)),
    "dram_all": ("DRAM from all cores", (12, 35), (13.5, 35)),
    "all_reads": ("all-to-all reads", (22, 70), (14, 50)),
}
# The tests run the rows up to this size. A transfer costs the host about as much as 512 bytes do.
QUICK_BYTES = 3 << 20
TRANSFER_BYTES = 512


def is_held_out(index: int) -> bool:
    """No key was fitted to every third row."""
    return index % 3 == 2


def is_quick(recipe: dict[str, Any], row: Row) -> bool:
    issuers = recipe["nodes"](row, "issuer")
    is_to_each = row["memory"] == "l1" and row["op"] != "multicast"
    peers = len(recipe["nodes"](row, "peer")) if is_to_each else 1
    transfers = len(issuers) * peers * int(row["transactions"])
    return transfers * (int(row["bytes_each"]) + TRANSFER_BYTES) <= QUICK_BYTES


def run_row(simulator: Simulator, recipe: dict[str, Any], row: Row) -> Case:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(recipe["program"](row))
        file.flush()
        report = simulator.report("validation/wormhole", {"inputs.program": file.name})
    issuers = recipe["nodes"](row, "issuer")
    source = f"{len(issuers)} cores" if len(issuers) > 1 else str(issuers[0])
    if row["memory"] == "l1":
        peers = f"{len(recipe['nodes'](row, 'peer'))} in {row['pattern']}"
    else:
        peers = f"{row['memory']} on noc {row['noc']}"
    size = f"{row['transactions']} x {row['bytes_each']}"
    ours = recipe["cycles"](row, report)
    return Case(f"{source} {row['op']}, {peers}", size, ours, float(row["measured_cycles"]))


def measure(simulator: Simulator, data: str, held_only: bool) -> list[Table]:
    folder = Path(data) / "wormhole-noc"
    if not data or not folder.is_dir():
        print("Wormhole's patterns of traffic: skipped (set TILESIM_REFERENCE_DATA)")
        return []
    recipe = runpy.run_path(str(folder / "program.py"))
    with open(folder / "measured.csv", encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    tables = []
    for group, (title, bounds, quick_bounds) in GROUPS.items():
        chosen = [index for index, row in enumerate(rows) if row["group"] == group]
        if held_only:
            bounds = quick_bounds
            chosen = [index for index in chosen if is_quick(recipe, rows[index])]
        cases = each(lambda index: run_row(simulator, recipe, rows[index]), chosen)
        tables.append(Table(f"wormhole_{group}", f"Wormhole, {title}", cases, bounds))
        if not held_only:
            unseen = [case for index, case in zip(chosen, cases) if is_held_out(index)]
            tables.append(Table(f"wormhole_{group}_held_out", f"  held out: {title}", unseen, None))
    return tables
