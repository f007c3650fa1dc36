#!/usr/bin/env bash
# Installs Phoenix into the ignored cache folder, unless it is there for these versions, and prints its Python.
set -euo pipefail
cd "$(dirname "$0")/../../.."
versions=test/peers/phoenix/requirements.txt
folder=$PWD/.cache/phoenix
if ! cmp -s "$versions" "$folder/installed.txt"; then
  python3 -m venv "$folder"
  "$folder/bin/pip" install --quiet --no-deps --no-compile --disable-pip-version-check --requirement "$versions" >&2
  cp "$versions" "$folder/installed.txt"
fi
echo "$folder/bin/python"
