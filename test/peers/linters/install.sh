#!/usr/bin/env bash
# Installs the schema checkers for Compose and Kubernetes files, and prints their folder.
set -euo pipefail
cd "$(dirname "$0")"
../venv.sh .
