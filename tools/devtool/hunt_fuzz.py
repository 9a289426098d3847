"""`tools/dev hunt fuzz`: the targets of tests/fuzz under libFuzzer, ASan and UBSan."""

import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path

from devtool.build import CLANG, Build, target_of
from devtool.shell import Finished, capture, say
from devtool.sources import chosen, sources_of
from devtool.tally import Tally, run_checks, verdict

# Debug lines alone keep the build quick, and are enough for a stack trace.
FLAGS = "-fsanitize=fuzzer-no-link -fno-sanitize-recover=all -fno-sanitize=function,vptr -gline-tables-only"
FUZZED = Build(
    "build-fuzz",
    ("-Doptimization=1", "-Db_sanitize=address,undefined", "-Db_lundef=false", f"-Dcpp_args={FLAGS}"),
    ("clang-19", "libclang-rt-19-dev", "llvm-19"),
    CLANG,
)
SECONDS = {"stablehlo": 3600}
USUAL_SECONDS = 600
#: Past these, an input is a finding.
CAPS = ("-timeout=10", "-rss_limit_mb=4096", "-malloc_limit_mb=4096", "-max_len=8192")


def fuzz(source: str, seconds: int | None) -> Tally:
    """The corpus stays in the build folder, so each run goes on from the last."""
    name = Path(source).stem
    corpus, findings = (FUZZED.folder / kind / name for kind in ("corpus", "findings"))
    for folder in (corpus, findings):
        folder.mkdir(parents=True, exist_ok=True)
    seconds = seconds or SECONDS.get(name, USUAL_SECONDS)
    options = [*CAPS, f"-max_total_time={seconds}", f"-artifact_prefix={findings}/", "-print_funcs=0"]
    env = {"PLAIT_FUZZ_SEEDS": str(corpus), "UBSAN_OPTIONS": "print_stacktrace=1"}
    finished = capture([FUZZED.folder / target_of(source), *options, corpus], env, timeout=2 * seconds + 600)
    progress = re.compile(r"^#\d+\s.*\n", re.MULTILINE)
    say(f"{name}: {''.join(progress.findall(finished.output)[-1:]).strip()}")
    return verdict(Finished(finished.ok, progress.sub("", finished.output)))


def hunt(names: Sequence[str], seconds: int | None) -> Tally:
    sources = chosen(sources_of("fuzz"), names)
    if not sources:
        return Tally()
    FUZZED.provide(*map(target_of, sources))
    longest_first = sorted(sources, key=lambda source: Path(source).stem not in SECONDS)
    return run_checks({source: partial(fuzz, source, seconds) for source in longest_first})
