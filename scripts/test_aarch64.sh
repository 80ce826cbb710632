#!/usr/bin/env bash
# Cross-compiles the kernels for aarch64, where they use NEON, and runs their tests under emulation.
# On Debian 12, as root: apt-get install gcc-aarch64-linux-gnu qemu-user mmdebstrap
source "$(dirname "$0")/common.sh"
copy_sources
arm="$scratch/arm"
mmdebstrap --quiet --variant=extract --architectures=arm64 \
    --include=python3.11,libpython3.11-dev,libstdc++6 bookworm "$arm"

new_env tools python3 "setuptools>=77" Cython
"$scratch/tools/bin/pip" install --quiet --target "$scratch/packages" --python-version 3.11 \
    --platform manylinux_2_28_aarch64 --platform manylinux2014_aarch64 --only-binary :all: \
    numpy scipy tqdm pytest hypothesis
cd "$scratch/src"
_PYTHON_HOST_PLATFORM=linux-aarch64 CC=aarch64-linux-gnu-gcc LDSHARED="aarch64-linux-gnu-gcc -shared" \
    CFLAGS="-I$arm/usr/include/python3.11 -idirafter $arm/usr/include" \
    ../tools/bin/python setup.py --quiet build_ext --inplace --library-dirs "$arm/usr/lib"

env -u FASTASPECT_DATA -u OPENBLAS_CORETYPE PYTHONHOME="$arm/usr" PYTHONPATH="$scratch/packages" \
    qemu-aarch64 -cpu cortex-a72 -L "$arm" "$arm/usr/bin/python3.11" -m pytest -q "${@:-tests/models}" tests/text
