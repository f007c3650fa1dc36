#!/usr/bin/env bash
# Installs the requirements.txt of the given folder into a virtual environment in .cache, and prints its bin folder.
set -euo pipefail
folder=$(cd "$1" && pwd)
venv=$(cd "$(dirname "$0")/../.." && pwd)/.cache/venv-$(basename "$folder")
if ! cmp -s "$folder/requirements.txt" "$venv/requirements.txt"; then
  python3 -m venv "$venv"
  "$venv/bin/python" -m pip install --quiet --no-compile -r "$folder/requirements.txt" >&2
  cp "$folder/requirements.txt" "$venv/"
fi
echo "$venv/bin"
