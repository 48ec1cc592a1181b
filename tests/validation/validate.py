"""Compares the models with their references, and fails if an error is above the one reached."""

import argparse
import importlib
import statistics
import sys
from pathlib import Path

from cases import Simulator, Table
from plots import draw_all
from references import Curve


def is_lowest(curve: Curve, load: float) -> bool:
    return load == min(curve.latency_by_load)


def is_light(curve: Curve, load: float) -> bool:
    return round(load / curve.saturation_load, 6) <= 0.75


def measure(simulator: Simulator, traces: str, data: str, held_only: bool) -> list[Table]:
    light = simulator.booksim_latencies(is_light)
    lowest = [case for case in light if case.point == min(other.point for other in light)]
    tables = [
        Table("latencies", "Wormhole latency table", simulator.wormhole_latencies(), (2.6, 12)),
        Table("lowest", "BookSim2, lowest load", lowest, (0.7, 1.5)),
        Table("light", "BookSim2, up to 75% of saturation", light, (1.1, 5.5)),
        Table("saturation", "BookSim2, saturation load", simulator.booksim_saturation(), (4.6, 12)),
    ]
    if traces:
        cases = simulator.wormhole_traces(Path(traces))
        tables.insert(0, Table("traces", "Wormhole traces", cases, (4, 12.5)))
    if not held_only:
        heavy = simulator.booksim_latencies(lambda curve, load: not is_light(curve, load))
        tables.append(Table("heavy", "BookSim2, nearer to saturation", heavy, None))
        tables.append(Table("raw", "RAW, on other mappings", simulator.raw_results(), None))
    for path in sorted(Path(__file__).parent.glob("tables_*.py")):
        tables += importlib.import_module(path.stem).measure(simulator, data, held_only)
    return tables


def print_cases(table: Table) -> None:
    print(f"{table.title}\n{'':62}{'ours':>10}{'reference':>11}{'error':>9}")
    for case in table.cases:
        name = f"{case.group}: {case.point}"
        print(f"  {name:60}{case.ours:10.6g}{case.reference:11.6g}{case.error:+8.1f}%")
    print()


def print_summary(table: Table) -> bool:
    """Returns whether the table is within its bounds."""
    errors = [abs(case.error) for case in table.cases]
    mean, worst = statistics.mean(errors), max(errors)
    holds = not table.bounds or (mean <= table.bounds[0] and worst <= table.bounds[1])
    verdict = "" if holds else f"  ABOVE the bounds {table.bounds}"
    print(f"{table.title:36}{len(errors):4} cases, mean {mean:4.1f}%, worst {worst:5.1f}%{verdict}")
    return holds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilesim")
    parser.add_argument("--traces", default="", help="the folder of Wormhole's traces")
    parser.add_argument("--data", default="", help="the folder of the other reference data")
    parser.add_argument("--brief", action="store_true", help="no cases or plots: only the errors")
    options = parser.parse_args()
    tables = measure(Simulator(options.tilesim), options.traces, options.data, options.brief)
    for table in [] if options.brief else tables:
        print_cases(table)
    if not options.brief:
        draw_all({table.name: table.cases for table in tables})
    if not options.traces:
        print("Wormhole traces: skipped (make validate TRACES=FOLDER)")
    return 0 if all([print_summary(table) for table in tables]) else 1


if __name__ == "__main__":
    sys.exit(main())
