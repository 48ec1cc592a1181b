"""The jobs of libtilesim.h, through ctypes."""

from __future__ import annotations

import ctypes
import io
import itertools
import json
import os
from ctypes import POINTER, c_bool, c_char, c_char_p, c_double, c_int, c_int64, c_void_p
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

MAX_RANK = 8
# Python acts on Ctrl-C between waits, even if another thread took the signal.
WAIT_SECONDS = 0.1


class _Status(ctypes.Structure):
    _fields_ = [("exit_code", c_int), ("message", c_char_p)]


class _Array(ctypes.Structure):
    _fields_ = [
        ("name", c_char_p),
        ("type", c_char_p),
        ("rank", c_int),
        ("shape", c_int64 * MAX_RANK),
        ("data", POINTER(c_char)),
    ]


class _Request(ctypes.Structure):
    _fields_ = [
        ("command", c_char_p),
        ("text", c_char_p),
        ("path", c_char_p),
        ("set", POINTER(c_char_p)),
        ("inputs", POINTER(_Array)),
        ("expected", POINTER(_Array)),
        ("options", c_char_p),
    ]


_library = ctypes.CDLL(os.path.realpath(Path(__file__).with_name("libtilesim.so.1")))


def _function(name: str, result: Any, *arguments: Any) -> Any:
    return ctypes.CFUNCTYPE(result, *arguments)((f"tilesim_{name}", _library))


_start = _function("start", c_void_p, POINTER(_Request))
_wait = _function("wait", c_bool, c_void_p, c_double)
_free = _function("job_free", None, c_void_p)
_status = _function("job_status", _Status, c_void_p)
_json = _function("job_json", c_char_p, c_void_p)
_html = _function("job_html", c_char_p, c_void_p)
_printed = _function("job_printed", c_char_p, c_void_p)
_notes = _function("job_notes", POINTER(c_char_p), c_void_p)
_outputs = _function("job_outputs", POINTER(_Array), c_void_p)

VERSION: str = _function("version", c_char_p)().decode()


@dataclass
class Request:
    """As tilesim_request."""

    command: str
    text: str | None
    path: str | None
    assignments: Sequence[str]
    inputs: Mapping[str, NDArray[Any]]
    expected: Mapping[str, NDArray[Any]]
    options: str


@dataclass
class Reply:
    """All that a job has returned."""

    exit_code: int
    message: str
    json: Any
    html: str
    notes: list[str]
    printed: str
    outputs: dict[str, NDArray[Any]]


def _encoded(text: str | None) -> bytes | None:
    return None if text is None else text.encode(errors="surrogateescape")


def _decoded(text: bytes | None) -> str:
    return (text or b"").decode(errors="replace")


def _npy_of(name: str, array: NDArray[Any]) -> _Array:
    """As a .npy file, so that it is read exactly as one is, whatever its type and layout."""
    file = io.BytesIO()
    np.save(file, array, allow_pickle=False)
    data = file.getvalue()
    start = ctypes.cast(c_char_p(data), POINTER(c_char))  # which keeps the bytes alive
    return _Array(_encoded(name), b"npy", 1, (len(data),), start)


def _array_list(arrays: Mapping[str, NDArray[Any]]) -> ctypes.Array[_Array]:
    items = [_npy_of(name, array) for name, array in arrays.items()]
    return (_Array * (len(items) + 1))(*items)


def _copy_of(output: _Array) -> NDArray[Any]:
    array = np.empty(output.shape[:output.rank], _decoded(output.type))
    ctypes.memmove(array.ctypes.data, output.data, array.nbytes)
    return array


def _reply_of(job: int) -> Reply:
    status = _status(job)
    notes = itertools.takewhile(lambda note: note is not None, _notes(job))
    outputs = itertools.takewhile(lambda output: output.name is not None, _outputs(job))
    return Reply(
        exit_code=status.exit_code,
        message=_decoded(status.message),
        json=json.loads(_json(job) or "null"),
        html=_decoded(_html(job)),
        notes=[_decoded(note) for note in notes],
        printed=_decoded(_printed(job)),
        outputs={_decoded(output.name): _copy_of(output) for output in outputs},
    )


def perform(request: Request) -> Reply:
    """Runs a job to its end. An exception such as KeyboardInterrupt stops it."""
    assignments = [_encoded(assignment) for assignment in request.assignments]
    job = _start(_Request(
        _encoded(request.command),
        _encoded(request.text),
        _encoded(request.path),
        (c_char_p * (len(assignments) + 1))(*assignments),
        _array_list(request.inputs),
        _array_list(request.expected),
        _encoded(request.options),
    ))
    try:
        while not _wait(job, WAIT_SECONDS):
            pass
        return _reply_of(job)
    finally:
        _free(job)
