#!/usr/bin/env bash
# Builds the package on a free-threaded Python, and runs the tests of threads there with the GIL off.
#
#     scripts/test_free_threaded.sh python3.14t
source "$(dirname "$0")/common.sh"
copy_sources
cd "$scratch/src"
new_env env "$1" --editable . pytest hypothesis

# A kernel that did not declare itself safe would turn the GIL back on as it is imported.
"$scratch/env/bin/python" -W error -c '
import importlib, pkgutil, sys
import fastaspect._kernels as kernels
for module in pkgutil.walk_packages(kernels.__path__, "fastaspect._kernels."):
    importlib.import_module(module.name)
assert not sys._is_gil_enabled()'
"$scratch/env/bin/pytest" -q tests -k "thread or jobs or fork or shards"
