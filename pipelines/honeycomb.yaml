# Sends redacted, priced traces to Honeycomb, in the vocabulary that it reads.
# Set HONEYCOMB_ENDPOINT, for example to https://api.honeycomb.io.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: localhost:4317
      http:
        endpoint: localhost:4318

processors:
  redact:
  cost:
  detect:

exporters:
  otlp_http/honeycomb:
    backend: honeycomb
    endpoint: ${env:HONEYCOMB_ENDPOINT}
    api_key: ${env:HONEYCOMB_API_KEY}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/honeycomb]
