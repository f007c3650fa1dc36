# Sends redacted, priced traces to Grafana Tempo, in the vocabulary that it reads.
# Set TEMPO_ENDPOINT, for example to http://tempo:4318.
# Tempo cuts attributes at 2,048 bytes: raise its max_attribute_bytes, or offload content.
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
  otlp_http/tempo:
    backend: tempo
    endpoint: ${env:TEMPO_ENDPOINT}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/tempo]
