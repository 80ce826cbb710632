#!/usr/bin/env bash
# Runs the tests that use an extra, with every dependency at the oldest version that is claimed.
# It uses the kernels that are built in the checkout. Arguments go to pytest.
#
#     PYTHON=python3.11 scripts/test_oldest_extras.sh      (old releases have no newer wheels)
source "$(dirname "$0")/common.sh"
cd "$root"
python=${PYTHON:-python3}
"$python" - >"$scratch/oldest.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    project = tomllib.load(file)["project"]
extras = project["optional-dependencies"]
named = extras["all"][0].removeprefix("fastaspect[").removesuffix("]").split(",")
for requirement in sum(map(extras.get, named), project["dependencies"]):
    print(requirement.replace(">=", "=="))
PYTHON
cat "$scratch/oldest.txt"
new_env env "$python" --requirement "$scratch/oldest.txt" pytest hypothesis
tests=$(grep -rl --include='test_*.py' importorskip tests | grep -v -e test_docs -e report/)
PYTHONPATH=$root "$scratch/env/bin/pytest" -q $tests "$@"
