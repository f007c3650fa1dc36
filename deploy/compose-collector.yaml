# Both Kafka tiers in one collector. Spans are redacted before they reach the topic.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: 0.0.0.0:4317
      http:
        endpoint: 0.0.0.0:4318
  kafka:
    brokers: ["kafka:9092"]

processors:
  redact:
  detect:
    notify: [file/alerts]

exporters:
  kafka:
    brokers: ["kafka:9092"]
  otlp_http/phoenix:
    backend: phoenix
    endpoint: http://phoenix:6006
    # A second pass changes nothing of ours, and covers whatever else writes to the topic.
    processors: [redact]
  file/alerts:
    path: ./agentcol-output/alerts.jsonl

extensions:
  health_check:

service:
  secret: ${env:AGENTCOL_SECRET}
  cluster:
    redis: redis://redis:6379
  extensions: [health_check]
  pipelines:
    traces/produce:
      receivers: [otlp]
      processors: [redact]
      exporters: [kafka]
    traces/consume:
      receivers: [kafka]
      processors: [detect]
      exporters: [otlp_http/phoenix]
