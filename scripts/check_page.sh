#!/usr/bin/env bash
# Lints the report's scripts, and checks their layout and their types. With --write, it lays them out.
set -euo pipefail
cd "$(dirname "$0")/page"
npm install --silent --no-package-lock --no-audit --no-fund
npx biome check --error-on-warnings "$@" ../../fastaspect/report/assets/*.js
npx tsc
