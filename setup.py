"""Builds the kernels in fastaspect/_kernels into abi3 extensions.

Free-threaded Python has no stable ABI, so there they are built for that version alone.
FASTASPECT_CHECKED=1 turns on Cython's bounds checks.
"""

import os
import sysconfig
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

KERNELS = Path("fastaspect/_kernels")
FOLDERS = sorted({str(source.parent) for source in KERNELS.glob("*/*.pyx")})
CHECKED = os.environ.get("FASTASPECT_CHECKED") == "1"
FREE_THREADED = bool(sysconfig.get_config_var("Py_GIL_DISABLED"))
# Cython does not notice a change of directives, so each build has its own generated C.
GENERATED = Path("build", ("checked" if CHECKED else "release") + "-free-threaded" * FREE_THREADED)
# Cython's memoryview support, compiled once: a copy in each kernel would triple the build.
SHARED = "fastaspect._kernels.cython_support"
PLATFORM = sysconfig.get_platform()
MSVC = PLATFORM.startswith("win")
X86 = PLATFORM.endswith(("x86_64", "amd64"))

# No contraction: a compiler must not fuse a loop's tail differently from its body.
FLAGS = ["/O2"] if MSVC else ["-O3", "-g0", "-fno-math-errno", "-ffp-contract=off"]
AVX2_FLAGS = ["/arch:AVX2"] if MSVC else ["-mavx2", "-mfma", "-mbmi", "-mbmi2"]
AVX512_FLAGS = AVX2_FLAGS + [f"-mavx512{part}" for part in ("bw", "vl", "vnni", "vbmi", "vbmi2")]
STABLE_ABI = ("Py_LIMITED_API", "0x030B0000")
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": CHECKED,
    "initializedcheck": CHECKED,
    "wraparound": False,
    "cdivision": True,
    "auto_pickle": False,
    "freethreading_compatible": FREE_THREADED,
}


def extension(name: str, source: Path, flags: list[str]) -> Extension:
    return Extension(
        name,
        [str(source)],
        include_dirs=FOLDERS,
        depends=[str(header) for header in KERNELS.glob("*/*.h")],
        define_macros=[("Py_GIL_DISABLED", "1") if FREE_THREADED else STABLE_ABI],
        extra_compile_args=flags,
        py_limited_api=not FREE_THREADED,
    )


def twin_of(source: Path, suffix: str) -> Path:
    """A source that compiles the same kernel again under another module name."""
    twin = GENERATED / f"{source.stem}_{suffix}.pyx"
    if not twin.exists():
        twin.parent.mkdir(parents=True, exist_ok=True)
        twin.write_text(f'include "{source.name}"\n', encoding="utf-8")
    return twin


def extensions() -> list[Extension]:
    found = [extension(SHARED, GENERATED / "cython_support.c", FLAGS)]
    for source in sorted(KERNELS.glob("*/*.pyx")):
        name = ".".join(source.with_suffix("").parts)
        found.append(extension(name, source, FLAGS))
        text = source.read_text(encoding="utf-8")
        widest = any(f"{header} cimport" in text for header in ("wide", "integers", "byte_masks"))
        if X86 and (widest or "simd cimport" in text):
            found.append(extension(f"{name}_avx2", twin_of(source, "avx2"), FLAGS + AVX2_FLAGS))
        if X86 and not MSVC and widest:
            twin = twin_of(source, "avx512")
            found.append(extension(f"{name}_avx512", twin, FLAGS + AVX512_FLAGS))
    return found


if __name__ == "__main__":
    setup(
        ext_modules=cythonize(
            extensions(),
            build_dir=str(GENERATED),
            include_path=[".", *FOLDERS],
            compiler_directives=DIRECTIVES,
            shared_utility_qualified_name=SHARED,
        ),
        options={
            "bdist_wheel": {} if FREE_THREADED else {"py_limited_api": "cp311"},
            "build_ext": {"parallel": os.cpu_count()},
        },
    )
