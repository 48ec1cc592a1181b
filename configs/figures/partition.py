"""Chu and Mahlke's charts: the strategies on eight programs, and every placement of one."""

from pathlib import Path
from statistics import mean
from typing import Any

from figure import Row, draw, tilesim_json

PROGRAMS = Path("configs/examples/partition")
STRATEGIES = ("unaware", "greedy", "global")
RELATIVE = "Performance relative to a unified memory"


def compare_strategies(move_cycles: int) -> dict[str, Any]:
    reports = {
        path.stem: tilesim_json("partition", str(path), "--move-cycles", str(move_cycles))
        for path in sorted(PROGRAMS.glob("*.c"))
    }
    rows: list[Row] = []
    for strategy in STRATEGIES:
        shares = {name: each["strategies"][strategy]["relative"] for name, each in reports.items()}
        shares["mean"] = mean(shares.values())
        rows += [
            {"Program": name, "Strategy": strategy, "relative": share}
            for name, share in shares.items()
        ]
    draw(
        f"partition-{move_cycles}-cycle",
        rows,
        x="Program",
        y="relative",
        by="Strategy",
        style="bars",
        title=f"Data partitioning on two clusters, with {move_cycles}-cycle moves",
        y_label=RELATIVE,
        y_range="0:1",
    )
    return reports


def show_placements(report: Any) -> None:
    rows = [
        {
            "fullest": 100 * max(each["bytes"]) / sum(each["bytes"]),
            "relative": each["relative"],
            "chosen": " and ".join(
                strategy
                for strategy in ("greedy", "global")
                if is_mirror_or_same(report["strategies"][strategy], each)
            ),
        }
        for each in report["placements"]
    ]
    draw(
        "partition-placements",
        rows,
        x="fullest",
        y="relative",
        mark="chosen",
        style="points",
        title="Every placement of the ADPCM encoder's data, with 10-cycle moves",
        x_label="Data in the fuller of the two memories (%)",
        x_range="50:105",
        y_label=RELATIVE,
        y_range="0.8:1",
    )


def is_mirror_or_same(a: Any, b: Any) -> bool:
    return len({a["placement"][name] == at for name, at in b["placement"].items()}) == 1


compare_strategies(1)
show_placements(compare_strategies(10)["adpcm_encode"])
