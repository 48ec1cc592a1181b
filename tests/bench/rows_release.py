"""Studies, long runs and a large array, against the first release, each on its own examples."""

from pathlib import Path

from timing import Job, Ratio

LARGE_ARRAY = "run matmul-stream --set mapping.r=128"


def job(build: str, top: str, line: str) -> Job:
    """The line has a command, the name of an example, and flags."""
    command, example, *flags = line.split()
    output = ["-o", f"{build}/best.yaml"] if command == "tune" else []
    return Job([f"{build}/tilesim", command, f"{top}/configs/{example}.yaml", *flags, *output])


def ratios(build: str) -> list[Ratio]:
    first = f"{build}/bench/first"

    def against_first(name: str, line: str, target: str, repeats: int) -> Ratio:
        ours, theirs = job(build, ".", line), job(f"{first}/build", first, line)
        return Ratio(name, ours, theirs, "the first release's speed", target, repeats=repeats)

    long_runs = Ratio(
        "The radar chain, 1000 frames",
        job(build, ".", "run radar --set frames=1000"),
        job(build, ".", "run radar --set frames=20"),
        "the time of 20",
        "at most 2",
        of_time=True,
    )
    if not Path(f"{first}/build/tilesim").exists():
        return [long_runs]
    return [
        against_first("The radar chain, `tune`", "tune radar -j 1", "at least 4", 3),
        against_first("The radar chain, `explain`", "explain radar -j 1", "at least 2", 3),
        against_first("The radar chain, one frame", "run radar", "at least 1", 5),
        against_first("The radar chain, 20 frames", "run radar --set frames=20", "at least 8", 3),
        long_runs,
        against_first("Word-level multiply, R = 128, N = 256", LARGE_ARRAY, "at least 3.6", 5),
    ]
