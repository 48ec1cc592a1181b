"""Python's values as the YAML that the library reads, and the arrays that were among them."""

from __future__ import annotations

import json
import os
import re
from typing import Any, Mapping, Tuple, Union

import numpy as np
from numpy.typing import ArrayLike, NDArray

Place = Tuple[Union[str, int], ...]


def plain_array(name: str, values: ArrayLike) -> NDArray[Any]:
    """The values as an array of numbers, or of structs."""
    if isinstance(values, np.ma.MaskedArray) and np.any(values.mask):
        raise TypeError(f"array '{name}' has masked values: fill them first")
    array: NDArray[Any] = np.atleast_1d(np.asarray(values))
    if array.dtype.hasobject or array.dtype.kind not in "biufcV":
        raise TypeError(f"array '{name}' must hold numbers, not {array.dtype}")
    return array


def _plain_value(value: object) -> object:
    """What json.dumps would refuse, as something that it takes."""
    if isinstance(value, np.floating):
        return float(str(value))
    if hasattr(value, "__array__"):
        return np.asarray(value).tolist()
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, range):
        return list(value)
    raise TypeError(f"an experiment cannot hold a value of type {type(value).__name__}")


def flow_text(value: object) -> str:
    """The value on one line."""
    return json.dumps(value, default=_plain_value, ensure_ascii=False)


def is_data(value: object, place: Place) -> bool:
    """Whether it is a tensor's values, and not a list of sizes or of values to sweep."""
    if place[:1] == ("sweep",):
        # Each item of a swept list stands where its key says.
        return isinstance(place[-1], int) and is_data(value, place[1:-1])
    keys = ["", *".".join(map(str, place)).split(".")]
    is_input = keys[-1] == "array" or keys[-2] == "inputs"
    if hasattr(value, "__array__"):
        return not np.isscalar(value) and (is_input or keys[-1] == "expect")
    # A list under `expect` holds a list output's rows.
    return is_input and isinstance(value, (list, tuple))


class Document:
    """A dict as text, with each value on a line of its own, so that a line tells a key."""

    def __init__(self, experiment: Mapping[str, Any]) -> None:
        self.arrays: dict[str, NDArray[Any]] = {}
        self._lines: list[str] = []
        self._places: list[Place] = []
        self._add("", experiment, ())

    @property
    def text(self) -> str:
        return "\n".join(self._lines).removesuffix(",")

    def with_keys_for_lines(self, message: str) -> str:
        """The message with experiment['problem']['n'] in place of <experiment>:4:1."""
        def keys(match: re.Match[str]) -> str:
            place = self._places[min(int(match[1]), len(self._places)) - 1]
            return "experiment" + "".join(f"[{key!r}]" for key in place)

        return re.sub(r"<experiment>:(\d+):\d+", keys, message)

    def _add_line(self, line: str, place: Place) -> None:
        self._lines.append(line)
        self._places.append(place)

    def _name_array(self, values: Any, place: Place) -> object:
        name = ".".join(str(key) for key in place if key != "array")
        self.arrays[name] = plain_array(name, values)
        last_key = [key for key in place if isinstance(key, str)][-1]
        return name if last_key.split(".")[-1] == "array" else {"array": name}

    def _add(self, lead: str, value: object, place: Place) -> None:
        if is_data(value, place):
            value = self._name_array(value, place)
        if isinstance(value, Mapping):
            self._add_line(lead + "{", place)
            for key, inner in value.items():
                self._add(flow_text(str(key)) + ": ", inner, (*place, key))
            self._add_line("},", place)
        elif isinstance(value, (list, tuple)):
            self._add_line(lead + "[", place)
            for index, inner in enumerate(value):
                self._add("", inner, (*place, index))
            self._add_line("],", place)
        else:
            self._add_line(lead + flow_text(value) + ",", place)


def with_arrays(value: Any, arrays: Mapping[str, NDArray[Any]]) -> Any:
    """An experiment that the library returned, with the arrays in place of their names."""
    if isinstance(value, list):
        return [with_arrays(item, arrays) for item in value]
    if not isinstance(value, dict):
        return value
    return {
        key: arrays.get(inner, inner) if key == "array" else with_arrays(inner, arrays)
        for key, inner in value.items()
    }
