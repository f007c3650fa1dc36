environment:
  PHOENIX_ENDPOINT: http://127.0.0.1:9

cases:
  - name: a model call arrives redacted, in the vocabulary that the backend reads
    send:
      spans:
        - name: chat
          attributes:
            gen_ai.operation.name: chat
            gen_ai.provider.name: openai
            gen_ai.request.model: gpt-4o-mini
            gen_ai.usage.input_tokens: 1200
            gen_ai.usage.output_tokens: 30
            gen_ai.input.messages: '[{"role":"user","parts":[{"type":"text","content":"Write to ann@example.com"}]}]'
    expect:
      otlp_http/phoenix:
        span_count: 1
        spans:
          - attributes:
              openinference.span.kind: LLM
              llm.token_count.prompt: 1200
              llm.input_messages.0.message.content: { contains: "<EMAIL_ADDRESS:" }
        lacks: ann@example.com
