"""What a call from Python costs, against the command with temporary files."""

from timing import Job, Ratio

START = """
import sys
sys.path.insert(0, sys.argv[1] + "/python")
import json, os, subprocess, tempfile, numpy, tilesim
x = numpy.ones((int(sys.argv[2]), 256), numpy.float32)
experiment = {"machine": "coolidge", "kernel": "transpose"}
"""
MODULE = """
for _ in range(int(sys.argv[3])):
    tilesim.run(experiment, {"x": x}).outputs["y"]
"""
COMMAND = """
text = json.dumps({**experiment, "inputs": {"x": "x.npy"}, "outputs": {"y": "y.npy"}}).encode()
command = [os.path.abspath(sys.argv[1] + "/tilesim"), "run", "-", "--json"]
with tempfile.TemporaryDirectory() as folder:
    for _ in range(int(sys.argv[3])):
        numpy.save(folder + "/x.npy", x)
        json.loads(subprocess.check_output(command, input=text, cwd=folder))
        numpy.load(folder + "/y.npy")
"""


def ratios(build: str) -> list[Ratio]:
    def job(script: str, rows: int, calls: int) -> Job:
        python, arguments = ["/usr/bin/python3", "-B", "-c"], [build, str(rows), str(calls)]
        return Job([*python, START + script, *arguments], setup=[*python, START, *arguments])

    return [
        Ratio(f"From Python, {name}", job(MODULE, rows, calls), job(COMMAND, rows, calls),
              "the time of the command with temporary files", "none", of_time=True)
        for name, rows, calls in [("100 transposes of 1 KiB", 1, 100), ("one of 64 MiB", 65536, 1)]
    ]
