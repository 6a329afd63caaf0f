"""A run's events as OpenTelemetry spans, by the GenAI conventions."""

import functools
import os
import sys
import time
from collections.abc import Callable
from typing import Any
from urllib.parse import urlsplit

from ..core.events import CallFinished, CallStarted, Compacted, Ended, Event, HandedOver, Nested, Passing, Said
from ..core.messages import Call, Message
from ..core.run_state import RunState
from ..core.values import as_text
from ..models import RemoteModel
from ..support.extras import require
from .config import AgentConfig
from .teams import AgentTool
from .toolset import TIMED_OUT

CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


def watch(agent: AgentConfig, run: RunState) -> Callable[[Event], None]:
    """The run's span goes under the span that is current now."""
    return _Spans(agent, agent.model, run, require("opentelemetry.trace", "tracing").get_current_span())


@functools.cache
def _own_provider(otlp: bool) -> Any:
    """For a program that has set up none, such as the command line. It never becomes the global one."""
    sdk = require("opentelemetry.sdk.trace", "tracing")
    export = require("opentelemetry.sdk.trace.export", "tracing")
    service = {} if "service.name" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "") else {"service.name": "surehand"}
    resource = require("opentelemetry.sdk.resources", "tracing").Resource
    provider = sdk.TracerProvider(resource=resource.create({} if os.environ.get("OTEL_SERVICE_NAME") else service))
    if otlp:
        exporter = require("opentelemetry.exporter.otlp.proto.http.trace_exporter", "tracing").OTLPSpanExporter()
        provider.add_span_processor(export.BatchSpanProcessor(exporter))
    else:
        provider.add_span_processor(export.SimpleSpanProcessor(export.ConsoleSpanExporter(out=sys.stderr)))
    return provider


