"""Compiled kernels. Each does one bounded step on what Python checked, most without the GIL."""

import importlib.util
from functools import cache
from types import ModuleType
from typing import TypeVar, cast

from fastaspect._kernels.common import cpu

_Kernel = TypeVar("_Kernel", bound=ModuleType)


def fastest(kernel: _Kernel) -> _Kernel:
    """The build of a kernel with the widest vectors that the CPU runs."""
    return cast(_Kernel, _widest_build(kernel, cpu.simd_limit()))


@cache
def _widest_build(kernel: ModuleType, limit: str | None) -> ModuleType:
    suffixes = ["avx512"] * (limit != "avx2" and cpu.has_avx512()) + ["avx2"]
    for suffix in suffixes if limit != "baseline" and cpu.has_avx2() else ():
        # Few kernels have every build, and a macOS universal2 wheel has only the portable one.
        if importlib.util.find_spec(name := f"{kernel.__name__}_{suffix}"):
            return importlib.import_module(name)
    return kernel
