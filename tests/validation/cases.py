"""Runs the simulator on each case that has a reference."""

import csv
import json
import os
import subprocess
import tempfile
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from references import BOOKSIM, RAW, WORMHOLE_BYTES, WORMHOLE_CYCLES, Curve

Item = TypeVar("Item")


class Case(NamedTuple):
    group: str
    point: float | str  # a load, a size or a name
    ours: float
    reference: float

    @property
    def error(self) -> float:
        return 100 * (self.ours / self.reference - 1)


class Table(NamedTuple):
    name: str
    title: str
    cases: list[Case]
    bounds: tuple[float, float] | None  # on the mean and the worst error, in percent


def each(run: Callable[[Item], Case], items: Iterable[Item]) -> list[Case]:
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        return list(pool.map(run, items))


def name_of(curve: Curve) -> str:
    size = f"{curve.edge} x {curve.edge}"
    return f"{size} {curve.topology}, {curve.pattern}, {curve.packet_flits}-flit"


def latency_program(op: str, shares_column: bool, count: int, size: int) -> str:
    transfer = f"1,1,{op},{1 if shares_column else 2},2,{size}\n"
    return "x,y,op,peer_x,peer_y,bytes\n" + transfer * count


class Simulator:
    def __init__(self, program: str) -> None:
        self.program = program

    def report(self, experiment: str, settings: dict[str, object], *flags: str) -> Any:
        command = [self.program, "run", f"configs/{experiment}.yaml", "--json", *flags]
        for key, value in settings.items():
            command += ["--set", f"{key}={json.dumps(value, ensure_ascii=False)}"]
        outcome = subprocess.run(command, capture_output=True, text=True)
        if outcome.returncode:
            raise SystemExit(outcome.stderr.strip())
        return json.loads(outcome.stdout)

    def latency(self, curve: Curve, load: float) -> float:
        settings = {
            "machine.noc.topology": curve.topology,
            "machine.noc.columns": curve.edge,
            "machine.noc.rows": curve.edge,
            "problem.pattern": curve.pattern,
            "problem.packet_flits": curve.packet_flits,
            "problem.load": load,
        }
        metrics = self.report("validation/booksim2", settings)["metrics"]
        return float(metrics["packet_latency_cycles"])

    def cycles(self, program: object) -> float:
        return float(self.report("validation/wormhole", {"inputs.program": str(program)})["cycles"])

    def booksim_latencies(self, is_wanted: Callable[[Curve, float], bool]) -> list[Case]:
        def run(item: tuple[Curve, float]) -> Case:
            curve, load = item
            ours = self.latency(curve, load)
            return Case(name_of(curve), load, ours, curve.latency_by_load[load])

        points = [(curve, load) for curve in BOOKSIM for load in curve.latency_by_load]
        return each(run, [point for point in points if is_wanted(*point)])

    def booksim_saturation(self) -> list[Case]:
        """Bisects to 1.6%, within half of the reference either way."""

        def run(curve: Curve) -> Case:
            limit = 3 * self.latency(curve, min(curve.latency_by_load))
            low, high = 0.5 * curve.saturation_load, 1.5 * curve.saturation_load
            for _ in range(6):
                load = (low + high) / 2
                low, high = (load, high) if self.latency(curve, load) <= limit else (low, load)
            return Case(name_of(curve), "saturation", low, curve.saturation_load)

        return each(run, BOOKSIM)

    def wormhole_latencies(self) -> list[Case]:
        def run(item: tuple[tuple[str, bool, int], int]) -> Case:
            (op, shares_column, count), index = item
            size = WORMHOLE_BYTES[index]
            with tempfile.NamedTemporaryFile("w", suffix=".csv") as file:
                file.write(latency_program(op, shares_column, count, size))
                file.flush()
                ours = self.cycles(file.name)
            group = f"{count} x {op}, {12 if shares_column else 22} hops"
            return Case(group, size, ours, WORMHOLE_CYCLES[op, shares_column, count][index])

        return each(run, [(key, i) for key in WORMHOLE_CYCLES for i in range(len(WORMHOLE_BYTES))])

    def wormhole_traces(self, folder: Path) -> list[Case]:
        """The folder, or the one above it, holds traces.csv and traces/."""
        places = [folder, folder / "wormhole", folder.resolve().parent]
        root = next((place for place in places if (place / "traces.csv").is_file()), folder)
        if not (root / "traces.csv").is_file():
            raise SystemExit(f"{folder}: no traces.csv, with the columns trace and measured_cycles")

        def run(row: dict[str, str]) -> Case:
            group = "from DDR" if row["trace"].startswith("dram") else "between scratchpads"
            ours = self.cycles(root / "traces" / f"{row['trace']}.csv")
            return Case(group, row["trace"], ours, float(row["measured_cycles"]))

        with open(root / "traces.csv", encoding="utf-8-sig", newline="") as file:
            return each(run, csv.DictReader(file))

    def raw_results(self) -> list[Case]:
        def run(item: tuple[str, str, float, dict[str, object]]) -> Case:
            name, unit, published, settings = item
            report = self.report("matmul-raw", settings)
            moved = report["bytes"]["ddr_read"] + report["bytes"]["ddr_written"]
            ours = moved / report["seconds"] / 1e9 if unit == "GB/s" else 1000 * report["gflops"]
            return Case(name, unit, ours, published)

        return each(run, RAW)
