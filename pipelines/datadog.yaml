# Sends redacted, priced traces to Datadog, in the vocabulary that it reads.
# Set DATADOG_ENDPOINT, for example to https://otlp.datadoghq.com.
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
  otlp_http/datadog:
    backend: datadog
    endpoint: ${env:DATADOG_ENDPOINT}
    api_key: ${env:DD_API_KEY}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/datadog]
