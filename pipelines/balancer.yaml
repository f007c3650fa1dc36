# In front of replica.yaml: redacts, and sends all of a trace to one replica. Run as many as you like.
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
  load_balancing:
    protocol:
      otlp:
        tls:
          insecure: true
    resolver:
      dns:
        # A name with one address for each replica, such as a headless service.
        hostname: ${env:REPLICAS_HOSTNAME}
        port: ${env:REPLICAS_PORT:-4317}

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
      exporters: [load_balancing]
    logs:
      receivers: [otlp]
      processors: [redact]
      exporters: [load_balancing]
