"""The engine against SystemC and against native code."""

from timing import Job, Ratio, run_command, systemc


def ratios(build: str) -> list[Ratio]:
    return [
        Ratio(
            "Word-level multiply, R = 8, N = 256",
            Job(run_command(build, "matmul-stream"), 256**3),
            systemc(build),
            "SystemC's speed",
            "at least 40",
        ),
        Ratio(
            "`configs/matmul.yaml`, check included",
            Job(run_command(build, "matmul")),
            Job([f"{build}/bench/native"]),
            "the ikj loop's time",
            "at most 4",
            of_time=True,
        ),
    ]
