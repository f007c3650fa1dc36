# Behind Kafka: detects and samples the traces of its partitions. Give each replica a volume of its own.
receivers:
  kafka:
    brokers: ${env:KAFKA_BROKERS}
    group_id: agentcol

processors:
  detect:
    notify: [webhook]
  tail_sampling:
    decision_wait: ${env:DECISION_WAIT:-30s}
    policies:
      - { name: failures, type: signature }
      - { name: errors, type: status_code, status_code: { status_codes: [ERROR] } }
      - { name: baseline, type: probabilistic, probabilistic: { sampling_percentage: 10 } }

exporters:
  otlp_http:
    endpoint: ${env:BACKEND_ENDPOINT}
  webhook:
    endpoint: ${env:ALERT_ENDPOINT}

extensions:
  health_check:
    endpoint: ${env:HEALTH_ENDPOINT:-0.0.0.0:13133}

service:
  extensions: [health_check]
  secret: ${env:AGENTCOL_SECRET}
  cluster:
    redis: ${env:REDIS_URL}
  pipelines:
    traces:
      receivers: [kafka]
      processors: [detect, tail_sampling]
      exporters: [otlp_http]
    logs:
      receivers: [kafka]
      processors: [detect]
      exporters: [otlp_http]
