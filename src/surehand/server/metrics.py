"""What a server counts, for Prometheus."""

from collections.abc import Container

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from ..core.events import CallFinished, Ended, Event, Nested, Said
from ..core.messages import Call

_BUCKETS = (0.005, 0.025, 0.1, 0.5, 1, 2.5, 5, 10, 30, 60, 300)


class Metrics:
    def __init__(self, tools: Container[str]) -> None:
        self._tools = tools
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        self.requests = Counter("surehand_requests", "Requests", ["route", "status"], registry=registry)
        self.seconds = Histogram(
            "surehand_request_seconds", "Time to a response's end", ["route"], registry=registry, buckets=_BUCKETS
        )
        self.places = Gauge("surehand_queue_places", "Places of the queue that are taken", registry=registry)
        self._runs = Counter("surehand_runs", "Runs that ended or paused", ["status"], registry=registry)
        self._calls = Counter("surehand_calls", "Tool calls", ["tool", "outcome"], registry=registry)
        self._tokens = Counter("surehand_model_tokens", "Tokens of runs", ["kind"], registry=registry)

    def call(self, call: Call) -> None:
        known = call.name in self._tools  # a model may invent any number of names
        self._calls.labels(call.name if known else "other", "ok" if call.error is None else "error").inc()

    def event(self, event: Event) -> None:
        match event:
            case Said(usage=usage) if usage.generated:
                for kind, count in vars(usage).items():
                    self._tokens.labels(kind).inc(count)
            case CallFinished(call):
                self.call(call)
            case Nested(event=inner) if not isinstance(inner, Ended):
                self.event(inner)
            case Ended(status):
                self._runs.labels(status).inc()
