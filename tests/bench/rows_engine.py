"""The engine against SystemC and against native code."""

import json

from timing import Job, Ratio, measure, run_command, systemc


def in_steps(command: list[str]) -> Job:
    """A run whose work is its operations, two to the multiply-add step that SystemC's is in."""
    return Job(command, json.loads(measure([*command, "--json"]).output)["ops"]["executed"] / 2)


def ratios(build: str) -> list[Ratio]:
    speed = "SystemC's speed"
    sizes = (f"problem.{size}=2048" for size in "mkn")
    on_wormhole = run_command(build, "validation/wormhole-gemm", *sizes)
    return [
        Ratio(
            "Word-level multiply, R = 8, N = 256",
            Job(run_command(build, "matmul-stream"), 256**3),
            systemc(build),
            speed,
            "at least 70",
        ),
        Ratio(
            "Word-level multiply, R = 8, N = 256, with one term in each sum",
            Job(run_command(build, "matmul-stream", "problem.k=1")),
            Job(run_command(build, "matmul-stream")),
            "the time with all 256",
            "none",
            of_time=True,
        ),
        Ratio(
            "Word-level multiply, R = 32, N = 512",
            Job(run_command(build, "matmul-stream", "mapping.r=32", "problem.n=512"), 512**3),
            systemc(build, 32, 512, 4),
            speed,
            "at least 40",
        ),
        *(
            Ratio(
                f"Word-level {name}",
                in_steps(run_command(build, f"{kernel}-stream")),
                systemc(build),
                speed,
                "at least 10",
            )
            for name, kernel in (("QR", "qr"), ("convolution", "conv"), ("FFT", "fft"))
        ),
        Ratio(
            "`configs/matmul.yaml`, check included",
            Job(run_command(build, "matmul")),
            Job([f"{build}/bench/native"]),
            "the ikj loop's time",
            "at most 3.5",
            of_time=True,
        ),
        Ratio(
            "`configs/matmul.yaml`, `--timing-only`",
            Job([*run_command(build, "matmul"), "--timing-only"]),
            Job([f"{build}/bench/native"]),
            "the ikj loop's time",
            "none",
            of_time=True,
        ),
        Ratio(
            "2048 x 2048 x 2048 on Wormhole, `--timing-only`",
            Job([*on_wormhole, "--timing-only"]),
            Job(on_wormhole),
            "the speed of a full run",
            "none",
        ),
    ]
