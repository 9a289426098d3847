"""The programs of applied_workloads.hpp, written once for NumPy, JAX and PyTorch."""

from .formulas import Array, Library, formula

BEFORE, INNER, AFTER = slice(0, -2), slice(1, -1), slice(2, None)


@formula
def fir_filter(_: Library, signal: Array, taps: Array) -> Array:
    length = signal.shape[0] - 15
    return sum((signal[tap : tap + length] * taps[tap] for tap in range(1, 16)), signal[:length] * taps[0])


@formula
def power_spectrum(lib: Library, iq: Array) -> Array:
    return 4.342944819 * lib.xp.log((iq * iq).sum(-1) + 1e-6)


@formula
def wavetable(lib: Library, phases: Array, table: Array) -> Array:
    position = 2048 * phases
    at = lib.cast(position, "int32")
    left = table[at]
    return left + (position - lib.to_float(at)) * (table[at + 1] - left)


@formula
def pcm_mix(lib: Library, voice: Array, music: Array) -> Array:
    mixed = (3 * lib.cast(voice, "int32") + 2 * lib.cast(music, "int32")) >> 2
    return lib.cast(lib.xp.clip(mixed, -32768, 32767), "int16")


@formula
def sobel(lib: Library, image: Array) -> Array:
    def at(rows: slice, columns: slice) -> Array:
        return lib.cast(image[rows, columns], "int16")

    falling = at(AFTER, AFTER) - at(BEFORE, BEFORE)
    rising = at(BEFORE, AFTER) - at(AFTER, BEFORE)
    across = falling + rising + 2 * (at(INNER, AFTER) - at(INNER, BEFORE))
    down = falling - rising + 2 * (at(AFTER, INNER) - at(BEFORE, INNER))
    return lib.cast(lib.xp.clip((abs(across) + abs(down)) >> 2, None, 255), "uint8")


@formula
def max_pool(lib: Library, x: Array) -> Array:
    return lib.xp.amax(x, (1, 3))


@formula
def pixel_shuffle(lib: Library, x: Array) -> Array:
    return lib.transposed(lib.xp.clip(x, 0, None), (0, 3, 1, 4, 2))


@formula
def asian_option(lib: Library, shocks: Array) -> Array:
    prices = 100 * lib.xp.exp(lib.xp.cumsum(0.0002 + 0.0126 * shocks, -1))
    return lib.xp.clip(prices.mean(-1) - 100, 0, None)


@formula
def running_profit(lib: Library, positions: Array, returns: Array) -> Array:
    return lib.xp.cumsum(positions * returns, -1)


@formula
def n_body(lib: Library, places: Array, masses: Array) -> Array:
    gap = places - places[:, None, :]
    closeness = lib.rsqrt((gap * gap).sum(-1) + 0.01)
    return (gap * (masses * closeness * closeness * closeness)[..., None]).sum(1)


@formula
def wave_step(_: Library, now: Array, past: Array) -> Array:
    centre = now[INNER, INNER, INNER]
    around = now[BEFORE, INNER, INNER] + now[AFTER, INNER, INNER] + now[INNER, BEFORE, INNER]
    around = around + now[INNER, AFTER, INNER] + now[INNER, INNER, BEFORE] + now[INNER, INNER, AFTER]
    return 2 * centre - past[INNER, INNER, INNER] + 0.1 * (around - 6 * centre)


@formula
def moments(lib: Library, x: Array) -> tuple[Array, ...]:
    c = x - x.mean(-1, keepdims=True)
    return x.mean(-1), (c * c).mean(-1), lib.xp.amin(x, -1), lib.xp.amax(x, -1)


@formula
def correlation(lib: Library, x: Array, y: Array) -> Array:
    a = x - x.mean(-1, keepdims=True)
    b = y - y.mean(-1, keepdims=True)
    return (a * b).sum(-1) / lib.xp.sqrt((a * a).sum(-1) * (b * b).sum(-1))


@formula
def histogram(lib: Library, weights: Array, bins: Array) -> Array:
    return lib.segment_sum(weights, lib.cast(bins, "int32"), 256)


@formula
def batch_norm(lib: Library, x: Array, gain: Array, bias: Array) -> Array:
    c = x - x.mean((0, 2), keepdims=True)
    return c * (gain * lib.rsqrt((c * c).mean((0, 2), keepdims=True) + 1e-5)) + bias


@formula
def weighted_mean(_: Library, x: Array, weights: Array) -> Array:
    return (x * weights).sum(1) / weights.sum(1)


@formula
def embedding_bag(_: Library, table: Array, ids: Array) -> Array:
    return table[ids].sum(1)


@formula
def swiglu(lib: Library, gate: Array, up: Array) -> Array:
    wide = lib.to_float(gate)
    return lib.cast(wide * lib.sigmoid(wide) * lib.to_float(up), "bfloat16")


@formula
def rms_norm(lib: Library, x: Array, gain: Array) -> Array:
    wide = lib.to_float(x)
    return lib.cast(wide * lib.rsqrt((wide * wide).mean(-1, keepdims=True) + 1e-5) * lib.to_float(gain), "bfloat16")


@formula
def quantize_rows(lib: Library, x: Array) -> tuple[Array, ...]:
    peak = lib.xp.amax(abs(x), -1, keepdims=True)
    return lib.cast(lib.xp.round(x * (127 / peak)), "int8"), peak
