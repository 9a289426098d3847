"""Random programs of the ops that only a loaded program has. JAX exports each, and XLA judges Plait's lowering of it.

Every value is a matrix of small integers, so results are exact in any order. PLAIT_FIRST_SEED and PLAIT_SEED_COUNT
choose the seeds.
"""

import os
import random
from collections.abc import Callable
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import pytest
from jax import lax
from plait_command import run

FIRST, COUNT = int(os.environ.get("PLAIT_FIRST_SEED", "0")), int(os.environ.get("PLAIT_SEED_COUNT", "25"))
TYPES = (jnp.float32, jnp.float32, jnp.int32, jnp.int16, jnp.float16, jnp.bfloat16)
NARROW = (jnp.float8_e4m3fn, jnp.float8_e5m2, jnp.int4, jnp.uint4, jnp.int8, jnp.bool_)
#: From a source of choices and two matrices of one shape and type, another.
Step = Callable[[random.Random, Any, Any], Any]
STEPS: list[Step] = []


def step(function: Step) -> Step:
    STEPS.append(function)
    return function


def positions(choose: random.Random, x: Any) -> Any:
    """Some repeat, and some are out of range."""
    return x.astype(jnp.int32) * choose.choice([1, 2, 9]) + choose.choice([0, 3])


def chain(choose: random.Random, x: Any, y: Any, count: int) -> list[Any]:
    values = [x, y]
    for _ in range(count):
        made = choose.choice(STEPS)(choose, values[-1], choose.choice(values))
        values.append((made.astype(jnp.int32) % 7 - 3).astype(x.dtype))
    return values


def region(choose: random.Random) -> Callable[[Any, Any], Any]:
    """It is the same each time that it is traced."""
    seed = choose.random()
    return lambda x, y: chain(random.Random(seed), x, y, 1)[-1]


@step
def arithmetic(choose: random.Random, x: Any, y: Any) -> Any:
    return choose.choice([jnp.add, jnp.multiply, jnp.maximum])(x, jnp.flip(y, choose.randrange(2)))


@step
def sort(choose: random.Random, x: Any, y: Any) -> Any:
    return lax.sort((x, y), choose.randrange(2), is_stable=True, num_keys=choose.choice([1, 2]))[1]


@step
def gather(choose: random.Random, x: Any, y: Any) -> Any:
    at, mode = positions(choose, y), choose.choice(["clip", "fill"])
    index = choose.choice([at[:, 0], (slice(None), at[0]), (at, at[::-1]), (at[:, :1], at[:1])])
    return x.at[index].get(mode=mode, fill_value=2)


@step
def gather_along(choose: random.Random, x: Any, y: Any) -> Any:
    return jnp.take_along_axis(x, positions(choose, y), choose.randrange(2), mode="clip")


@step
def scatter(choose: random.Random, x: Any, y: Any) -> Any:
    at = positions(choose, y)
    target = x.astype(jnp.int32).at[choose.choice([at[:, 0], (slice(None), at[0]), (at, at[::-1])])]
    return getattr(target, choose.choice(["add", "min", "max"]))(at, mode=choose.choice(["clip", "drop"]))


@step
def move_a_slice(choose: random.Random, x: Any, y: Any) -> Any:
    sizes = [choose.choice([1, size, (size + 1) // 2]) for size in x.shape]
    starts = positions(choose, y)
    part = lax.dynamic_slice(choose.choice([x, y]), (starts[0, 0], starts[-1, 0]), sizes)
    return lax.dynamic_update_slice(x, part, (starts[0, -1], starts[-1, -1]))


@step
def loop(choose: random.Random, x: Any, y: Any) -> Any:
    body, swaps = region(choose), choose.random() < 0.5

    def turn(_: Any, state: tuple[Any, Any]) -> tuple[Any, Any]:
        return (state[1], body(*state)) if swaps else (body(*state), state[1])

    return lax.fori_loop(0, y[0, 0].astype(jnp.int32) + 2, turn, (x, y))[0]


@step
def scan_rows(choose: random.Random, x: Any, y: Any) -> Any:
    def turn(carry: Any, row: Any) -> tuple[Any, Any]:
        return jnp.where(carry > row, -row, carry), carry + row

    return lax.scan(turn, y[0], x, reverse=choose.random() < 0.5)[1]


@step
def branch(choose: random.Random, x: Any, y: Any) -> Any:
    return lax.switch(x[-1, 0].astype(jnp.int32), [region(choose), lambda _, kept: kept, jnp.subtract], x, y)


@step
def window(choose: random.Random, x: Any, y: Any) -> Any:
    sizes, gaps = ([choose.randint(1, 3) for _ in range(2)] for _ in range(2))
    spans = [(size - 1) * gap for size, gap in zip(sizes, gaps, strict=True)]
    padding = [(span // 2, span - span // 2) for span in spans]
    start, fold = choose.choice([(0.0, lax.add), (-jnp.inf, lax.max)])
    found = lax.reduce_window(x.astype(jnp.float32), start, fold, sizes, (1, 1), padding, window_dilation=gaps)
    return jnp.maximum(found, y.astype(jnp.float32))


@step
def accumulate(choose: random.Random, x: Any, y: Any) -> Any:
    fold = choose.choice([lax.cumsum, lax.cummax, lax.cummin])
    return fold((x + y).astype(jnp.int32), choose.randrange(2), reverse=choose.random() < 0.5)


@step
def locate(choose: random.Random, x: Any, y: Any) -> Any:
    return choose.choice([jnp.argmax, jnp.argmin])(x, choose.randrange(2), keepdims=True) + y.astype(jnp.int32)


@step
def interleave(choose: random.Random, x: Any, y: Any) -> Any:
    edges = [(choose.randint(0, 2), 0, choose.randint(0, 2)) for _ in range(2)]
    return lax.pad(x, y[0, 0], edges)[: x.shape[0], : x.shape[1]]


@step
def rotate(choose: random.Random, x: Any, y: Any) -> Any:
    z = lax.complex(x.astype(jnp.float32), y.astype(jnp.float32))
    return choose.choice([jnp.real, jnp.imag])(z * jnp.conj(z[::-1]) + z.sum(choose.randrange(2), keepdims=True))


@step
def narrow(choose: random.Random, x: Any, y: Any) -> Any:
    return jnp.abs(x * y).astype(jnp.int32).astype(choose.choice(NARROW))


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_a_random_program(seed: int) -> None:
    choose = random.Random(seed)
    kind, count = choose.choice(TYPES), choose.randint(1, 6)
    shape = [choose.choice([1, 2, 3, 7, 16, 33, 130]) for _ in range(2)]

    @jax.jit
    def program(x: Any, y: Any) -> tuple[Any, ...]:
        values = chain(random.Random(f"steps {seed}"), x.astype(kind), y.astype(kind), count)
        return values[-1].astype(jnp.int32), jnp.stack(values[::2]).sum(0).astype(jnp.int32) + y

    arguments = list(np.random.default_rng(seed).integers(-3, 4, (2, *shape), np.int32))
    declared = jax.ShapeDtypeStruct(jax.export.symbolic_shape("n, d") if seed % 4 else shape, jnp.int32)
    text = jax.export.export(program)(declared, declared).mlir_module()
    for found, expected in zip(run(text, arguments), program(*arguments), strict=True):
        np.testing.assert_array_equal(found, expected, text)
