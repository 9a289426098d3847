"""The instruction sets that `tools/dev test --target` builds for."""

import platform
from dataclasses import dataclass
from pathlib import Path

from devtool.build import Build
from devtool.shell import Failure

#: The tests whose code differs from one instruction set to the next.
DEPENDENT_TESTS = ("tests/ops/", "tests/simd/", "tests/cpu/")


@dataclass(frozen=True)
class Target:
    name: str
    machine: str
    march: str
    #: What a CPU needs to run it, as /proc/cpuinfo names it.
    features: tuple[str, ...] = ()

    @property
    def is_foreign(self) -> bool:
        return self.machine != platform.machine()

    @property
    def can_be_built(self) -> bool:
        return not self.is_foreign or self.machine == "aarch64"

    def build(self) -> Build:
        if not self.can_be_built:
            raise Failure(f"--target {self.name} needs an {self.machine} machine")
        name, options = f"build-{self.name}", ("-Dwerror=true", "-Doptimization=1", f"-Dmarch={self.march}")
        if self.is_foreign:
            cross = ("--cross-file=tools/aarch64.ini", "-Dbench=false")
            return Build(name, (*options, *cross), ("g++-aarch64-linux-gnu", "qemu-user-static"))
        return Build(name, options)

    def emulator(self) -> tuple[str, ...]:
        """The other build of qemu, with plugins, aborts when a child of fork starts a thread."""
        return ("qemu-aarch64-static", "-L", "/usr/aarch64-linux-gnu") if self.is_foreign else ()

    def missing_features(self) -> list[str]:
        present = Path("/proc/cpuinfo").read_text().split()
        return [feature for feature in self.features if feature not in present]


TARGETS = {
    target.name: target
    for target in (
        Target("sse2", "x86_64", "x86-64"),
        Target("avx2", "x86_64", "x86-64-v3", ("avx2", "fma", "f16c", "bmi2")),
        Target("avx512", "x86_64", "x86-64-v4", ("avx512f", "avx512bw", "avx512cd", "avx512dq", "avx512vl")),
        Target("neon", "aarch64", "armv8-a"),
    )
}
