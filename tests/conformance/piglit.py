"""Runs the OpenCL tests of Debian's piglit on the driver, and counts what passes."""

import argparse
import ast
import gzip
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree

PIGLIT = Path("/usr/lib/x86_64-linux-gnu/piglit")
LEAST_SHARE_OF_EXECUTE = 0.95  # of those that are not skipped
LEAST_OTHERS = 58


class Test(NamedTuple):
    name: str
    command: list[str]

    @property
    def is_execute(self) -> bool:
        return self.name.startswith("program@execute@")


class Result(NamedTuple):
    test: Test
    verdict: str  # pass, fail or skip
    cause: str = ""


def read_tests(piglit: Path) -> list[Test]:
    """Piglit's profile gives each test a command, or a file for its tester, in Python's syntax."""
    tests = []
    with gzip.open(piglit / "tests/cl.xml.gz") as profile:
        for entry in ElementTree.parse(profile).getroot():
            options = {key.attrib["name"]: ast.literal_eval(key.attrib["value"]) for key in entry}
            if "filename" in options:
                options["command"] = ["cl-program-tester", str(piglit / options["filename"])]
            program, *arguments = options["command"]
            tests.append(Test(entry.attrib["name"], [str(piglit / "bin" / program), *arguments]))
    return tests


def judge(test: Test, status: int, output: str) -> Result:
    """A test passes only if it says so, and none of its parts failed."""
    reports = [json.loads(text) for text in re.findall(r"^PIGLIT: (.*)", output, re.MULTILINE)]
    verdicts = [report["result"] for report in reports if "result" in report]
    failed_parts = [
        name
        for report in reports
        for name, verdict in report.get("subtest", {}).items()
        if verdict not in ("pass", "skip")
    ]
    if failed_parts:
        return Result(test, "fail", ", ".join(failed_parts))
    if status == 0 and verdicts[-1:] in (["pass"], ["skip"]):
        return Result(test, verdicts[-1])
    return Result(test, "fail", f"exit status {status}: {output.partition(chr(10))[0]}")


def run_test(test: Test, options: argparse.Namespace) -> Result:
    with tempfile.TemporaryDirectory() as cache, subprocess.Popen(
        [options.tilesim.resolve(), "exec", "--", *test.command],
        # Many tests take groups of more than 16 items for granted.
        env={**os.environ, "POCL_MPPA_EXTRA_EXEC_MODE": "LW", "XDG_CACHE_HOME": cache},
        cwd=options.piglit,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
        start_new_session=True,
    ) as process:
        try:
            output = process.communicate(timeout=options.seconds)[0]
            result = judge(test, process.returncode, output)
        except subprocess.TimeoutExpired:
            os.killpg(process.pid, signal.SIGKILL)
            output = process.communicate()[0]
            result = Result(test, "fail", f"not ended after {options.seconds} s")
    if result.verdict == "fail":
        print(f"FAIL {test.name}: {result.cause}", flush=True)
    if options.logs:
        (options.logs / f"{test.name}.{result.verdict}".replace("/", "@")).write_text(output)
    return result


def summarise(title: str, results: list[Result]) -> Counter[str]:
    counts = Counter(result.verdict for result in results)
    print(f"{title}: {counts['pass']} pass, {counts['fail']} fail, {counts['skip']} skip")
    return counts


def read_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tilesim", type=Path, help="the program")
    parser.add_argument(
        "filter",
        nargs="?",
        default="",
        help="a regular expression for the names of the tests to run, of which none may then fail",
    )
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="tests at a time")
    parser.add_argument("--seconds", type=int, default=600, help="the limit for each test")
    parser.add_argument("--logs", type=Path, help="a folder for what each test printed")
    parser.add_argument("--piglit", type=Path, default=PIGLIT, help="where piglit is installed")
    return parser.parse_args()


def main() -> int:
    options = read_options()
    if not options.piglit.is_dir():
        sys.exit(f"there is no {options.piglit}: install the package piglit")
    tests = [test for test in read_tests(options.piglit) if re.search(options.filter, test.name)]
    if not tests:
        sys.exit(f"no test's name matches '{options.filter}'")
    if options.logs:
        options.logs.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor(options.jobs) as pool:
        results = list(pool.map(lambda test: run_test(test, options), tests))
    execute = summarise("execute", [result for result in results if result.test.is_execute])
    others = summarise("others", [result for result in results if not result.test.is_execute])
    if options.filter:
        return 1 if execute["fail"] or others["fail"] else 0
    share = execute["pass"] / max(execute["pass"] + execute["fail"], 1)
    print(f"{share:.1%} of execute pass, of those not skipped; {LEAST_SHARE_OF_EXECUTE:.0%} must")
    print(f"{others['pass']} of the {others.total()} others pass; {LEAST_OTHERS} must")
    return 0 if share >= LEAST_SHARE_OF_EXECUTE and others["pass"] >= LEAST_OTHERS else 1


if __name__ == "__main__":
    sys.exit(main())
