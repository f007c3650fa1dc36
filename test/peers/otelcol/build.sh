#!/usr/bin/env bash
# Builds the Go Collector into the ignored cache folder, unless it is there for this manifest, and prints its path.
set -euo pipefail
cd "$(dirname "$0")/../../.."
manifest=test/peers/otelcol/builder.yaml
if ! cmp -s "$manifest" .cache/otelcol/built-from.yaml; then
  mkdir -p .cache
  CGO_ENABLED=0 go run go.opentelemetry.io/collector/cmd/builder@v0.165.0 --config "$manifest" >&2
  cp "$manifest" .cache/otelcol/built-from.yaml
fi
echo "$PWD/.cache/otelcol/otelcol"
