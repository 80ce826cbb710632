#!/usr/bin/env bash
# Fuzzes each target of tests/fuzz.py under AddressSanitizer and UBSan.
#
#     scripts/fuzz.sh [SECONDS [TARGET...]]      (ten minutes each by default)
source "$(dirname "$0")/common.sh"
source "$root/scripts/sanitisers.sh"
copy_sources
cd "$scratch/src"
install_sanitised .
sanitised ../env/bin/python -m tests.fuzz "${1:-600}" "${@:2}"
