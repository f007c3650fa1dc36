#!/usr/bin/env bash
# Makes test/fixtures/libraries again: each library makes the run in mock.py against a mock on loopback.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
cache=$here/../../../.cache/libraries
export PYTHONDONTWRITEBYTECODE=1
clients="openai==3.77.0 anthropic==2.25.0"

install() {
  python=$cache/$1/bin/python
  python3 -m venv "$cache/$1"
  "$python" -m pip install --quiet opentelemetry-sdk opentelemetry-exporter-otlp-proto-http "${@:2}"
}
capture() {
  for library in "$@"; do "$python" "$here/capture.py" "$library" "$here/../../fixtures/libraries"; done
}

install openinference $clients openinference-instrumentation-{openai==0.1.81,anthropic==3.1.0}
capture openinference
install openllmetry $clients httpx traceloop-sdk==0.62.4
capture openllmetry
install official $clients opentelemetry-instrumentation-genai-{openai,anthropic}==1.3b0
capture official
install openlit openai==2.54.0 anthropic==0.125.0 openlit==1.45.0
capture openlit
install frameworks $clients langfuse==5.4.0 'langsmith[otel]==0.18.5' mlflow-tracing==3.19.0 \
  'pydantic-ai-slim[openai,anthropic]==2.85.0' logfire==6.3.0
capture langfuse langsmith mlflow pydantic_ai logfire

vercel() {
  mkdir -p "$cache/$1"
  cp "$here/vercel.mjs" "$cache/$1"
  npm install --silent --prefix "$cache/$1" zod@4.6.7 \
    @opentelemetry/{sdk-trace-node@2.12.2,exporter-trace-otlp-proto@0.223.3} "${@:2}"
  VERCEL_SCRIPT=$cache/$1/vercel.mjs capture "$1"
}
vercel vercel-5 ai@5.0.299 @ai-sdk/{openai@2.0.140,anthropic@2.0.117}
vercel vercel-6 ai@6.0.347 @ai-sdk/{openai@3.0.141,anthropic@3.0.146}
