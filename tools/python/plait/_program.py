"""Loading and calling StableHLO programs."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np

from plait import _engine
from plait._elements import BY_NAME, Element, held_as
from plait._engine import Error
from plait._tensors import Tensor, borrow, converter_for

Source = str | bytes | os.PathLike[str]


@dataclass(frozen=True)
class TensorType:
    """An argument or a result."""

    #: As the program declares it: "tensor<?x4xf32>".
    declared: str
    #: The element type that a call takes or gives, as StableHLO spells it. A quantized one is its integers.
    type: str
    #: With None for a size that may vary.
    shape: tuple[int | None, ...]


def _tensor_type(declared: str, stored: str, shape: list[int]) -> TensorType:
    name = re.sub(r"^tensor<(?:[\d?]+x)*s?(complex<\w+>|\w*).*", r"\1", declared, flags=re.DOTALL)
    element = BY_NAME.get(name) or held_as(stored)
    sizes = shape[:-1] if element.is_complex else shape
    return TensorType(declared, element.name, tuple(None if size < 0 else size for size in sizes))


class Explanation(str):
    """The kernels of a plan, the bytes that each moves, and why two groups stayed apart."""

    kernel_count: int
    json: str
    dot: str

    @classmethod
    def _of(cls, report: _engine.Report) -> Self:
        text = cls(report.text)
        text.kernel_count, text.json, text.dot = report.kernel_count, report.json, report.dot
        return text


def _memory_of(value: Any, number: int, port: TensorType) -> _engine.Memory:
    wanted: Element = BY_NAME[port.type]
    try:
        memory, element = borrow(value, wanted)
    except (Error, BufferError, OverflowError) as error:
        raise Error(f"argument {number}: {error}") from None
    if element not in (wanted, wanted.carrier if wanted.name != "bf16" else None):
        raise Error(
            f"argument {number} holds {element.numpy_name}, but must be {port.declared}: "
            f"convert it to {wanted.numpy_name}"
        )
    return memory


class Program:
    """A StableHLO function, planned once for every size. Many threads may call it at once."""

    def __init__(self, loaded: _engine.Loaded) -> None:
        self._loaded = loaded
        self.arguments = tuple(_tensor_type(*port) for port in loaded.arguments())
        self.results = tuple(_tensor_type(*port) for port in loaded.results())

    def __call__(self, *arguments: Any) -> Any:
        """One result comes alone, and any other number as a tuple."""
        return self._for_caller(self.run(arguments), arguments)

    def run(self, arguments: Sequence[Any]) -> list[Tensor]:
        """The results as a list, for any library to take."""
        return self._tensors(self._loaded.call(self._borrowed(arguments)))

    def reference(self, *arguments: Any) -> Any:
        """The same results from plain scalar loops, for tests."""
        return self._for_caller(self._tensors(self._loaded.reference(self._borrowed(arguments))), arguments)

    def explain(self, *arguments: Any) -> Explanation:
        """The plan; with arguments, also how a call on them would run."""
        return Explanation._of(self._loaded.explain(self._borrowed(arguments)) if arguments else self._loaded.explain())

    def verify(self, *arguments: Any) -> None:
        """Raises unless the program's graph is sound, and it takes these arguments if there are any. Nothing runs."""
        self._loaded.check_graph()
        if arguments:
            self._loaded.check(self._borrowed(arguments))

    def refine(self, *shapes: Any) -> "Program":
        """The program for arguments of just these shapes, which may also come as one list."""
        if len(shapes) == 1 and isinstance(shapes[0], Sequence) and any(isinstance(x, Sequence) for x in shapes[0]):
            shapes = tuple(shapes[0])
        for shape in shapes:
            if not isinstance(shape, Sequence) or not all(isinstance(size, int | np.integer) for size in shape):
                raise Error(f"refine: a shape is a sequence of integers, not {shape!r}")
        self._check_count("shapes", len(shapes))
        held = [
            [*shape, *[2] * BY_NAME[port.type].is_complex] for shape, port in zip(shapes, self.arguments, strict=True)
        ]
        return Program(self._loaded.refine(held))

    def bind(self, *constants: Any) -> "Program":
        """The program without its last arguments. They are copied, and work that needs only them is done here."""
        first = len(self.arguments) - len(constants)
        if first < 0:
            self._check_count("constants", len(constants))
        return Program(self._loaded.bind(self._memories(constants, first)))

    def __repr__(self) -> str:
        arguments, results = (", ".join(port.declared for port in ports) for ports in (self.arguments, self.results))
        return f"<plait.Program ({arguments}) -> ({results})>"

    def _check_count(self, what: str, count: int) -> None:
        if count != len(self.arguments):
            raise Error(f"the program takes {len(self.arguments)} arguments, but got {count} {what}")

    def _memories(self, values: Sequence[Any], first: int) -> list[_engine.Memory]:
        return [_memory_of(value, number, self.arguments[number]) for number, value in enumerate(values, first)]

    def _borrowed(self, arguments: Sequence[Any]) -> list[_engine.Memory]:
        self._check_count("values", len(arguments))
        return self._memories(arguments, 0)

    def _tensors(self, memories: list[_engine.Memory]) -> list[Tensor]:
        return [Tensor(memory, BY_NAME[port.type]) for memory, port in zip(memories, self.results, strict=True)]

    @staticmethod
    def _for_caller(results: list[Tensor], arguments: Sequence[Any]) -> Any:
        converted = tuple(map(converter_for(arguments), results))
        return converted[0] if len(converted) == 1 else converted


def _read(source: Source) -> tuple[bytes, str]:
    """The text, and what errors call it. Every program has a brace, and few paths do."""
    if isinstance(source, bytes):
        return source, "<text>"
    if isinstance(source, str) and ("{" in source or "\n" in source or not source) and not os.path.isfile(source):
        return source.encode(), "<text>"
    return Path(source).read_bytes(), str(source).encode(errors="replace").decode()


def load(path_or_text: Source, *, function: str | None = None, max_bytes: int | None = None) -> Program:
    """Reads, verifies and plans `function`: by default `main`, or else the only public one.

    A call that would need more memory than `max_bytes` raises before it allocates.
    """
    return Program(_engine.parse(*_read(path_or_text), function or "", max_bytes or 0))


def verify(path_or_text: Source) -> None:
    """Raises, with the line and the column, unless it is a valid program."""
    _engine.verify(*_read(path_or_text))
