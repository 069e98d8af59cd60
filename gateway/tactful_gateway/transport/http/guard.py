"""Keeps other sites' web pages from using this server through a visitor's browser."""

from urllib.parse import urlsplit

from grpc import StatusCode
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from tactful.errors import TactfulError
from tactful_gateway.transport.http.routing import Route
from tactful_services.runtime.config import Config, is_loopback


class ForbiddenError(TactfulError):
    code = StatusCode.PERMISSION_DENIED


class BrowserGuard:
    """Browsers name the calling page in Origin; other clients send none.

    A page can also point its own name at 127.0.0.1, so a server on loopback checks Host as well.
    """

    def __init__(self, app: ASGIApp, config: Config) -> None:
        self._app = app
        self._origins = config.http_origins
        self._checks_host = is_loopback(config.host)
        self._hosts = {urlsplit(origin).hostname for origin in self._origins}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        app = self._app
        if header := self._foreign_header(Headers(scope=scope)):
            error = ForbiddenError(
                f"this {header} is not allowed; add the site to http_origins in the config"
            )
            app = Route.refusal(error) if scope["type"] == "http" else WebSocketClose()
        await app(scope, receive, send)

    def _foreign_header(self, headers: Headers) -> str | None:
        host, origin = headers.get("host", ""), headers.get("origin")
        if origin and origin not in (f"http://{host}", f"https://{host}", *self._origins):
            return "Origin"
        name = host[1:].partition("]")[0] if host.startswith("[") else host.partition(":")[0].lower()
        if self._checks_host and not is_loopback(name) and name not in self._hosts:
            return "Host"
        return None