class _Spans:
    def __init__(self, agent: AgentConfig, model: Any, run: RunState, parent: Any) -> None:
        self._api = require("opentelemetry.trace", "tracing")
        provider = self._api.get_tracer_provider()
        if isinstance(provider, self._api.ProxyTracerProvider):
            provider = _own_provider(any(os.environ.get(f"OTEL_EXPORTER_OTLP_{s}ENDPOINT") for s in ("", "TRACES_")))
        self._tracer = provider.get_tracer("surehand")
        self._content = os.environ.get(CAPTURE, "").lower() in ("true", "1", "span_only", "span_and_event")
        self._root = agent
        self._lent = model
        self._run = run
        self._parent = parent
        self._span: Any = None
        self._calls: dict[str, tuple[Any, int]] = {}  # each span with its start
        self._children: dict[str, _Spans] = {}
        self._idle_since = time.time_ns()  # no event marks the start of a reply: it follows the event before

    @property
    def _agent(self) -> AgentConfig:
        return self._root.member(self._run.agent)

    @property
    def _model(self) -> Any:
        return self._lent if self._agent.borrows_model else self._agent.model

    def __call__(self, event: Event) -> None:
        if isinstance(event, Passing):
            return
        if self._span is None:
            own = {"gen_ai.agent.name": self._agent.name, "surehand.run.id": self._run.id}
            self._span = self._start("invoke_agent", self._agent.name, self._parent, own | self._about_model())
        match event:
            case Said(message) if message.role == "assistant" and not event.planned:
                self._chat(event)
            case Said(message) if message.role == "user":
                self._record(self._span, "gen_ai.input.messages", lambda: [_message(message)])
            case CallStarted(call):
                self._open(call)
            case CallFinished():
                self._close(event)
            case Nested(call_id, inner):
                self._child(call_id)(inner)
            case HandedOver(name):
                self._span.add_event("handed_over", {"gen_ai.agent.name": name})
            case Compacted(turns):
                self._span.add_event("compacted", {"surehand.turns_kept": turns})
            case Ended(status, _, answer):
                self._record(self._span, "gen_ai.output.messages", lambda: [_reply(Message("assistant", answer))])
                self.end(status)
            case _:  # a notice may come in the middle of a reply
                return
        self._idle_since = time.time_ns()

    def _start(self, operation: str, name: str, parent: Any, attributes: dict[str, Any], **options: Any) -> Any:
        attributes |= {"gen_ai.operation.name": operation, "gen_ai.conversation.id": self._run.conversation}
        given = {key: value for key, value in attributes.items() if value}
        context = self._api.set_span_in_context(parent)
        return self._tracer.start_span(f"{operation} {name}".strip(), context, attributes=given, **options)

    def _about_model(self) -> dict[str, Any]:
        name = getattr(self._model, "name", None) or ""
        if not isinstance(self._model, RemoteModel):
            return {"gen_ai.provider.name": "surehand", "gen_ai.request.model": name}
        url = urlsplit(self._model.url)
        server = {"server.address": url.hostname, "server.port": url.port}
        return {"gen_ai.provider.name": "openai", "gen_ai.request.model": name} | server

    def _record(self, span: Any, key: str, content: Callable[[], Any]) -> None:
        if self._content:
            span.set_attribute(key, as_text(content()))

    def _fail(self, span: Any, kind: str) -> None:
        """Without the reason, which may quote the conversation."""
        span.set_attribute("error.type", kind)
        span.set_status(self._api.StatusCode.ERROR)

    def _chat(self, said: Said) -> None:
        about = self._about_model()
        kind = self._api.SpanKind.CLIENT if "server.address" in about else self._api.SpanKind.INTERNAL
        span = self._start(
            "chat", about["gen_ai.request.model"], self._span, about, kind=kind, start_time=self._idle_since
        )
        span.set_attributes(
            _tokens(said.usage) | {"gen_ai.response.finish_reasons": [_reply(said.message)["finish_reason"]]}
        )
        self._record(span, "gen_ai.input.messages", lambda: [_message(m) for m in self._run.messages[:-1]])
        self._record(span, "gen_ai.output.messages", lambda: [_reply(said.message)])
        if said.problem:
            self._fail(span, "unusable_reply")
        span.end()

    def _open(self, call: Call, keep: bool = True) -> tuple[Any, int]:
        now = time.time_ns()
        tool = self._agent.toolset.tools.get(call.name)
        name = call.name if tool or keep else ""  # any other name is text that the model made up
        about = {"gen_ai.tool.name": name, "gen_ai.tool.call.id": call.id, "gen_ai.tool.type": "function"}
        span = self._start("execute_tool", name, self._span, about, start_time=now)
        self._record(span, "gen_ai.tool.call.arguments", lambda: call.arguments)
        return self._calls.setdefault(call.id, (span, now)) if keep else (span, now)

    def _close(self, event: CallFinished) -> None:
        call = event.call
        span, started = self._calls.pop(call.id) if call.id in self._calls else self._open(call, keep=False)
        if call.error is not None:
            self._fail(span, "timeout" if call.error.startswith(TIMED_OUT) else "tool_error")
        self._record(span, "gen_ai.tool.call.result", lambda: event.text)
        # Concurrent calls are reported in order, which may be long after one of them ended.
        span.end(started + int(event.seconds * 1e9) if event.seconds else None)

    def _child(self, call_id: str) -> "_Spans":
        if call_id not in self._children:
            call = next(call for m in reversed(self._run.messages) for call in m.calls if call.id == call_id)
            span, _ = self._calls.get(call_id) or self._open(call)  # a resumed call does not start again
            tool = self._agent.toolset.tools.get(call.name)
            agent = tool.agent.config if isinstance(tool, AgentTool) else self._agent
            self._children[call_id] = _Spans(agent, self._model, self._run.child(call_id), span)
        return self._children[call_id]

    def end(self, status: str) -> None:
        if not self._span.is_recording():
            return
        for child in self._children.values():
            child.end(status)
        for span, _ in self._calls.values():
            if status != "paused":
                self._fail(span, status)
            span.end()
        self._span.set_attributes({"surehand.run.status": status} | _tokens(self._run.usage))
        if status in ("failed", "exhausted"):
            self._fail(self._span, type(self._run.error).__name__ if self._run.error else status)
        self._span.end()


def _tokens(usage: Any) -> dict[str, Any]:
    counts = {"input_tokens": usage.prompt, "cache_read.input_tokens": usage.cached, "output_tokens": usage.generated}
    return {f"gen_ai.usage.{name}": count for name, count in counts.items()}


def _message(message: Message) -> dict[str, Any]:
    if message.role == "tool":
        response = {"type": "tool_call_response", "id": message.calls[0].id, "response": message.text}
        return {"role": "tool", "parts": [response]}
    calls = [{"type": "tool_call", "id": c.id, "name": c.name, "arguments": c.arguments} for c in message.calls]
    texts = [{"type": "text", "content": message.text}] if message.text else []
    return {"role": "user" if message.role == "note" else message.role, "parts": [*texts, *calls]}


def _reply(message: Message) -> dict[str, Any]:
    return _message(message) | {"finish_reason": "tool_call" if message.calls else "stop"}
