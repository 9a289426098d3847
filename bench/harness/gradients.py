"""The programs of gradient_workloads.hpp: in closed form for the check, and as layers that each peer differentiates."""

from collections.abc import Callable
from dataclasses import dataclass

from .formulas import Array, Formula, Library, bias_gelu, formula, layer_norm, softmax


@formula
def softmax_grad(lib: Library, x: Array, mask: Array, g: Array) -> tuple[Array, ...]:
    y = softmax(lib, x, mask)
    return y, 0.125 * y * (g - (g * y).sum(-1, keepdims=True))


@formula
def nn_softmax_grad(lib: Library, x: Array, g: Array) -> tuple[Array, ...]:
    y, slope = softmax_grad(lib, 8 * x, 0, g)
    return y, 8 * slope


@formula
def layer_norm_grad(lib: Library, x: Array, residual: Array, gain: Array, bias: Array, g: Array) -> tuple[Array, ...]:
    unit = layer_norm(lib, x, residual, 1, 0)
    deviation = lib.xp.sqrt((x + residual).var(-1, keepdims=True) + 1e-5)
    scaled = g * gain
    slope = (scaled - scaled.mean(-1, keepdims=True) - unit * (scaled * unit).mean(-1, keepdims=True)) / deviation
    return unit * gain + bias, slope, (g * unit).sum(0), g.sum(0)


@formula
def nn_layer_norm_grad(lib: Library, x: Array, gain: Array, bias: Array, g: Array) -> tuple[Array, ...]:
    results: tuple[Array, ...] = layer_norm_grad(lib, x, 0, gain, bias, g)
    return results


@formula
def bias_gelu_grad(lib: Library, x: Array, bias: Array, g: Array) -> tuple[Array, ...]:
    h = x + bias
    t = lib.xp.tanh(0.7978845608 * (h + 0.044715 * h * h * h))
    slope = 0.5 * g * (1 + t + h * (1 - t * t) * 0.7978845608 * (1 + 3 * 0.044715 * h * h))
    return 0.5 * h * (1 + t), slope, slope.sum(0)


@formula
def cross_entropy_grad(lib: Library, logits: Array, labels: Array, g: Array) -> tuple[Array, ...]:
    shares = softmax(lib, 8 * logits, 0)
    return -(labels * lib.xp.log(shares)).sum(-1), g[:, None] * (shares * labels.sum(-1, keepdims=True) - labels)


@dataclass(frozen=True)
class Autodiff:
    """A peer's `vjp`, and its own layers."""

    vjp: Formula
    softmax: Callable[[Array], Array]
    log_softmax: Callable[[Array], Array]
    layer_norm: Callable[[Array, Array, Array], Array]

    def forward_and_back(self, layer: Formula, g: Array, *arguments: Array) -> tuple[Array, ...]:
        y, pullback = self.vjp(layer, *arguments)
        return y, *pullback(g)

    def formulas(self) -> dict[str, Formula]:
        both = self.forward_and_back
        return {
            "softmax_grad": lambda lib, x, mask, g: both(lambda v: softmax(lib, v, mask), g, x),
            "layer_norm_grad": lambda lib, x, residual, gain, bias, g: both(
                lambda v, w, b: layer_norm(lib, v, residual, w, b), g, x, gain, bias
            ),
            "nn_softmax_grad": lambda _, x, g: both(self.softmax, g, x),
            "nn_layer_norm_grad": lambda _, x, gain, bias, g: both(self.layer_norm, g, x, gain, bias),
            "bias_gelu_grad": lambda lib, x, bias, g: both(lambda v, b: bias_gelu(lib, v, b), g, x, bias),
            "cross_entropy_grad": lambda _, logits, labels, g: both(
                lambda x: -(labels * self.log_softmax(x)).sum(-1), g, logits
            ),
        }
