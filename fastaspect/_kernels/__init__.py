"""Compiled kernels. Each does one bounded step without the GIL on arrays that Python checked."""

import importlib.util
import os
from functools import cache
from types import ModuleType
from typing import TypeVar, cast

from fastaspect._kernels.common import cpu

_Kernel = TypeVar("_Kernel", bound=ModuleType)


def fastest(kernel: _Kernel) -> _Kernel:
    """The AVX2 build of a kernel that uses simd.h where the CPU runs it, else the portable one."""
    if os.environ.get("FASTASPECT_SIMD") == "baseline" or not cpu.has_avx2():
        return kernel
    return cast(_Kernel, _avx2_build(kernel))


@cache
def _avx2_build(kernel: ModuleType) -> ModuleType:
    # A macOS universal2 wheel runs on Intel, and has no such builds.
    name = f"{kernel.__name__}_avx2"
    return importlib.import_module(name) if importlib.util.find_spec(name) else kernel
