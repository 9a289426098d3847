"""`plait.tensorflow.function` computes what `tf.function` does, or leaves the call to it with a warning."""

import collections
import warnings

import numpy as np
import pytest
import tensorflow as tf
from seeded import same_data_in_any_order  # noqa: F401
from tensorflow_calls import assert_same, normal, run_all, tokens

import plait
import plait.tensorflow
from plait.tensorflow import FallbackWarning, function

pytestmark = pytest.mark.filterwarnings("error::plait.tensorflow.FallbackWarning")


def test_structures_keywords_and_python_values():
    Pair = collections.namedtuple("Pair", "left right")

    def body(pair, unused, *, options, nothing=None):
        total = pair.left * options["scale"] + pair.right
        return {"sum": [total if options["mode"] == "plain" else -total, nothing], "same": Pair(pair.left, 3)}

    wrapped, pair = function(body), Pair(normal(2, 3), np.float32([1, 2, 3]))
    for options in ({"scale": 2, "mode": "plain"}, {"scale": 0.5, "mode": "plain"}, {"scale": 2, "mode": "negated"}):
        assert_same(wrapped(pair, tokens(2), options=options), tf.function(body)(pair, tokens(2), options=options))


@pytest.mark.parametrize("dtype", ["bool", "uint8", "int64", "float16", "bfloat16", "float64", "complex64"])
def test_element_types(dtype):
    assert run_all(lambda x: tf.concat([x, x], 0), [tf.cast(tokens(n), dtype) for n in (2, 3)]) == ([0], [])


def test_nothing_is_copied(monkeypatch):
    crossed, run = [], plait.Program.run

    def spy(program, arguments):
        crossed.extend(results := run(program, arguments))
        crossed.extend(arguments)
        return results

    monkeypatch.setattr(plait.Program, "run", spy)
    x, weight = normal(64), tf.Variable(normal(64))
    y = function(lambda x: x * weight)(x)
    addresses = [[np.from_dlpack(each).ctypes.data for each in side] for side in (crossed, (y, x, weight.value()))]
    assert addresses[0] == addresses[1]


def test_an_input_signature_converts_checks_and_says_what_varies():
    def body(x, scale=2.0):
        return x * scale

    signature = [tf.TensorSpec([2, None])]
    assert run_all(lambda x: tf.nn.softmax(x), [normal(2, 1), normal(2, 5)], input_signature=signature) == ([0], [])
    wrapped = function(input_signature=signature)(body)
    assert_same([wrapped([[1], [2]]), wrapped(x=np.ones((2, 1)))], [[[2.0], [4.0]] * tf.ones(()), tf.fill((2, 1), 2.0)])
    with pytest.raises(TypeError, match="Can not cast"):
        wrapped(normal(3, 1))


def test_methods_nesting_and_explain():
    class Scale(tf.Module):
        def __init__(self, factor):
            self.factor = tf.Variable(factor)

        @function(input_signature=[tf.TensorSpec([None])])
        def __call__(self, x):
            return function(tf.function(lambda v: v * self.factor))(x)

    assert_same([Scale(2.0)([1, 2]), Scale(3.0)([1])], [tf.constant([2.0, 4.0]), tf.constant([3.0])])
    assert function(lambda x: tf.nn.softmax(x)).explain(normal(2, 3)).kernel_count == 1


def test_autograph_converts_branches_and_loops():
    def body(x):
        for _ in tf.range(3):
            x = x * 2 if tf.reduce_sum(x) > 0 else x + 1
        return x

    assert run_all(body, [tf.constant([-1.0, -2.0]), tf.constant([1.0, 2.0])]) == ([0], [])


def assert_warns_once(match, wrapped, *arguments):
    with pytest.warns(FallbackWarning, match=f"runs on TensorFlow.*{match}") as caught:
        results = [wrapped(*arguments), wrapped(*arguments)]
    assert len(caught) == 1
    return results


@pytest.mark.parametrize(
    "use", [lambda x, n: tf.reshape(x, [n + 1, -1]), lambda x, n: tf.cumsum(x, n), lambda x, n: tf.cumsum(x)[: n + 1]]
)
def test_a_size_or_an_axis_in_a_variable_or_an_argument_is_not_frozen(use):
    number, x = tf.Variable(0), normal(2, 3)
    from_variable, from_argument = function(lambda x: use(x, number)), function(use)
    for value in (0, 1):
        number.assign(value)
        with warnings.catch_warnings(action="ignore"):
            assert_same([from_variable(x), from_argument(x, tf.constant(value))], [use(x, value)] * 2)


def test_a_stateful_generator_keeps_its_stream():
    first, second = assert_warns_once("RandomUniform", function(lambda: tf.random.uniform([4])))
    assert np.all(first != second)


def test_an_assertion_is_not_lost():
    checked = function(lambda x: (tf.debugging.assert_positive(x), x + 1)[1])
    assert_same(assert_warns_once("Assert", checked, tf.ones(2))[0], tf.fill([2], 2.0))
    with pytest.raises(tf.errors.InvalidArgumentError):
        checked(-tf.ones(2))


def test_sizes_that_depend_on_data_and_types_that_plait_lacks():
    x = tf.constant([1.0, -1.0, 2.0])
    assert_same(assert_warns_once("", function(lambda x: x[x > 0]), x)[0], tf.constant([1.0, 2.0]))
    assert assert_warns_once("string", function(lambda s: s + "b"), tf.constant("a"))[0] == b"ab"
    ragged = tf.ragged.constant([[1], [2, 3]])
    assert assert_warns_once("RaggedTensor", function(lambda r: r + 1), ragged)[0].to_list() == [[2], [3, 4]]


def test_inside_a_graph_it_is_part_of_the_graph():
    inner = function(tf.square)
    with pytest.warns(FallbackWarning, match="inside a graph"):
        assert tf.function(lambda x: inner(x) + 1)(tf.constant(3.0)) == 10


def test_errors_are_tensorflow_s_own():
    add = function(lambda x, y: x + y)
    add(normal(2), normal(2))
    with pytest.raises(ValueError, match="Dimensions must be equal"):
        add(normal(2), normal(3))
    assert_same(add(tf.ones(1), tf.ones(3)), tf.fill([3], 2.0))


def test_a_plain_export_loads_as_it_is():
    @tf.function(jit_compile=True)
    def function(x):
        return tf.nn.softmax(tf.identity(tf.math.erf(x)) @ tf.transpose(x))

    x = tf.random.stateless_normal((3, 4), (1, 2))
    program = plait.load(function.experimental_get_compiler_ir(x)(stage="stablehlo"))
    np.testing.assert_allclose(program(x.numpy()), function(x), rtol=1e-5)
