"""Usage: capture.py LIBRARY FOLDER. Runs the library against the mock, and saves what it exports."""

import gzip
import os
import subprocess
import sys
from pathlib import Path

import mock

library, folder = sys.argv[1:]
server = mock.serve()
URL = f"http://127.0.0.1:{server.server_port}"
os.environ.update(
    OPENAI_BASE_URL=f"{URL}/v1",
    OPENAI_API_KEY="none",
    ANTHROPIC_BASE_URL=URL,
    ANTHROPIC_API_KEY="none",
    OTEL_EXPORTER_OTLP_ENDPOINT=URL,
    OTEL_EXPORTER_OTLP_PROTOCOL="http/protobuf",
    OTEL_RESOURCE_ATTRIBUTES="host.name=example,service.instance.id=1",
    TRACELOOP_TELEMETRY="false",
    MLFLOW_DISABLE_TELEMETRY="true",
    MLFLOW_TRACKING_URI=URL,
    LANGSMITH_ENDPOINT=URL,
    LANGSMITH_API_KEY="none",
    LANGFUSE_BASE_URL=URL,
    LANGFUSE_HOST=URL,
    LOGFIRE_SEND_TO_LOGFIRE="false",
    DO_NOT_TRACK="1",
)

import anthropic
import openai
from opentelemetry import _logs, trace
from opentelemetry.exporter.otlp.proto.http._log_exporter import OTLPLogExporter
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk._logs import LoggerProvider
from opentelemetry.sdk._logs.export import SimpleLogRecordProcessor
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor


def start_sdk():
    tracers, loggers = TracerProvider(), LoggerProvider()
    tracers.add_span_processor(SimpleSpanProcessor(OTLPSpanExporter()))
    loggers.add_log_record_processor(SimpleLogRecordProcessor(OTLPLogExporter()))
    trace.set_tracer_provider(tracers)
    _logs.set_logger_provider(loggers)


def get_order(id: str) -> str:
    """Fetch an order."""
    return mock.RESULT


def run_both(tool=get_order):
    mock.run_openai(openai.OpenAI(), tool)
    return mock.run_anthropic(anthropic.Anthropic(), tool)


def openinference():
    from openinference.instrumentation.anthropic import AnthropicInstrumentor
    from openinference.instrumentation.openai import OpenAIInstrumentor

    start_sdk()
    OpenAIInstrumentor().instrument()
    AnthropicInstrumentor().instrument()
    run_both()


def openllmetry():
    from traceloop.sdk import Traceloop
    from traceloop.sdk.decorators import agent, tool

    Traceloop.init(app_name="shop", api_endpoint=URL, disable_batch=True, telemetry_enabled=False)
    agent(name="support")(lambda question: run_both(tool(name="get_order")(get_order)))(mock.QUESTION)


def official():
    os.environ["OTEL_SEMCONV_STABILITY_OPT_IN"] = "gen_ai_latest_experimental"
    os.environ["OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"] = "SPAN_AND_EVENT"
    from opentelemetry.instrumentation.genai.anthropic import AnthropicInstrumentor
    from opentelemetry.instrumentation.genai.openai import OpenAIInstrumentor

    start_sdk()
    OpenAIInstrumentor().instrument()
    AnthropicInstrumentor().instrument()
    run_both()


def openlit():
    import openlit as sdk

    sdk.init(otlp_endpoint=URL, disable_batch=True, disable_metrics=True, pricing_json=f"{URL}/prices")
    run_both()


def langfuse():
    from langfuse import Langfuse, observe
    from langfuse.openai import OpenAI

    client = Langfuse(public_key="pk", secret_key="sk", base_url=URL)

    @observe(as_type="agent")
    def support(question):
        return mock.run_openai(OpenAI(), observe(as_type="tool")(get_order))

    support(mock.QUESTION)
    client.flush()


def langsmith():
    os.environ.update(LANGSMITH_TRACING="true", LANGSMITH_OTEL_ENABLED="true", LANGSMITH_OTEL_ONLY="true")
    from langsmith import traceable
    from langsmith.run_trees import get_cached_client
    from langsmith.wrappers import wrap_anthropic, wrap_openai

    start_sdk()
    tool = traceable(run_type="tool")(get_order)

    @traceable
    def support(question):
        mock.run_openai(wrap_openai(openai.OpenAI()), tool)
        return mock.run_anthropic(wrap_anthropic(anthropic.Anthropic()), tool)

    support(mock.QUESTION)
    get_cached_client().flush()


def mlflow():
    os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"] = f"{URL}/v1/traces"
    os.environ.update(MLFLOW_MODEL_CATALOG_URI="")
    import mlflow as sdk

    sdk.tracking.fluent._active_experiment_id = "0"

    sdk.openai.autolog()
    sdk.anthropic.autolog()
    sdk.trace(lambda question: run_both(sdk.trace(get_order, span_type="TOOL")), name="support", span_type="AGENT")(mock.QUESTION)
    sdk.tracing.provider._get_span_processor().force_flush()


def pydantic_ai():
    from pydantic_ai import Agent

    start_sdk()
    Agent.instrument_all()
    for model in ["openai-chat:gpt-5-mini", "anthropic:claude-sonnet-4-5"]:
        Agent(model, name="support", instructions=mock.SYSTEM, tools=[get_order]).run_sync(mock.QUESTION, model_settings={"max_tokens": 256})


def logfire():
    import logfire as sdk

    sdk.configure(send_to_logfire=False, console=False, metrics=False)
    sdk.instrument_openai()
    sdk.instrument_anthropic()
    run_both()
    sdk.force_flush()


def vercel():
    subprocess.run(["node", os.environ["VERCEL_SCRIPT"]], check=True)


globals()[library.split("-")[0]]()
for signal, suffix in [("traces", ""), ("logs", ".logs")]:
    if signal in server.received:
        Path(folder, f"{library}{suffix}.pb.gz").write_bytes(gzip.compress(b"".join(server.received[signal]), mtime=0))
