"""Runs other people's host programs, unmodified: programs.py TILESIM WORD

Each runs in a folder of its own. Those that need a copy of their source are skipped without it.
"""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
TILESIM = Path(sys.argv[1]).resolve()


def run(*command: str | Path, mode: str = "SPMD") -> str:
    environment = {**os.environ, "POCL_MPPA_EXTRA_EXEC_MODE": mode}
    return subprocess.check_output(command, env=environment, stderr=subprocess.STDOUT, text=True)


def on_driver(*command: str | Path, mode: str = "SPMD") -> str:
    return run(TILESIM, "exec", "--", *command, mode=mode)


def tutorial(wrapper: Path, source: Path) -> bool:
    shutil.copy(source / "DotProduct.cl", ".")
    headers = [f"-I{wrapper}/src", f"-I{wrapper}/src/OpenCL/include"]
    run("g++", "-std=c++17", *headers, source / "oclDotProduct.cpp", "-o", "dot", "-lOpenCL")
    return "Success: Kernel executed correctly!" in on_driver("./dot")


def sobel(source: Path) -> bool:
    binary = Path("output/opencl_kernels/sobel.cl.pocl")
    binary.parent.mkdir(parents=True)
    kernels = [source / "sobel.cl", source / "sobel_compute_block.c"]
    run(TILESIM, "compile", *kernels, "--link-options", "-ffast-math", "-o", binary)
    files = [source / name for name in ("host.c", "ocl_utils.c", "png_utils.c")]
    run("gcc", "-O2", "-DHAVE_FAST_MATH=1", *files, "-o", "host", "-lpng", "-lOpenCL", "-lm")
    return on_driver("./host", HERE / "../../docs/figures/view.png").count("[PASSED]") == 9


def pyopencl() -> bool:
    """Its scans want work-groups of 64 items on any device but a CPU."""
    script = [sys.executable, HERE / "arrays.py"]
    outputs = [on_driver(*script), on_driver(*script, "scan", mode="LW")]
    return all("The arrays are right" in output for output in outputs)


def clblast() -> bool:
    output = on_driver("clblast_test_xaxpy", mode="LW")
    passed = [int(count) for count in re.findall(r"(\d+) test\(s\) passed", output)]
    others = re.findall(r"(\d+) test\(s\) (?:failed|skipped)", output)
    print(f"  {sum(passed)} cases in {len(passed)} precisions")
    return len(passed) == 5 and min(passed) > 0 and set(others) == {"0"}


def piglit() -> bool:
    return subprocess.call([sys.executable, HERE / "piglit.py", TILESIM]) == 0


# With the variables that name the folders of their sources.
PROGRAMS = {
    tutorial: ["WRAPPER", "TUTORIAL"],
    sobel: ["SOBEL"],
    pyopencl: [],
    clblast: [],
    piglit: [],
}


def verdict(program, variables: list[str], top: Path) -> str:
    if not all(os.environ.get(name) for name in variables):
        return "skipped: it needs " + " and ".join(f"{name}=FOLDER" for name in variables)
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        try:
            has_passed = program(*(top / os.environ[name] for name in variables))
        except subprocess.CalledProcessError as failure:
            print(failure.output[-2000:])
            has_passed = False
    return "passed" if has_passed else "FAILED"


def main() -> int:
    top = Path.cwd()
    verdicts = []
    for program, variables in PROGRAMS.items():
        if sys.argv[2] in program.__name__:
            verdicts.append(verdict(program, variables, top))
            print(f"{program.__name__}: {verdicts[-1]}", flush=True)
    return 1 if not verdicts or "FAILED" in verdicts else 0


if __name__ == "__main__":
    sys.exit(main())
