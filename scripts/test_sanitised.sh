#!/usr/bin/env bash
# Runs the tests under AddressSanitizer and UBSan, with gcc on Linux. Arguments go to pytest.
source "$(dirname "$0")/common.sh"
source "$root/scripts/sanitisers.sh"
copy_sources
cd "$scratch/src"
install_sanitised ".[test]"
# The browser is not our code, and does not start with the sanitiser's runtime preloaded.
# That runtime's own memory would also count against a test's limit.
sanitised ../env/bin/pytest -q --capture=sys -k "not browser and not little_memory" "$@"
