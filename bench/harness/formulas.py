"""The programs of workloads.hpp, written once for NumPy, JAX and PyTorch."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

Array: TypeAlias = Any


@dataclass(frozen=True)
class Library:
    """A module with NumPy's names, and the few functions whose names differ."""

    xp: Any
    erf: Callable[[Array], Array]
    to_float: Callable[[Array], Array]
    transposed: Callable[[Array, tuple[int, ...]], Array]  # a dense copy
    cast: Callable[[Array, str], Array]
    rsqrt: Callable[[Array], Array]
    sigmoid: Callable[[Array], Array]
    segment_sum: Callable[[Array, Array, int], Array]


def exact_erf(x: Array) -> Array:
    return np.fromiter(map(math.erf, memoryview(x.ravel())), np.float64, x.size).reshape(x.shape)


FLOAT64 = Library(
    np,
    exact_erf,
    np.float64,
    np.transpose,
    cast=lambda x, name: x.astype(np.float64 if "float" in name else name),
    rsqrt=lambda x: 1 / np.sqrt(x),
    sigmoid=lambda x: 1 / (1 + np.exp(-x)),
    segment_sum=lambda values, ids, count: np.bincount(ids, values, count),
)


def jax_library(jax: Any, real: str = "float32") -> Library:
    return Library(
        jax.numpy,
        jax.lax.erf,
        lambda x: x.astype(real),
        jax.numpy.transpose,
        cast=lambda x, name: x.astype(name),
        rsqrt=jax.lax.rsqrt,
        sigmoid=jax.nn.sigmoid,
        segment_sum=jax.ops.segment_sum,
    )


def torch_library(torch: Any, real: str = "float32") -> Library:
    dtype = getattr(torch, real)
    return Library(
        torch,
        torch.erf,
        lambda x: x.to(dtype),
        lambda x, axes: x.permute(axes).contiguous(),
        cast=lambda x, name: x.to(getattr(torch, name)),
        rsqrt=torch.rsqrt,
        sigmoid=torch.sigmoid,
        segment_sum=lambda values, ids, count: values.new_zeros(count).index_add(0, ids, values),
    )


Formula: TypeAlias = Callable[..., Any]
FORMULAS: dict[str, Formula] = {}


def formula(function: Formula) -> Formula:
    FORMULAS[function.__name__] = function
    return function


@formula
def bias_gelu(lib: Library, x: Array, bias: Array) -> Array:
    h = x + bias
    return 0.5 * h * (1 + lib.xp.tanh(0.7978845608 * (h + 0.044715 * h * h * h)))


@formula
def adam(lib: Library, p: Array, m: Array, v: Array, g: Array) -> tuple[Array, ...]:
    m1 = 0.9 * m + 0.1 * g
    v1 = 0.999 * v + 0.001 * g * g
    return p - 1e-3 * m1 / (lib.xp.sqrt(v1) + 1e-8), m1, v1


@formula
def black_scholes(lib: Library, spot: Array, strike: Array, years: Array) -> Array:
    def cdf(d: Array) -> Array:
        return 0.5 * (1 + lib.erf(d * 0.7071067812))

    vol = 0.3 * lib.xp.sqrt(years)
    d1 = (lib.xp.log(spot / strike) + 0.065 * years) / vol
    return spot * cdf(d1) - strike * lib.xp.exp(-0.02 * years) * cdf(d1 - vol)


@formula
def softmax(lib: Library, x: Array, mask: Array) -> Array:
    h = x * 0.125 + mask
    e = lib.xp.exp(h - lib.xp.amax(h, -1, keepdims=True))
    return e / e.sum(-1, keepdims=True)


@formula
def layer_norm(lib: Library, x: Array, residual: Array, gain: Array, bias: Array) -> Array:
    h = x + residual
    c = h - h.mean(-1, keepdims=True)
    return c / lib.xp.sqrt((c * c).mean(-1, keepdims=True) + 1e-5) * gain + bias


@formula
def log_sum_exp(lib: Library, x: Array) -> Array:
    peak = lib.xp.amax(x, -1, keepdims=True)
    return peak + lib.xp.log(lib.xp.exp(x - peak).sum(-1, keepdims=True))


@formula
def standardize_columns(lib: Library, x: Array) -> Array:
    c = x - x.mean(0, keepdims=True)
    return c / lib.xp.sqrt((c * c).mean(0, keepdims=True) + 1e-5)


@formula
def unit_vectors(lib: Library, x: Array) -> Array:
    return x / lib.xp.sqrt((x * x).sum(-1, keepdims=True))


def squared_distances(points: Array, centroids: Array) -> Array:
    gap = points[:, None, :] - centroids
    return (gap * gap).sum(-1)


@formula
def nearest_centroid(_: Library, points: Array, centroids: Array) -> Array:
    return squared_distances(points, centroids).argmin(-1)


@formula
def rope(lib: Library, x: Array, cosines: Array, sines: Array) -> Array:
    turned = lib.xp.concatenate([-x[..., 32:], x[..., :32]], -1)
    return lib.transposed(x * cosines[:, None, :] + turned * sines[:, None, :], (1, 0, 2))


@formula
def transpose_add(lib: Library, a: Array, b: Array) -> Array:
    return lib.transposed(a + 2 * b.T, (0, 1))


@formula
def image_prep(lib: Library, image: Array, centre: Array, deviation: Array) -> Array:
    return lib.transposed((lib.to_float(image) * (1 / 255) - centre) / deviation, (2, 0, 1))


@formula
def heat_step(_: Library, u: Array) -> Array:
    c = u[1:-1, 1:-1]
    return c + 0.2 * (u[:-2, 1:-1] + u[2:, 1:-1] + u[1:-1, :-2] + u[1:-1, 2:] - 4 * c)


@formula
def in_place(_: Library, y: Array, x: Array) -> Array:
    return 2 * y + x


@formula
def matmul(_: Library, a: Array, b: Array) -> Array:
    return a @ b


@formula
def planning(lib: Library, x: Array, gain: Array, nodes: Array) -> Array:
    h = x
    for _ in range(int(nodes[0]) // 10):
        shifted = h * gain + x
        weights = lib.xp.exp(shifted - lib.xp.amax(shifted, -1, keepdims=True))
        share = weights / weights.sum(0, keepdims=True)
        h = x + (share[:, ::-1] + share)
    return h


# For a formula that returns an argmin: what it minimises. Rounding may decide a near tie either way.
COSTS: dict[str, Formula] = {"nearest_centroid": squared_distances}
