"""Checks that includes point one way: lint_includes.py FILE...

A folder includes only those below it in LAYERS, kernels see only the models' public headers, and
neither the folders nor the modules form a cycle. A module is a source with its header.
"""

import graphlib
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import PurePath

LAYERS = ["sim", "models", "kernels", "frontends", "study", "viz", "api", "cli", "tests"]


def includes(files: list[str]) -> Iterator[tuple[PurePath, PurePath]]:
    for file in files:
        with open(file, encoding="utf-8") as source:
            for name in re.findall(r'^#include "(.*)"', source.read(), re.MULTILINE):
                if file.split("/")[0] in LAYERS and name.split("/")[0] in LAYERS:
                    yield PurePath(file), PurePath(name)


def faults(files: list[str]) -> Iterator[str]:
    folders: dict[PurePath, set[PurePath]] = defaultdict(set)
    modules: dict[PurePath, set[PurePath]] = defaultdict(set)
    for file, header in includes(files):
        upper, lower = file.parts[0], header.parts[0]
        if LAYERS.index(upper) < LAYERS.index(lower) or (upper, lower) == ("viz", "kernels"):
            yield f"{file}: includes {header}, but {upper}/ knows nothing of {lower}/"
        if (upper, lower) == ("kernels", "models") and header.parts[1] != "include":
            yield f"{file}: includes {header}, but kernels see only models/include/"
        if file.parent != header.parent:
            folders[file.parent].add(header.parent)
        if file.with_suffix("") != header.with_suffix(""):
            modules[file.with_suffix("")].add(header.with_suffix(""))
    for graph in (folders, modules):
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            yield "a cycle of includes: " + " > ".join(map(str, reversed(error.args[1])))


if __name__ == "__main__":
    sys.exit("\n".join(faults(sys.argv[1:])) or None)
