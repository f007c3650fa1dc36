# Replicas that detect and sample, each with its own store. Sidecars send every trace to one of them.
# It needs the secret named in sidecar.yaml, a Redis at `redis`, and a backend at `phoenix`.
apiVersion: v1
kind: ConfigMap
metadata:
  name: agentcol-gateway
data:
  config.yaml: |
    receivers:
      otlp:
        protocols:
          grpc:
            endpoint: 0.0.0.0:4317
    processors:
      cost:
      detect:
        notify: [alertmanager]
      tail_sampling:
        policies:
          - {name: failures, type: signature}
          - {name: errors, type: status_code, status_code: {status_codes: [ERROR]}}
          - {name: baseline, type: probabilistic, probabilistic: {sampling_percentage: 10}}
    exporters:
      otlp_http/phoenix:
        backend: phoenix
        endpoint: http://phoenix:6006
      alertmanager:
        endpoint: http://alertmanager:9093
      debug:
    extensions:
      health_check:
        endpoint: 0.0.0.0:13133
    service:
      secret: ${env:AGENTCOL_SECRET}
      cluster:
        redis: redis://redis:6379
      workers: 2
      shutdown_timeout: 45s
      extensions: [health_check]
      telemetry:
        metrics:
          readers: [{pull: {exporter: {prometheus: {host: 0.0.0.0, port: 8888}}}}]
      pipelines:
        traces:
          receivers: [otlp]
          processors: [cost, detect, tail_sampling]
          exporters: [otlp_http/phoenix]
        # Phoenix takes no logs, but prompts sent as log records still count for detection.
        logs:
          receivers: [otlp]
          processors: [detect]
          exporters: [debug]
---
apiVersion: v1
kind: Service
metadata:
  name: agentcol-gateway
spec:
  clusterIP: None
  selector:
    app: agentcol-gateway
  ports:
    - { name: otlp-grpc, port: 4317 }
    - { name: metrics, port: 8888 }
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: agentcol-gateway
spec:
  serviceName: agentcol-gateway
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels:
      app: agentcol-gateway
  template:
    metadata:
      labels:
        app: agentcol-gateway
    spec:
      terminationGracePeriodSeconds: 60
      securityContext:
        fsGroup: 1000
        fsGroupChangePolicy: OnRootMismatch
      containers:
        - name: agentcol
          image: agentcol
          args: ["--config", "/etc/agentcol/config.yaml", "--watch"]
          env:
            - name: AGENTCOL_SECRET
              valueFrom:
                secretKeyRef: { name: agentcol, key: secret }
          readinessProbe:
            httpGet: { path: /, port: 13133 }
          livenessProbe:
            httpGet: { path: /live, port: 13133 }
            initialDelaySeconds: 30
          resources:
            requests: { cpu: "2", memory: 1Gi }
            limits: { memory: 2Gi }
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
          configMap: { name: agentcol-gateway }
  volumeClaimTemplates:
    - metadata:
        name: data
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: { storage: 10Gi }
