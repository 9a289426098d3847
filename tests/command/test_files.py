"""Files as people and their tools save them, and writes that do not finish."""

import json
import os
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import numpy as np
import pytest
from plait_command import BUILD, plait, saved
from standalone_project import MODEL, contents_of, weights

PLAIN = """func.func @main(%x: tensor<?x2xf32>, %by: tensor<f32>) -> tensor<?x2xf32> {
  %y = chlo.broadcast_multiply %x, %by : (tensor<?x2xf32>, tensor<f32>) -> tensor<?x2xf32>
  return %y : tensor<?x2xf32>
}
"""
TEXTS = {
    "a byte-order mark": "\ufeff" + PLAIN,
    "CRLF": PLAIN.replace("\n", "\r\n"),
    "CR": PLAIN.replace("\n", " // a note\r"),
    "tabs": PLAIN.replace(" ", "\t"),
    "comments": "// é\n" + PLAIN.replace("\n", ' // { "\n') + "// no line break",
    "locations": PLAIN.replace(">\n", '> loc("a b.py":1:2)\n').replace("\n}", "\n} loc(#end)") + "#end = loc(unknown)",
    "a module": f"module @m attributes {{a.b = 1 : i32}} {{\n{PLAIN}}}",
    "blank lines": "\n\n" + PLAIN.replace("\n", "  \n\n"),
}
X = np.float32([[1, 2], [3, 4], [5, 6]])
ARRAYS = {"Fortran order": np.asfortranarray(X), "big-endian": X.astype(">f4"), "empty": X[:0]}


@pytest.fixture(autouse=True)
def files(tmp_path: Path, monkeypatch: pytest.MonkeyPatch) -> None:
    monkeypatch.chdir(tmp_path)
    for name, content in {"model.mlir": PLAIN, "x.npy": X, "by.npy": np.array(2, ">f4")}.items():
        saved(Path(name), content)


def doubled(model: str = "model.mlir", x: str = "x.npy", out: str = "out") -> list[list[float]]:
    plait("run", model, x, "by.npy", "-o", out)
    return list(np.load(f"{out}/0.npy").tolist())


@pytest.mark.parametrize("name", TEXTS)
def test_text(name: str) -> None:
    Path("model.mlir").write_bytes(TEXTS[name].encode())
    assert doubled() == (2 * X).tolist()


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_an_error_has_its_line(ending: str) -> None:
    Path("model.mlir").write_bytes(PLAIN.replace("return %y", "return %z").replace("\n", ending).encode())
    assert plait("verify", "model.mlir", status=1).startswith("model.mlir:3:")


@pytest.mark.parametrize("name", ARRAYS)
def test_arrays(name: str) -> None:
    np.save("x.npy", ARRAYS[name])
    assert doubled() == (2 * ARRAYS[name]).tolist()


def test_paths_with_spaces_and_other_letters() -> None:
    folder = Path("mes modèles/模型 2")
    folder.mkdir(parents=True)
    model, x = (shutil.move(name, folder / f"ü {name}") for name in ("model.mlir", "x.npy"))
    assert doubled(str(model), str(x), str(folder / "résultats 1")) == (2 * X).tolist()
    np.savez_compressed(folder / "poids é.npz", **{"à b": np.float32(3)})
    plait("run", model, x, "--weights", folder / "poids é.npz", "-o", "out")
    assert np.load("out/0.npy").tolist() == (3 * X).tolist()


def test_what_is_ambiguous_names_the_cause_and_the_cure() -> None:
    words = ("run", "model.mlir", "x.npy", "by.npy", "-o", "out")
    np.save("x.npy", X.astype(np.float64))
    assert "it holds f64, but argument 0 is tensor<?x2xf32>; save array.astype(np.float32)" in plait(*words, status=1)
    np.save("x.npy", X.astype(np.longdouble))
    assert "it holds long doubles; save array.astype(np.float64)" in plait(*words, status=1)
    Path("model.mlir").write_text(PLAIN, "utf-16")
    assert "Save the file as UTF-8" in plait(*words, status=1)
    assert "found a binary file" in plait("run", "by.npy", "-o", "out", status=1)


def test_names_stay_out_of_generated_text() -> None:
    name = r'"a.\22]; \0A#error \5C\0A*/ <b>&amp; \FF\1B"'
    text = PLAIN.replace("func.func @main", f"func.func private @{name}") + (
        "func.func @main(%x: tensor<?x2xf32>, %by: tensor<f32>) -> tensor<?x2xf32> {\n"
        f'  %y = stablehlo.composite "a.b" %x, %by {{decomposition = @{name}}}\n'
        "    : (tensor<?x2xf32>, tensor<f32>) -> tensor<?x2xf32>\n"
        "  return %y : tensor<?x2xf32>\n}"
    )
    saved(Path("odd.mlir"), text)
    assert doubled("odd.mlir") == (2 * X).tolist()
    assert '&amp; \ufffd\ufffd"' in plait("verify", saved(Path("bad.mlir"), text.replace('"a.b"', name)), status=1)
    assert json.loads(plait("explain", "odd.mlir", "--json"))["kernels"] == 1
    for options in (["--dot"], ["--source", "cuda"]):
        assert plait("explain", "odd.mlir", *options) == plait("explain", "model.mlir", *options)


def killed_at(call: str, number: int, *words: str | Path) -> bool:
    """Kills the command as it enters that system call for the `number`th time, if it does."""
    tracer = ["strace", "-o", os.devnull, "-e", f"trace=/{call}", "-e", f"inject=/{call}:signal=KILL:when={number}"]
    status = subprocess.run([*tracer, BUILD / "plait", *words], capture_output=True, check=False).returncode
    assert status in (0, -signal.SIGKILL)
    return status != 0


@pytest.mark.parametrize("call", ["^write", "^fsync", "^rename"])
def test_a_kill_leaves_the_old_result(call: str) -> None:
    old = doubled()
    np.save("x.npy", X + 1)
    kills = 0
    while killed_at(call, kills + 1, "run", "model.mlir", "x.npy", "by.npy", "-o", "out"):
        kills += 1
        assert np.load("out/0.npy").tolist() == old
    assert kills > 0
    assert np.load("out/0.npy").tolist() == (2 * X + 2).tolist()


def test_a_kill_never_mixes_two_projects() -> None:
    words = ("compile", MODEL, "--weights", "w.npz", "-o", "project")
    np.savez("w.npz", *weights())
    plait(*words)
    old = contents_of(Path("project/generated"))
    np.savez("w.npz", *(array + 1 for array in weights()))
    kills = 0
    while killed_at("^rename", kills + 1, *words):
        kills += 1
        assert contents_of(Path("project/generated")) == old
    assert kills > 0
    assert contents_of(Path("project/generated")) != old


@pytest.mark.parametrize(
    "words", [("run", "model.mlir", "x.npy", "by.npy", "-o", "out"), ("compile", "model.mlir", "-o", "out")]
)
def test_a_full_disk_leaves_the_old_output(words: tuple[str, ...]) -> None:
    plait(*words)
    old = contents_of(Path("out"))
    np.save("x.npy", np.ones((1000, 2), np.float32))
    saved(Path("model.mlir"), PLAIN.replace("multiply", "add"))
    assert "cannot write it" in plait(*words, status=1, caps={resource.RLIMIT_FSIZE: 1000})
    assert contents_of(Path("out")) == old
