# Takes OTLP on localhost, redacts and prices it, looks for failures, and keeps everything in local files.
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
    notify: [file/alerts]

exporters:
  file:
    path: ./agentcol-output/telemetry.jsonl
  file/alerts:
    path: ./agentcol-output/alerts.jsonl

extensions:
  console:
    endpoint: localhost:4380

service:
  extensions: [console]
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [file]
    logs:
      receivers: [otlp]
      processors: [redact, detect]
      exporters: [file]
