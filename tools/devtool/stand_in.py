"""The library that takes the place of the CUDA driver, NVRTC and cuBLAS, and runs kernels on the CPU."""

from devtool import toolkit
from devtool.build import Build

TARGET = "tests/cuda/libstand_in.so"


def environment(build: Build | None = None) -> dict[str, str]:
    """Builds it, and returns the variables that make a program use it."""
    toolkit.provide(required=True)
    build = build or Build()
    build.provide(TARGET)
    return dict.fromkeys(("PLAIT_CUDA_DRIVER", "PLAIT_NVRTC", "PLAIT_CUBLAS"), str(build.folder / TARGET))
