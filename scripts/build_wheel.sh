#!/usr/bin/env bash
# Builds the sdist and, from it, the manylinux wheel into dist/. Then installs the wheel in a clean
# environment outside the checkout and runs the demo and the example.
source "$(dirname "$0")/common.sh"
copy_sources
new_env tools python3 build auditwheel patchelf abi3audit
export PATH="$scratch/tools/bin:$PATH"
cd "$scratch"

python -m build --outdir built src >build.log 2>&1 || { tail -n 40 build.log; exit 1; }
rm -rf "$root/dist"
auditwheel repair --strip --wheel-dir "$root/dist" built/*.whl 2>audit.log || { cat audit.log; exit 1; }
cp built/*.tar.gz "$root/dist"
wheel=$(echo "$root"/dist/*-cp311-abi3-*.whl)
abi3audit --strict "$wheel"

contents=$(python -m zipfile --list "$wheel")
for expected in py.typed _kernels/phrase/em.pyi NOTICE; do
    grep -q "$expected" <<<"$contents" || { echo "the wheel lacks $expected"; exit 1; }
done
size=$(wc -c <"$wheel")
echo "$(basename "$wheel"): $size bytes"
[ "$size" -le 55000000 ] || { echo "the wheel is over 55 MB"; exit 1; }

new_env user python3 "$wheel"
user/bin/fastaspect demo
user/bin/pip install --quiet "$wheel[pandas,plot]"
user/bin/python "$root/examples/findings_from_a_frame.py"
