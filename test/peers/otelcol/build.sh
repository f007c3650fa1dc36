#!/usr/bin/env bash
# Builds the Go Collector into the ignored cache folder, unless it is there for this manifest, and prints its path.
# With a NAME, it builds from builder-NAME.yaml instead.
set -euo pipefail
cd "$(dirname "$0")/../../.."
manifest=test/peers/otelcol/builder${1:+-$1}.yaml
folder=.cache/otelcol${1:+-$1}
if ! cmp -s "$manifest" "$folder/built-from.yaml"; then
  mkdir -p .cache
  version=$(awk '/otlpreceiver/ { print $NF }' "$manifest")
  CGO_ENABLED=0 go run "go.opentelemetry.io/collector/cmd/builder@$version" --config "$manifest" >&2
  cp "$manifest" "$folder/built-from.yaml"
fi
echo "$PWD/$folder/otelcol"
