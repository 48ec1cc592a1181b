"""The packet network against SystemC."""

import json

from timing import Job, Ratio, measure, run_command, systemc


def ratios(build: str) -> list[Ratio]:
    command = run_command(build, "validation/booksim2", "problem.cycles=100000") + ["--json"]
    flit_hops = json.loads(measure(command).output)["metrics"]["flit_hops"]
    return [
        Ratio(
            "Traffic on the 8 x 8 mesh (uniform, 4 flits, load 0.3), in flit-hops",
            Job(command, flit_hops),
            systemc(build),
            "SystemC's steps",
            "at least 5",
        )
    ]
