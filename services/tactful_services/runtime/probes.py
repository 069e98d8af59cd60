"""The operator's port: metrics and probes, in plain HTTP, from a thread of its own."""

from typing import Any

from prometheus_client import make_wsgi_app, start_http_server

from tactful.errors import SetupError
from tactful_services.runtime.health import Health


def serve_probes(health: Health, host: str, port: int) -> None:
    metrics = make_wsgi_app()

    def app(request: dict[str, Any], respond: Any) -> Any:
        passes = {"/readyz": health.is_ready and health.is_live, "/livez": health.is_live}
        if request["PATH_INFO"] not in passes:
            return metrics(request, respond)
        status = "200 OK" if passes[request["PATH_INFO"]] else "503 Service Unavailable"
        respond(status, [("Content-Type", "text/plain")])
        return [f"{status}\n".encode()]

    try:
        server, _ = start_http_server(port, host)
    except OSError as error:
        raise SetupError(f"cannot serve metrics on port {port}: {error.strerror}") from None
    server.set_app(app)
