"""The C++ contenders, through the functions of contenders/job.cpp."""

import ctypes
import json
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from .formulas import Array
from .problem import Problem, WrongResultError


class CArray(ctypes.Structure):
    _fields_ = (("data", ctypes.c_void_p), ("sizes", ctypes.POINTER(ctypes.c_int64)), ("rank", ctypes.c_int64))


class CRequest(ctypes.Structure):
    _fields_ = (
        ("name", ctypes.c_char_p),
        ("inputs", ctypes.POINTER(CArray)),
        ("outputs", ctypes.POINTER(CArray)),
        ("threads", ctypes.c_int),
        ("earlier", ctypes.c_void_p),
    )


def c_arrays(arrays: Sequence[Array] | None) -> Any:
    if arrays is None:
        return None
    items = [CArray(array.ctypes.data, (ctypes.c_int64 * array.ndim)(*array.shape), array.ndim) for array in arrays]
    return (CArray * len(items))(*items)


def raise_if(message: bytes | None) -> None:
    if message is not None:
        raise WrongResultError(message.decode())


class NativeJob:
    def __init__(
        self, library: ctypes.CDLL, request: CRequest, arrays: tuple[Sequence[Array], Sequence[Array]]
    ) -> None:
        self._library = library
        # The C++ side only borrows these.
        self._request = request
        self._inputs, self._outputs = arrays
        self.handle = ctypes.c_void_p()
        raise_if(library.bench_open(ctypes.byref(request), ctypes.byref(self.handle)))
        weakref.finalize(self, library.bench_close, self.handle)

    def run(self, calls: int) -> float:
        seconds = ctypes.c_double()
        raise_if(self._library.bench_run(self.handle, ctypes.c_int64(calls), ctypes.byref(seconds)))
        return seconds.value

    def results(self) -> Sequence[Array]:
        self.run(1)
        raise_if(self._library.bench_collect(self.handle))
        return self._outputs


class Native:
    def __init__(self, name: str, directory: Path, threads: int, library: str | None = None) -> None:
        self.name = name
        self._threads = threads
        self._library = ctypes.CDLL(str(directory / f"bench_{library or name.lower()}.so"))
        for function in ("bench_describe", "bench_open", "bench_run", "bench_collect"):
            getattr(self._library, function).restype = ctypes.c_char_p
        self.description: dict[str, Any] = json.loads(self._library.bench_describe())
        self.version: str = self.description["version"]

    def open(
        self, name: str, inputs: Sequence[Array], outputs: Sequence[Array] | None, earlier: NativeJob | None = None
    ) -> NativeJob | None:
        """Without `outputs`, the job keeps its own. It shares the model that `earlier` has loaded."""
        request = CRequest(
            name.encode(), c_arrays(inputs), c_arrays(outputs), self._threads, earlier and earlier.handle
        )
        job = NativeJob(self._library, request, (inputs, outputs or []))
        return job if job.handle else None

    def job(self, problem: Problem) -> NativeJob | None:
        return self.open(problem.name, problem.inputs, problem.outputs)
