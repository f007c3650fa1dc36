# Sends redacted, priced traces to Traceloop, in the vocabulary that it reads.
# Set TRACELOOP_ENDPOINT, for example to https://api.traceloop.com.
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
  otlp_http/traceloop:
    backend: traceloop
    endpoint: ${env:TRACELOOP_ENDPOINT}
    api_key: ${env:TRACELOOP_API_KEY}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/traceloop]
