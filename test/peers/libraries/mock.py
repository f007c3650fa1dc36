"""A model provider and an OTLP backend on loopback, and the one scripted run that every library makes."""

import gzip
import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

SYSTEM, QUESTION = "Be brief.", "Where is order A-1?"
RESULT, ANSWER = '{"status": "shipped"}', "Order A-1 has shipped."
SCHEMA = {"type": "object", "properties": {"id": {"type": "string"}}, "required": ["id"]}


def openai_reply(request):
    first = request["messages"][-1]["role"] != "tool"
    call = {"id": "call_1", "type": "function", "function": {"name": "get_order", "arguments": '{"id":"A-1"}'}}
    message = {"role": "assistant", "content": None, "tool_calls": [call]} if first else {"role": "assistant", "content": ANSWER}
    prompt, completion = (1300, 70) if first else (1400, 90)
    return {
        "id": f"chatcmpl-{prompt}",
        "object": "chat.completion",
        "created": 1800000000,
        "model": "gpt-5-mini-2025-08-07",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls" if first else "stop"}],
        "usage": {
            "prompt_tokens": prompt,
            "completion_tokens": completion,
            "total_tokens": prompt + completion,
            "prompt_tokens_details": {"cached_tokens": 0 if first else 1024},
            "completion_tokens_details": {"reasoning_tokens": 64},
        },
    }


def anthropic_reply(request):
    first = len(request["messages"]) == 1
    call = {"type": "tool_use", "id": "toolu_1", "name": "get_order", "input": {"id": "A-1"}}
    # More uncached than cached tokens, so that the counts alone do not show what the input includes.
    uncached, read, written, output = (1100, 0, 200, 70) if first else (1150, 200, 50, 90)
    return {
        "id": f"msg_{uncached}",
        "type": "message",
        "role": "assistant",
        "model": "claude-sonnet-4-5-20250929",
        "content": [call] if first else [{"type": "text", "text": ANSWER}],
        "stop_reason": "tool_use" if first else "end_turn",
        "stop_sequence": None,
        "usage": {
            "input_tokens": uncached,
            "cache_read_input_tokens": read,
            "cache_creation_input_tokens": written,
            "output_tokens": output,
        },
    }


class Handler(BaseHTTPRequestHandler):
    def read_body(self):
        if self.headers["content-length"]:
            return self.rfile.read(int(self.headers["content-length"]))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def do_POST(self):
        body = self.read_body()
        if self.headers["content-encoding"] == "gzip":
            body = gzip.decompress(body)
        path, reply = self.path.split("?")[0], b""
        if path.endswith("/chat/completions"):
            reply = json.dumps(openai_reply(json.loads(body))).encode()
        elif path.endswith("/messages"):
            reply = json.dumps(anthropic_reply(json.loads(body))).encode()
        else:
            self.server.received.setdefault(path.rsplit("/", 1)[-1], []).append(body)
        self.send_response(200)
        self.send_header("content-type", "application/json" if reply else "application/x-protobuf")
        self.send_header("content-length", str(len(reply)))
        self.end_headers()
        self.wfile.write(reply)

    def log_message(self, *_):
        pass


def serve():
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.received = {}
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return server


def run_openai(client, tool=lambda id: RESULT):
    messages = [{"role": "system", "content": SYSTEM}, {"role": "user", "content": QUESTION}]
    tools = [{"type": "function", "function": {"name": "get_order", "description": "Fetch an order.", "parameters": SCHEMA}}]
    ask = lambda: client.chat.completions.create(model="gpt-5-mini", messages=list(messages), tools=tools, temperature=1.0)
    call = ask().choices[0].message.tool_calls[0]
    messages.append({"role": "assistant", "content": None, "tool_calls": [call.model_dump()]})
    messages.append({"role": "tool", "tool_call_id": call.id, "content": tool(id="A-1")})
    return ask().choices[0].message.content


def run_anthropic(client, tool=lambda id: RESULT):
    messages = [{"role": "user", "content": QUESTION}]
    tools = [{"name": "get_order", "description": "Fetch an order.", "input_schema": SCHEMA}]
    ask = lambda: client.messages.create(model="claude-sonnet-4-5", system=SYSTEM, messages=list(messages), tools=tools, max_tokens=256)
    call = ask().content[0]
    messages.append({"role": "assistant", "content": [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.input}]})
    messages.append({"role": "user", "content": [{"type": "tool_result", "tool_use_id": call.id, "content": tool(id="A-1")}]})
    return ask().content[0].text
