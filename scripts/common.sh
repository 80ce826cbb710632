# Sourced by the other shell scripts. Each works on a copy of the sources in a scratch folder,
# so that the checkout's own build is left alone.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
copy_sources() {
    mkdir "$scratch/src"
    (cd "$root" && git ls-files -z | xargs -0 tar -c) | tar -x -C "$scratch/src"
}

# new_env NAME PYTHON PIP_ARGUMENTS...
new_env() {
    "$2" -m venv "$scratch/$1"
    "$scratch/$1/bin/pip" install --quiet "${@:3}"
}
