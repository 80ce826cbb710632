"""Compiled kernels. Each does one bounded step without the GIL on arrays that Python checked."""

import importlib
import os
from types import ModuleType
from typing import TypeVar, cast

from fastaspect._kernels.common import cpu

_Kernel = TypeVar("_Kernel", bound=ModuleType)


def fastest(kernel: _Kernel) -> _Kernel:
    """The AVX2 build of a kernel that uses simd.h where the CPU runs it, else the portable one."""
    if os.environ.get("FASTASPECT_SIMD") == "baseline" or not cpu.has_avx2():
        return kernel
    return cast(_Kernel, importlib.import_module(f"{kernel.__name__}_avx2"))
