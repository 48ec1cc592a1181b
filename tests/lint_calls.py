"""Checks that no source files call each other in a circle: lint_calls.py OBJECT...

Includes cannot show this where several files share one header.
"""

import graphlib
import subprocess
import sys
from collections import defaultdict


def callees(objects: list[str]) -> dict[str, set[str]]:
    listing = subprocess.check_output(["nm", "--portability", "-Ag", *objects], text=True)
    definers: dict[str, str] = {}
    uses: dict[str, set[str]] = defaultdict(set)
    for line in listing.splitlines():
        file, symbol, kind = line.split()[:3]
        if kind == "U":
            uses[file].add(symbol)
        else:
            definers[symbol] = file
    return {file: {definers[s] for s in uses[file] if s in definers} for file in uses}


if __name__ == "__main__":
    try:
        graphlib.TopologicalSorter(callees(sys.argv[1:])).prepare()
    except graphlib.CycleError as error:
        sys.exit("a circle of calls: " + " ".join(reversed(error.args[1])))
