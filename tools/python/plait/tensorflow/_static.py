"""Conversion for one shape, by the bridge that `jit_compile=True` uses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import tensorflow as tf

from plait._elements import BY_NUMPY_NAME
from plait._program import Program, load
from plait.tensorflow._trace import NeedsTensorFlow, Trace


@dataclass(frozen=True)
class Converted:
    trace: Trace
    program: Program

    def run(self, inputs: Sequence[Any]) -> list[Any]:
        # The conversion puts the variables that it sees change after the trace's own outputs.
        results = self.program.run(inputs)[: len(self.trace.outputs)]
        return [tf.experimental.dlpack.from_dlpack(result.__dlpack__()) for result in results]


def element_name(dtype: Any) -> str:
    """As StableHLO spells it."""
    element = BY_NUMPY_NAME.get(dtype.name)
    if element is None or (element.carrier and dtype != tf.bfloat16):
        raise NeedsTensorFlow(f"a tensor of type {dtype.name} cannot pass between TensorFlow and Plait")
    return element.name


def check_types(trace: Trace) -> None:
    for value in (*trace.specs, *trace.captures, *trace.outputs):
        element_name(value.dtype)


def checked(trace: Trace, text: str) -> Converted:
    """An input that became a constant, above all, would be a wrong number later."""
    program = load(text)
    inputs, results = [*trace.specs, *trace.captures], program.results[: len(trace.outputs)]
    for ports, values in ((program.arguments, inputs), (results, trace.outputs)):
        if len(ports) != len(values) or not all(
            port.type == element_name(value.dtype) and value.shape.is_compatible_with(port.shape)
            for port, value in zip(ports, values, strict=True)
        ):
            raise NeedsTensorFlow("TensorFlow's conversion changed the function's arguments or results")
    return Converted(trace, program)


def convert_static(trace: Trace) -> Converted:
    check_types(trace)
    with tf.device("CPU:0"):
        text = trace.function.experimental_get_compiler_ir(*trace.specs)(stage="stablehlo")
    # XLA pads such a tensor to a bound.
    if "#stablehlo.bounds<" in text:
        raise NeedsTensorFlow("a size depends on the values of a tensor")
    return checked(trace, text)
