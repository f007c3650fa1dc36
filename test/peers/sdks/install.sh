#!/usr/bin/env bash
# Installs the Python SDK, builds the Go sender beside it, and prints the folder that holds both programs.
set -euo pipefail
cd "$(dirname "$0")"
bin=$(../venv.sh .)
(cd go && CGO_ENABLED=0 go build -buildvcs=false -trimpath -o "$bin/go-sender" .) >&2
echo "$bin"
