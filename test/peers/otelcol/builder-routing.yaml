# The Go Collector that the routing connector is compared against. All its modules must be of one release.
dist:
  name: otelcol
  output_path: .cache/otelcol-routing
receivers:
  - gomod: go.opentelemetry.io/collector/receiver/otlpreceiver v0.148.0
exporters:
  - gomod: go.opentelemetry.io/collector/exporter/otlphttpexporter v0.148.0
connectors:
  - gomod: github.com/open-telemetry/opentelemetry-collector-contrib/connector/routingconnector v0.148.0
