"""Times commands against each other, in CPU seconds."""

import os
import resource
import statistics
import subprocess
from dataclasses import dataclass

REPEATS = 5


@dataclass
class Job:
    """A command, and how much work it does, in a unit that it shares with its peer."""

    command: list[str]
    work: float = 1
    setup: list[str] | None = None  # does all but the work; its time is taken off


@dataclass
class Ratio:
    """A row of the table: our rate over the peer's or, if `of_time`, our time over the peer's."""

    name: str
    ours: Job
    peer: Job
    peer_name: str
    target: str
    of_time: bool = False
    repeats: int = REPEATS


@dataclass
class Sample:
    seconds: float
    megabytes: float
    output: str


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def measure(command: list[str]) -> Sample:
    environment = dict(os.environ, SYSTEMC_DISABLE_COPYRIGHT_MESSAGE="1")
    # A child of this script would inherit its peak memory; a child of GNU time starts small.
    timed = ["time", "--format=%M", *command]
    before = children_seconds()
    done = subprocess.run(timed, capture_output=True, text=True, env=environment)
    if done.returncode:
        raise SystemExit(f"{' '.join(command)}\n{done.stderr}")
    kibibytes = int(done.stderr.split()[-1])
    return Sample(children_seconds() - before, kibibytes * 1024 / 1e6, done.stdout)


def measure_job(job: Job) -> Sample:
    setup_seconds = measure(job.setup).seconds if job.setup else 0
    sample = measure(job.command)
    sample.seconds -= setup_seconds
    return sample


def compare(ratio: Ratio) -> list[str]:
    """Runs the two in turn, so that a busy host slows both alike."""
    pairs = [(measure_job(ratio.ours), measure_job(ratio.peer)) for _ in range(ratio.repeats)]
    values = [
        (ratio.ours.work / ours.seconds / (ratio.peer.work / peer.seconds))
        ** (-1 if ratio.of_time else 1)
        for ours, peer in pairs
    ]
    return [
        ratio.name,
        f"{statistics.median(values):.3g} x {ratio.peer_name}",
        f"{min(values):.3g} to {max(values):.3g}",
        ratio.target,
        f"{statistics.median(ours.seconds for ours, _ in pairs):.3g} s",
        f"{max(ours.megabytes for ours, _ in pairs):.0f} MB",
    ]


def run_command(build: str, file: str, *assignments: str) -> list[str]:
    flags = [word for assignment in assignments for word in ("--set", assignment)]
    return [f"{build}/tilesim", "run", f"configs/{file}.yaml", *flags]


def systemc(build: str, r: int = 8, n: int = 256, phases: int = 128) -> Job:
    """The first phases of the SystemC multiply. Its work is in multiply-add steps."""
    return Job([f"{build}/bench/systolic", str(r), str(n), str(phases)], r * r * n * phases)


def print_row(cells: list[str]) -> None:
    print("| " + " | ".join(cells) + " |", flush=True)


def print_header(cells: list[str]) -> None:
    print_row(cells)
    print("|---" * len(cells) + "|")
