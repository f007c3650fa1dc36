# Sends redacted, priced traces to LangSmith, in the vocabulary that it reads.
# Set LANGSMITH_ENDPOINT, for example to https://api.smith.langchain.com.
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
  otlp_http/langsmith:
    backend: langsmith
    endpoint: ${env:LANGSMITH_ENDPOINT}
    api_key: ${env:LANGSMITH_API_KEY}
    project: ${env:LANGSMITH_PROJECT:-default}

service:
  pipelines:
    traces:
      receivers: [otlp]
      processors: [redact, cost, detect]
      exporters: [otlp_http/langsmith]
