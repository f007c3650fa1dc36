# Sends redacted, priced traces to Phoenix, in the vocabulary that it reads.
# Set PHOENIX_ENDPOINT, for example to http://localhost:6006.
# With authentication on, add api_key.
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
  otlp_http/phoenix:
    backend: phoenix
    endpoint: ${env:PHOENIX_ENDPOINT}
    project: ${env:PHOENIX_PROJECT:-default}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/phoenix]
