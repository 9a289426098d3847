"""What `tools/dev bench` was asked for."""

import os
from dataclasses import dataclass

THREADS = len(os.sched_getaffinity(0))


@dataclass(frozen=True)
class Settings:
    #: The folder of the C++ contenders.
    libraries: str
    compiler: list[str]
    peers: bool
    check: bool
    only: list[str]
    sizes: list[str]
    #: Where the plot of the sweep goes, if there is to be one.
    sweep: str | None
