# Sends redacted, priced traces to Langfuse, in the vocabulary that it reads.
# Set LANGFUSE_ENDPOINT, for example to https://cloud.langfuse.com.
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
  otlp_http/langfuse:
    backend: langfuse
    endpoint: ${env:LANGFUSE_ENDPOINT}
    api_key: ${env:LANGFUSE_PUBLIC_KEY}:${env:LANGFUSE_SECRET_KEY}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/langfuse]
