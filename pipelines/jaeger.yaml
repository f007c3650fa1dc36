# Sends redacted, priced traces to Jaeger, in the vocabulary that it reads.
# Set JAEGER_ENDPOINT, for example to http://jaeger:4318.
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
  otlp_http/jaeger:
    backend: jaeger
    endpoint: ${env:JAEGER_ENDPOINT}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/jaeger]
