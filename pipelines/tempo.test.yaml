environment:
  TEMPO_ENDPOINT: http://127.0.0.1:9

cases:
  - name: a model call arrives redacted, in the vocabulary that the backend reads
    send:
      spans:
        - name: chat
          attributes:
            openinference.span.kind: LLM
            llm.model_name: gpt-4o-mini
            llm.token_count.prompt: 1200
            llm.token_count.completion: 30
            llm.input_messages.0.message.role: user
            llm.input_messages.0.message.content: Write to ann@example.com
    expect:
      otlp_http/tempo:
        span_count: 1
        spans:
          - attributes:
              gen_ai.operation.name: chat
              gen_ai.usage.input_tokens: 1200
              gen_ai.input.messages: { contains: "<EMAIL_ADDRESS:" }
        lacks: ann@example.com
