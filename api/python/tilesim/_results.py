"""What run, explain and tune return, and how each shows itself."""

from __future__ import annotations

import html
import os
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

_VERDICTS = {True: "verified", False: "WRONG", None: "not checked"}


class Error(Exception):
    """The work could not be done. The message is the command's."""

    def __init__(self, message: str, exit_code: int, report: dict[str, Any] | None = None) -> None:
        super().__init__(message, exit_code, report)
        #: 2 for bad input, 3 for a fault of the simulated program, and 4 for one of the host.
        self.exit_code = exit_code
        #: After a fault, what --json prints, with the "waiters" of a deadlock.
        self.report = report

    def __str__(self) -> str:
        return str(self.args[0])


class Note(UserWarning):
    """What the command would have noted on standard error, or a wrong result."""


@dataclass(repr=False, eq=False)
class _Outcome:
    #: What the command prints with --json.
    report: dict[str, Any]
    #: 0, or 1 for a wrong result, a missed deadline or a period that is not kept.
    exit_code: int
    notes: list[str]

    def __getitem__(self, key: str) -> Any:
        return self.report[key]

    def __contains__(self, key: str) -> bool:
        return key in self.report

    def _facts(self) -> list[str]:
        facts = [f"{self.report['cycles']:,} cycles = {self.report['seconds']:.4g} s"]
        is_in_time = self.report["deadline"]["met"]
        if is_in_time is not None:
            facts.append("deadline met" if is_in_time else "deadline MISSED")
        return facts

    def __repr__(self) -> str:
        return f"<tilesim.{type(self).__name__}: {', '.join(self._facts())}>"


@dataclass(repr=False, eq=False)
class Result(_Outcome):
    """One run. In a notebook it shows its verdict, its stages and where the cycles went."""

    #: By name: "y" or, in a pipeline, "STAGE.y". With timing_only there are none.
    outputs: dict[str, NDArray[Any]]
    _summary: str

    def _facts(self) -> list[str]:
        falls_behind = self.report["frames"]["keeps_up"] is False
        return [_VERDICTS[self.report["verified"]], *super()._facts(),
                *(["FALLS BEHIND"] if falls_behind else [])]

    def _repr_html_(self) -> str:
        return self._summary


@dataclass(repr=False, eq=False)
class Explanation(_Outcome):
    """What limits a run, and what would make it faster. In a notebook it shows its page."""

    #: The page that `tilesim report` writes.
    page: str

    def write_page(self, path: str | os.PathLike[str]) -> None:
        """Saves the page, as one file that opens with no network."""
        Path(path).write_text(self.page, encoding="utf-8")

    def _facts(self) -> list[str]:
        return [_VERDICTS[self.report["verified"]], *super()._facts(),
                f"{len(self.report['remedies'])} remedies"]

    def _repr_html_(self) -> str:
        # The page's styles are for a whole document. It has no script, and its policy forbids any.
        return ('<iframe title="tilesim" style="width: 100%; height: 40em; border: 0" '
                f'srcdoc="{html.escape(self.page)}"></iframe>')


@dataclass(repr=False, eq=False)
class Tuning(_Outcome):
    """The fastest variant that a search found."""

    #: With every default filled in, and its arrays in place, so that run takes it as it is.
    experiment: dict[str, Any]

    def _facts(self) -> list[str]:
        return [*super()._facts(), *self.report["set"]]
