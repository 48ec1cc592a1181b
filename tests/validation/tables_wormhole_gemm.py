"""Matrix multiplies measured on Wormhole: the rows of wormhole-gemm/measured.csv."""

import csv
from pathlib import Path

from cases import Case, Simulator, Table, each

Row = dict[str, str]

TYPES = {"bf16": "bfloat16", "bfp8": "bfp8", "bfp4": "bfp4"}
MEMORIES = {"l1": "scratchpad", "dram": "ddr"}
CYCLES_OF_A_PASS = 16  # over one product of tiles
QUICK_EDGE = 4096  # the tests leave out the larger ones, which take half a minute each


def settings_of(row: Row) -> dict[str, object]:
    settings: dict[str, object] = {
        "problem.type": TYPES[row["format"]],
        "inputs.a.memory": MEMORIES[row["a_memory"]],
        "outputs.c.memory": MEMORIES[row["c_memory"]],
        "machine.pe.matrix.passes": int(row["tile_cycles"]) // CYCLES_OF_A_PASS,
    }
    for key in ("m", "k", "n"):
        settings[f"problem.{key}"] = int(row[key])
    for key in ("block_m", "block_k", "block_n", "sub_m", "sub_n"):
        settings[f"mapping.{key}"] = int(row[key])
    return settings


def measure(simulator: Simulator, data: str, held_only: bool) -> list[Table]:
    path = Path(data, "wormhole-gemm", "measured.csv")
    if not data or not path.exists():
        print("Wormhole's multiplies: skipped (set TILESIM_REFERENCE_DATA)")
        return []
    with path.open() as file:
        rows = [row for row in csv.DictReader(file) if not held_only or int(row["m"]) <= QUICK_EDGE]

    def run(row: Row) -> Case:
        report = simulator.report("validation/wormhole-gemm", settings_of(row), "--timing-only")
        size = f"{row['m']} x {row['k']} x {row['n']}"
        group = f"{row['format']} {row['fidelity']}"
        return Case(group, size, report["cycles"], int(row["measured_cycles"]))

    return [Table("gemm", "Wormhole's multiplies (fitted)", each(run, rows), (4.5, 13))]
