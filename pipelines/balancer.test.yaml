environment:
  REPLICAS_HOSTNAME: localhost
  AGENTCOL_SECRET: a-secret-for-tests-only

cases:
  - name: spans and log records leave redacted
    send:
      spans:
        - { name: chat, attributes: { input.value: Write to ann@example.com } }
      logs:
        - { body: My card is 4111 1111 1111 1111 }
    expect:
      load_balancing:
        span_count: 1
        log_count: 1
        contains: ["<EMAIL_ADDRESS:", "<CREDIT_CARD:"]
        lacks: [ann@example.com, 4111 1111]
