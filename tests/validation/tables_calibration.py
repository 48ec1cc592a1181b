"""Calibrates Wormhole from its default keys on every other measurement, and predicts the rest.

The measurements are the latency table, the traces and the patterns of traffic. The tests take a
sample of the first, which is in the project, and fit only the keys that show most in it.
"""

import csv
import json
import runpy
import statistics
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from cases import Case, Simulator, Table, each, latency_program
from references import WORMHOLE_BYTES, WORMHOLE_CYCLES
from tables_wormhole import GROUPS, is_quick

EXPERIMENT = "validation/wormhole-unfitted"
TEST_STRIDE = 3  # which shares no factor with a row's eleven sizes, or with two halves
TEST_KEYS = ["scratchpad.latency_cycles", "dma.issue_cycles", "dma.reply_bytes_per_cycle"]
TEST_BOUNDS = (4.5, 16.0)


class Measurement(NamedTuple):
    group: str
    program: str
    cycles: float
    part: str = "run"
    is_quick: bool = True  # the fit runs each some dozens of times


def latencies() -> list[Measurement]:
    return [
        Measurement("latency table", latency_program(*key, size), cycles)
        for key, row in WORMHOLE_CYCLES.items()
        for size, cycles in zip(WORMHOLE_BYTES, row)
    ]


def rows_of(path: Path) -> list[dict[str, str]]:
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def traces(folder: Path) -> list[Measurement]:
    return [
        Measurement(
            "traces",
            (folder / "traces" / f"{row['trace']}.csv").read_text(),
            float(row["measured_cycles"]),
        )
        for row in rows_of(folder / "traces.csv")
    ]


def patterns(folder: Path) -> list[Measurement]:
    recipe = runpy.run_path(str(folder / "program.py"))
    return [
        Measurement(
            GROUPS[row["group"]][0],
            recipe["program"](row),
            float(row["measured_cycles"]),
            "run" if row["timed"] == "last" else "median_pe",
            is_quick(recipe, row),
        )
        for row in rows_of(folder / "measured.csv")
    ]


def calibrate(
    simulator: Simulator, known: list[Measurement], keys: list[str], folder: Path
) -> Path:
    lines = ["inputs.program,measured_part,measured_cycles"]
    for index, measurement in enumerate(known):
        (folder / f"known{index}.csv").write_text(measurement.program)
        lines.append(f"known{index}.csv,{measurement.part},{measurement.cycles}")
    (folder / "measured.csv").write_text("\n".join(lines))
    machine = folder / "fitted.yaml"
    command = [simulator.program, "calibrate", f"configs/{EXPERIMENT}.yaml"]
    command += [str(folder / "measured.csv"), "-o", str(machine), "--json"]
    command += [f"--fit={key}" for key in keys]
    fit = json.loads(subprocess.check_output(command))
    errors = [100 * fit[f"error_{name}"] for name in ("before", "after", "cross_validated")]
    print(f"Calibrated on {len(known)} measurements, in {fit['runs']} runs: {fit['fitted']}")
    print("  mean error {:.1f}% before, {:.1f}% after, {:.1f}% cross-validated".format(*errors))
    return machine


def predict(simulator: Simulator, machine: Path | None, measurement: Measurement) -> Case:
    with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
        file.write(measurement.program)
        file.flush()
        settings: dict[str, object] = {"machine": str(machine)} if machine else {}
        report = simulator.report(EXPERIMENT, settings | {"inputs.program": file.name})
    ours = report["cycles"]
    if measurement.part == "median_pe":
        ours = statistics.median(ours - pe["cycles"]["idle"] for pe in report["pes"])
    return Case(measurement.group, measurement.cycles, ours, measurement.cycles)


def measure(simulator: Simulator, data: str, held_only: bool) -> list[Table]:
    measurements = latencies()[:: TEST_STRIDE if held_only else 1]
    if data and not held_only:
        measurements += traces(Path(data) / "wormhole") + patterns(Path(data) / "wormhole-noc")
    known = [measurement for measurement in measurements[0::2] if measurement.is_quick]
    unseen = measurements[1::2]
    with tempfile.TemporaryDirectory() as folder:
        machine = calibrate(simulator, known, TEST_KEYS if held_only else [], Path(folder))
        cases = each(lambda measurement: predict(simulator, machine, measurement), unseen)
    if held_only:
        return [Table("calibrated", "Wormhole, calibrated: unseen", cases, TEST_BOUNDS)]
    before = each(lambda measurement: predict(simulator, None, measurement), unseen)
    tables = [
        Table("unfitted", "Wormhole, unfitted: unseen half", before, None),
        Table("calibrated", "Wormhole, calibrated: unseen half", cases, None),
    ]
    for group in dict.fromkeys(case.group for case in cases):
        for name, chosen in (("unfitted", before), ("calibrated", cases)):
            of_group = [case for case in chosen if case.group == group]
            tables.append(Table(f"{name} {group}", f"  {name}: {group}", of_group, None))
    return tables
