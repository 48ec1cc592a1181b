"""Kalray's Sobel example, against the times that Kalray measured on a first Coolidge."""

import json
import os
import subprocess
import tempfile
from pathlib import Path
from typing import NamedTuple

from cases import Case, Simulator, Table, each


class Step(NamedTuple):
    entry: str
    items: tuple[int, int]
    link_options: str
    milliseconds: float


# From kalray/opencl_optim_examples at 813db2c, for 2160 x 3840 bytes.
STEPS = [
    Step("sobel_step_0", (3840, 2160), "", 93.0),
    Step("sobel_step_1", (240, 9), "", 35.1),
    Step("sobel_step_2", (240, 9), "", 35.2),
    Step("sobel_step_3", (240, 9), "", 34.8),
    Step("sobel_step_4", (80, 1), "", 30.3),
    Step("sobel_step_5", (80, 1), "", 27.2),
    Step("sobel_step_6_fast", (80, 1), "", 3.40),
    Step("sobel_step_7_native", (80, 1), "-ffast-math", 2.10),
    Step("sobel_step_7_native", (80, 1), "", 23.5),
]


def experiment_of(step: Step, source: Path) -> dict[str, object]:
    """The source does not give the clock. A card of that year runs at 1 GHz."""
    picture = {"shape": [2160, 3840], "fill": "random", "high": 256}
    return {
        "machine": {"base": "coolidge", "clock_mhz": 1000},
        "kernel": str(source / "sobel.cl"),
        "problem": {
            "entry": step.entry,
            "global": step.items,
            "link": [str(source / "sobel_compute_block.c")],
            "link_options": step.link_options,
            "args": {"image_in": picture, "image_width": 3840, "image_height": 2160, "scale": 1},
        },
        "mapping": {"local": [16, 1], "mode": "spmd"},
        "outputs": {"image_out": {"shape": [2160, 3840]}},
    }


def measure(simulator: Simulator, data: str, held_only: bool) -> list[Table]:
    folder = os.environ.get("SOBEL")
    if not folder:
        print("Sobel on Coolidge: skipped (make validate SOBEL=FOLDER)")
        return []
    source = Path(folder).resolve()

    def run(step: Step) -> Case:
        with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
            json.dump(experiment_of(step, source), file, ensure_ascii=False)
            file.flush()
            command = [simulator.program, "run", file.name, "--json"]
            report = json.loads(subprocess.check_output(command))
        name = f"{step.entry} {step.link_options}".strip()
        return Case("milliseconds", name, 1e3 * report["seconds"], step.milliseconds)

    return [Table("sobel", "Sobel on Coolidge (fitted)", each(run, STEPS), (15, 30))]
