import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from opentelemetry import trace
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor
from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

from surehand import Agent, Call, tool
from surehand.agent.tracing import CAPTURE
from surehand.models import ScriptedModel


@tool(effects="read")
def look(word: str):
    if word == "private-bad":
        raise ValueError("private error")
    return "private result"


@tool(approval=True)
def send(word: str):
    return "sent"


@pytest.fixture
def spans(monkeypatch):
    provider, exporter = TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr(trace, "get_tracer_provider", lambda: provider)
    monkeypatch.delenv(CAPTURE, raising=False)
    return exporter.get_finished_spans


def paths(spans):
    by_id = {span.context.span_id: span for span in spans}

    def path(span):
        return f"{path(by_id[span.parent.span_id])} > {span.name}" if span.parent else span.name

    return [path(span) for span in spans]


def looking(**options):
    calls = [Call("look", {"word": "private"}), Call("look", {"word": "private-bad"}), Call("private_guess")]
    return Agent(ScriptedModel([calls, "private answer"]), tools=[look], name="desk", **options)


def test_off_by_default(spans):
    assert looking().run("private question").status == "answered"
    assert not spans()


def test_spans_nest_under_the_callers_and_hold_no_content(spans):
    with trace.get_tracer("test").start_as_current_span("request"):
        run = looking(tracing=True).run("private question")
    steps = ["chat", "execute_tool look", "execute_tool look", "execute_tool", "chat"]
    assert paths(spans())[:-2] == [f"request > invoke_agent desk > {step}" for step in steps]
    chat, good, bad, _, _, root, _ = spans()
    assert (good.status.is_ok, bad.status.is_ok, good.attributes["gen_ai.tool.call.id"]) == (
        True,
        False,
        run.calls[0].id,
    )
    assert root.attributes["gen_ai.usage.output_tokens"] == run.usage.generated
    assert root.attributes["gen_ai.conversation.id"] == run.conversation
    assert chat.start_time <= chat.end_time <= good.start_time <= good.end_time <= root.end_time
    assert "private" not in "".join(span.to_json() for span in spans())


def test_content_on_request(spans, monkeypatch):
    monkeypatch.setenv(CAPTURE, "true")
    monkeypatch.setenv("SUREHAND_TRACING", "1")
    looking().run("问题")
    chat, good, *_, root = (span.attributes for span in spans())
    assert json.loads(chat["gen_ai.input.messages"]) == [
        {"role": "user", "parts": [{"type": "text", "content": "问题"}]}
    ]
    assert (good["gen_ai.tool.call.arguments"], good["gen_ai.tool.call.result"]) == (
        '{"word": "private"}',
        "private result",
    )
    assert "private answer" in root["gen_ai.output.messages"]


def test_a_child_run_across_a_pause(spans):
    model = ScriptedModel([Call("clerk", {"question": "Send."}), Call("send", {"word": "a"}), "Sent.", "Done."])
    agent = Agent(model, tools=[Agent(name="clerk", tools=[send])], tracing=True)
    run, child = agent.run("Go."), "invoke_agent > execute_tool clerk > invoke_agent clerk"
    assert paths(spans()) == [
        "invoke_agent > chat",
        f"{child} > chat",
        child,
        "invoke_agent > execute_tool clerk",
        "invoke_agent",
    ]
    assert spans()[-1].attributes["surehand.run.status"] == "paused"
    assert agent.resume(run, approve=True).answer == "Done."
    assert paths(spans())[5:8] == [f"{child} > execute_tool send", f"{child} > chat", child]
    assert all(span.status.is_ok for span in spans())


def test_failed_and_cancelled_runs_end_their_spans(spans):
    Agent(ScriptedModel([]), tracing=True).run("Go.")
    assert spans()[0].attributes["error.type"] == "ModelError"
    events = Agent(ScriptedModel([Call("nap")]), tools=[tool(lambda: time.sleep(1), name="nap")], tracing=True).stream(
        "Go."
    )
    next(event for event in events if event.type == "call_started")
    events.close()
    assert [span.attributes.get("error.type") for span in spans()[1:]] == [None, "cancelled", None]


@pytest.mark.parametrize("collector", [True, False])
def test_a_program_without_a_provider(collector):
    received = ExportTraceServiceRequest()

    class Collector(BaseHTTPRequestHandler):
        def do_POST(self):
            received.MergeFromString(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(200)
            self.end_headers()

    program = "from surehand import Agent, models; Agent(models.ScriptedModel('Hello.')).run('Hi.')"
    with HTTPServer(("127.0.0.1", 0), Collector) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        env = {key: value for key, value in os.environ.items() if not key.startswith("OTEL_")} | {
            "SUREHAND_TRACING": "1"
        }
        env |= {"OTEL_EXPORTER_OTLP_ENDPOINT": f"http://127.0.0.1:{server.server_port}"} if collector else {}
        done = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True, text=True, check=True)
        server.shutdown()
    names = [span.name for batch in received.resource_spans for span in batch.scope_spans[0].spans]
    assert names == ["chat", "invoke_agent"] * collector
    assert (done.stdout, '"name": "invoke_agent"' in done.stderr) == ("", not collector)
