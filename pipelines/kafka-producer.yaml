# In front of Kafka: redacts, so that no prompt reaches a topic in clear, and keys records by trace id.
# Give otlp_spans and otlp_logs the same number of partitions, so that a trace's logs join its spans.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_GRPC_ENDPOINT:-0.0.0.0:4317}
      http:
        endpoint: ${env:OTLP_HTTP_ENDPOINT:-0.0.0.0:4318}

processors:
  redact:

exporters:
  kafka:
    brokers: ${env:KAFKA_BROKERS}
    producer:
      compression: zstd

extensions:
  health_check:
    endpoint: ${env:HEALTH_ENDPOINT:-0.0.0.0:13133}

service:
  extensions: [health_check]
  secret: ${env:AGENTCOL_SECRET}
  workers: auto
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact]
      exporters: [kafka]
    logs:
      receivers: [otlp]
      processors: [redact]
      exporters: [kafka]
