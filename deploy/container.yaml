# The image's default config: collector.yaml's job, listening beyond the container's own loopback.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 0.0.0.0:4317
      http:
        endpoint: 0.0.0.0:4318

processors:
  redact:
  detect:
    notify: [file/alerts]

exporters:
  file:
    path: ./agentcol-output/telemetry.jsonl
  file/alerts:
    path: ./agentcol-output/alerts.jsonl

extensions:
  health_check:
    endpoint: 0.0.0.0:13133

service:
  extensions: [health_check]
  telemetry:
    metrics:
      readers: [{ pull: { exporter: { prometheus: { host: 0.0.0.0, port: 8888 } } } }]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, detect]
      exporters: [file]
    logs:
      receivers: [otlp]
      processors: [redact, detect]
      exporters: [file]
