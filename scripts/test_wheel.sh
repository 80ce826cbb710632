#!/usr/bin/env bash
# Runs the tests on the wheel that build_wheel.sh left in dist/: with the oldest NumPy and SciPy
# that the package claims, then with the newest on each Python given. Last, installs from git.
#
#     scripts/test_wheel.sh python3.11 python3.14      (the oldest Python first)
source "$(dirname "$0")/common.sh"
copy_sources
rm -r "$scratch/src/fastaspect"
wheel=$(echo "$root"/dist/*.whl)
cd "$scratch/src"

run_tests() {
    new_env tested "$@"
    "$scratch/tested/bin/python" -c 'import sys, numpy, scipy; print(sys.version, numpy.__version__, scipy.__version__)'
    "$scratch/tested/bin/pytest" -q tests
    rm -r ../tested
}

oldest=$(grep '^dependencies' pyproject.toml | grep -oE '(numpy|scipy)>=[0-9.]+' | sed 's/>=/==/')
run_tests "$1" "$wheel" pytest hypothesis $oldest
for python in "$@"; do
    run_tests "$python" "$wheel[test]"
done

new_env from_git "$1" "git+file://$root"
"$scratch/from_git/bin/fastaspect" demo >/dev/null
echo "the git URL installs and runs the demo"
