"""Optional OpenTelemetry traces: a span for each call that a process serves, with its method and status."""

import contextlib
from collections.abc import Callable, Iterator
from typing import Any

import grpc

from tactful.errors import MissingExtraError
from tactful_services.runtime.callers import Caller

_tracer: Any = None


@contextlib.contextmanager
def exporting(endpoint: str, part: str) -> Iterator[None]:
    global _tracer
    try:
        from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
        from opentelemetry.sdk.resources import Resource
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor
    except ModuleNotFoundError:
        raise MissingExtraError("traces", "otlp_endpoint") from None
    # Not made the global provider: libraries would add spans of their own, with URLs and errors in them.
    provider = TracerProvider(resource=Resource.create({"service.name": f"tactful-{part}"}))
    url = endpoint.rstrip("/").removesuffix("/v1/traces") + "/v1/traces"
    provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter(url, timeout=2)))
    _tracer = provider.get_tracer("tactful")
    try:
        yield
    finally:
        _tracer = None
        provider.shutdown()


def start(method: str, who: Caller) -> Callable[[grpc.StatusCode], None] | None:
    """Opens a span under the caller's, if traces are on. The result ends it."""
    if _tracer is None:
        return None
    from opentelemetry import trace
    from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

    propagator, onward = TraceContextTextMapPropagator(), dict[str, str]()
    parent = propagator.extract({"traceparent": who.trace_parent or who.headers.get("traceparent", "")})
    span = _tracer.start_span(method, parent, trace.SpanKind.SERVER, {"tactful.request_id": who.request_id})
    propagator.inject(onward, trace.set_span_in_context(span))
    outer, who.trace_parent = who.trace_parent, onward.get("traceparent")

    def end(code: grpc.StatusCode) -> None:
        who.trace_parent = outer
        span.set_attribute("rpc.grpc.status_code", code.value[0])
        if code != grpc.StatusCode.OK:
            span.set_status(trace.StatusCode.ERROR, code.name)
        span.end()

    return end
