#!/usr/bin/env bash
# Runs the tests on kernels built with Cython's bounds checks. Arguments go to pytest.
source "$(dirname "$0")/common.sh"
copy_sources
cd "$scratch/src"
FASTASPECT_CHECKED=1 new_env env python3 --editable ".[test]"
../env/bin/pytest -q "$@"
