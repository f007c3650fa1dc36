# An agent with agentcol beside it. Prompts are redacted before they leave the pod.
#   kubectl create secret generic agentcol --from-literal=secret="$(openssl rand -base64 32)"
apiVersion: v1
kind: ConfigMap
metadata:
  name: agentcol-sidecar
data:
  config.yaml: |
    receivers:
      otlp:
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
            hostname: agentcol-gateway
    extensions:
      health_check:
        endpoint: 0.0.0.0:13133
    service:
      secret: ${env:AGENTCOL_SECRET}
      storage:
        max_size_mib: 512
      shutdown_timeout: 20s
      extensions: [health_check]
      pipelines:
        traces:
          receivers: [otlp]
          processors: [redact]
          exporters: [load_balancing]
        logs:
          receivers: [otlp]
          processors: [redact]
          exporters: [load_balancing]
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: my-agent
spec:
  selector:
    matchLabels:
      app: my-agent
  template:
    metadata:
      labels:
        app: my-agent
    spec:
      terminationGracePeriodSeconds: 60
      containers:
        - name: agent
          image: my-agent
          env:
            - name: OTEL_EXPORTER_OTLP_ENDPOINT
              value: http://localhost:4318
      # An init container that keeps running starts before the agent and stops after it.
      initContainers:
        - name: agentcol
          image: agentcol
          restartPolicy: Always
          env:
            - name: AGENTCOL_SECRET
              valueFrom:
                secretKeyRef: { name: agentcol, key: secret }
          startupProbe:
            httpGet: { path: /live, port: 13133 }
            periodSeconds: 1
            failureThreshold: 60
          resources:
            requests: { cpu: 100m, memory: 192Mi }
            limits: { memory: 512Mi }
          securityContext:
            runAsNonRoot: true
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          volumeMounts:
            - { name: config, mountPath: /etc/agentcol }
            - { name: data, mountPath: /data }
      volumes:
        - name: config
          configMap: { name: agentcol-sidecar }
        - name: data
          emptyDir: { sizeLimit: 2Gi }
