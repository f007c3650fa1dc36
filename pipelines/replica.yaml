# Behind balancer.yaml: detects and samples its share of the traces. Give each replica a volume of its own.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_GRPC_ENDPOINT:-0.0.0.0:4317}
      http:
        endpoint: ${env:OTLP_HTTP_ENDPOINT:-0.0.0.0:4318}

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
      receivers: [otlp]
      processors: [detect, tail_sampling]
      exporters: [otlp_http]
    logs:
      receivers: [otlp]
      processors: [detect]
      exporters: [otlp_http]
