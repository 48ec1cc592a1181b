"""Prints the speed figures as Markdown: bench.py BUILD [WORD].

Each rows_*.py beside it may have ratios(build), which gives rows of the table of ratios, and
tables(build, word), which prints tables of its own. Only rows that hold WORD are run.
"""

import importlib
import sys
from pathlib import Path

from timing import compare, print_header, print_row


def main(build: str, word: str = "") -> None:
    paths = sorted(Path(__file__).parent.glob("rows_*.py"))
    modules = [importlib.import_module(path.stem) for path in paths]
    print_header(["Work", "Median", "Spread", "Target", "CPU", "Memory"])
    for module in modules:
        for ratio in module.ratios(build) if hasattr(module, "ratios") else []:
            if word.lower() in ratio.name.lower():
                print_row(compare(ratio))
    for module in modules:
        if hasattr(module, "tables"):
            module.tables(build, word)


if __name__ == "__main__":
    main(*sys.argv[1:])
