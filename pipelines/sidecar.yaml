# Beside one application: redacts prompts before they leave the host, and queues them on disk.
receivers:
  otlp:
    protocols:
      grpc:
        endpoint: ${env:OTLP_GRPC_ENDPOINT:-localhost:4317}
      http:
        endpoint: ${env:OTLP_HTTP_ENDPOINT:-localhost:4318}

processors:
  redact:

exporters:
  otlp_http:
    endpoint: ${env:BACKEND_ENDPOINT}

service:
  # Sidecars that share the secret give one value one pseudonym.
  secret: ${env:AGENTCOL_SECRET}
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact]
      exporters: [otlp_http]
    logs:
      receivers: [otlp]
      processors: [redact]
      exporters: [otlp_http]
