environment:
  BACKEND_ENDPOINT: http://127.0.0.1:9
  ALERT_ENDPOINT: http://127.0.0.1:9
  AGENTCOL_SECRET: a-secret-for-tests-only
  REDIS_URL: redis://127.0.0.1:9

cases:
  - name: a looping agent raises an alert, and its whole trace is kept
    send:
      spans:
        - name: execute_tool find_order
          parent: run
          repeat: 8
          attributes:
            gen_ai.operation.name: execute_tool
            gen_ai.tool.name: find_order
            gen_ai.tool.call.arguments: '{"id":"A-1"}'
            gen_ai.tool.call.result: '{"found":false}'
        - { name: run, id: run }
    expect:
      webhook: { alerts: [tool_loop] }
      otlp_http: { span_count: 9 }

  - name: a failed trace is kept, and a healthy one outside the sample is dropped
    send:
      spans:
        - { name: failed, trace: a, error: timeout }
        - { name: healthy, trace: b }
    expect:
      webhook: { alerts: [] }
      otlp_http: { span_count: 1, spans: [{ name: failed }] }
