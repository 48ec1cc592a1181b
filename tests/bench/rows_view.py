"""What a picture of the view costs, and what a trace does."""

from timing import Job, Ratio, measure, print_header, print_row, run_command

FRAMES: list[tuple[str, str, int, list[str], int | None]] = [
    ("80 PEs on Coolidge", "matmul", 4_000_000, [], 16),
    ("80 PEs on a mesh", "matmul-stream", 4000, [], 16),
    ("32 x 32", "matmul-stream", 2000, ["mapping.r=32"], 33),
    ("64 x 64", "matmul-stream", 1000, ["mapping.r=64"], None),
]


def ratios(build: str) -> list[Ratio]:
    command = run_command(build, "matmul")
    traced = Job([*command, "--trace", "/dev/null"])
    name = "`configs/matmul.yaml` with a trace"
    return [Ratio(name, traced, Job(command), "the time without", "none", of_time=True)]


def tables(build: str, word: str) -> None:
    if word.lower() not in "a picture of the view":
        return
    print()
    print_header(["A picture of the view", "Pixels", "Median", "Longest", "Target"])
    for name, file, cycle, assignments, target in FRAMES:
        for width, height in (1280, 800), (1920, 1080):
            sizes = [str(number) for number in (width, height, cycle)]
            command = [f"{build}/tests/bench/frames", f"configs/{file}.yaml", *sizes, *assignments]
            times = [f"{float(time):.1f} ms" for time in measure(command).output.split()]
            goal = f"under {target} ms" if target else "none"
            print_row([name, f"{width} x {height}", *times, goal])
