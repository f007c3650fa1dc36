#!/usr/bin/env bash
# Installs conda-forge's SeaweedFS into the ignored cache folder, unless it is there, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/../../.."
folder=$PWD/.cache/seaweedfs
[ -x "$folder/bin/weed" ] || micromamba create --quiet --yes --prefix "$folder" --channel conda-forge seaweedfs=4.18 >&2
echo "$folder/bin/weed"
