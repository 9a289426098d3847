"""`tools/dev hunt machines`: the C++ tests with other instruction sets, compilers and versions of the dependencies."""

import shutil
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from devtool import command, install, stand_in, suites
from devtool.build import CLANG, Build
from devtool.shell import Failure, require, say
from devtool.sources import chosen, sources_of
from devtool.suites import Runner
from devtool.tally import Tally, run_checks
from devtool.targets import TARGETS, Target

#: Debian 12 has the oldest of each that Plait supports, and the default build uses those.
NEWEST = ("gxx", "clangxx", "meson", "xsimd", "eigen", "fmt", "doctest", "cli11", "nlohmann_json", "zlib")
OPTIONS = ("-Dwerror=true", "-Doptimization=1", "-Dtoolkit=")


def programs() -> list[str]:
    return [source for kind in ("tests", "fuzz", "examples") for source in sources_of(kind)]


def on_target(target: Target) -> Tally:
    if missing := target.missing_features():
        raise Failure(f"this CPU cannot run {target.name}: it lacks {', '.join(missing)}")
    if not target.is_foreign:
        return run_checks(Runner(target.build()).prepare(programs()) | command.own_programs([], target.build()))
    # The cross compiler has no zlib.
    sources = [source for source in programs() if source != "tests/fuzz/npz.cpp"]
    return run_checks(Runner(target.build(), emulator=target.emulator(), timeout=3600).prepare(sources))


def with_compiler(build: Build, compiler: Sequence[str]) -> Tally:
    """`compiler` is for a user's build, with no build system and with every warning an error."""
    checks = Runner(build).prepare(programs()) | command.own_programs([], build)
    checks["tests/header_only"] = partial(suites.check_header_only, compiler)
    checks[suites.LIBRARIES] = partial(suites.check_libraries, compiler)
    return run_checks(checks)


def with_clang() -> Tally:
    return with_compiler(Build("build-clang", OPTIONS, ("clang-19",), CLANG), ["clang++-19"])


def provide_newest() -> Path:
    """To move on to later versions, delete the folder."""
    prefix = install.CACHE / "newest"
    if not (prefix / "bin/clang++").exists():
        if shutil.which("micromamba") is None:
            raise Failure("the newest compilers and libraries come from conda-forge: install micromamba")
        say(f"Installing with micromamba, into {prefix}: {' '.join(NEWEST)}")
        require(["micromamba", "create", "--yes", "--prefix", prefix, "--channel", "conda-forge", *NEWEST])
    versions = (record.stem.rsplit("-", 2)[:2] for record in sorted((prefix / "conda-meta").glob("*.json")))
    say(", ".join(f"{name} {version}" for name, version in versions if name in NEWEST))
    return prefix


def with_newest(compiler: str) -> Tally:
    prefix = provide_newest()
    found_at_run_time = f"-Wl,-rpath,{prefix}/lib"
    env = {
        "CXX": f"ccache {prefix}/bin/{compiler}",
        "LDFLAGS": found_at_run_time,
        "PKG_CONFIG_LIBDIR": f"{prefix}/lib/pkgconfig:{prefix}/share/pkgconfig",
    }
    build = Build(f"build-newest-{compiler[:-2]}", OPTIONS, env=tuple(env.items()), meson=f"{prefix}/bin/meson")
    return with_compiler(build, [f"{prefix}/bin/{compiler}", f"-isystem{prefix}/include", found_at_run_time])


def with_oldest_toolkit() -> Tally:
    """The real NVRTC of CUDA 12.0 judges each kernel. pip lays it out in two folders, which links make one."""
    packages = install.venv("cuda12", "tests/cuda/oldest-requirements.txt").parents[1]
    toolkit = packages / "toolkit"
    for file in packages.glob("lib/python*/site-packages/nvidia/*/*/*"):
        link = toolkit / file.parent.name / file.name
        link.parent.mkdir(parents=True, exist_ok=True)
        if not link.exists():
            link.symlink_to(file)
    build = Build("build-cuda12", ("-Dwerror=true", f"-Dtoolkit={toolkit}"))
    env = stand_in.environment(build) | {"PLAIT_STAND_IN_DRIVER_VERSION": "12000"}
    return run_checks(Runner(build, env=env, timeout=3600).prepare(sources_of("cuda")))


MACHINES: dict[str, Callable[[], Tally]] = {
    **{name: partial(on_target, target) for name, target in TARGETS.items() if target.can_be_built},
    "clang-19": with_clang,
    "newest-g++": partial(with_newest, "g++"),
    "newest-clang++": partial(with_newest, "clang++"),
    "cuda-12": with_oldest_toolkit,
}


def hunt(names: Sequence[str]) -> Tally:
    total = Tally()
    for name in chosen(MACHINES, names):
        if not names and name in TARGETS and (missing := TARGETS[name].missing_features()):
            say(f"Left out: {name}, since this CPU lacks {', '.join(missing)}")
            continue
        say(f"Machine: {name}")
        tally = MACHINES[name]()
        say(f"{name}: {tally}")
        total += tally
    return total
