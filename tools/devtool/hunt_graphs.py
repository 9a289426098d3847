"""`tools/dev hunt graphs` and its kin: random graphs in batches of seeds, each batch in a process of its own."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from devtool import frameworks, stand_in
from devtool.build import Build
from devtool.shell import Command, capture
from devtool.tally import Tally, counted, run_checks

Launch = tuple[Command, Mapping[str, str]]
#: What a doctest program says of its seeds, or pytest of its cases.
SEEDS_OR_CASES = r"MESSAGE: seeds: .*|^\d+ (?:passed|failed).* in [\d.]+s"


@dataclass(frozen=True)
class Route:
    what: str
    count: int
    batch: int
    #: Builds and installs what it needs.
    prepare: Callable[[], Launch]


def doctest_case(target: str, case: str, env: Mapping[str, str] | None = None) -> Launch:
    Build().provide(target)
    return [Build().folder / target, f"--test-case={case}*"], env or {}


def on_cuda() -> Launch:
    return doctest_case("tests/cuda/random_graphs", "random", stand_in.environment() | {"PLAIT_CACHE_DIR": ""})


def with_jax(file: str, case: str, *targets: str) -> Launch:
    Build().provide(*targets)
    return [frameworks.provide(), "-m", "pytest", "-q", f"tests/command/{file}", "-k", case], {"JAX_PLATFORMS": "cpu"}


def on_xla() -> Launch:
    return with_jax("test_xla.py", "random_graphs", "tests/stablehlo-write", "tests/stablehlo-write_graphs")


ROUTES = {
    "graphs": Route("on the CPU", 1_000_000, 20_000, partial(doctest_case, "tests/cpu-random_graphs", "random graphs")),
    "written": Route(
        "written as StableHLO and read back",
        50_000,
        5_000,
        partial(doctest_case, "tests/stablehlo-write_graphs", "a random graph"),
    ),
    "cuda": Route("on the CUDA stand-in", 2_000, 100, on_cuda),
    "xla": Route("on the real XLA", 2_000, 250, on_xla),
    "jax": Route("that JAX exports", 1_000, 125, partial(with_jax, "test_jax_programs.py", "random", "plait")),
}


def hunt(route: Route, seeds: range) -> Tally:
    command, env = route.prepare()

    def check(batch: range) -> Tally:
        chosen = {"PLAIT_FIRST_SEED": str(batch.start), "PLAIT_SEED_COUNT": str(len(batch))}
        return counted(capture(command, {**env, **chosen}, timeout=3600), SEEDS_OR_CASES)

    batches = [seeds[at : at + route.batch] for at in range(0, len(seeds), route.batch)]
    return run_checks({f"seeds {batch.start} to {batch.stop - 1}": partial(check, batch) for batch in batches})
