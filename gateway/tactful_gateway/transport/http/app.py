"""Puts the routes, the OpenAPI document and the playground together."""

from importlib.metadata import version
from importlib.resources import files
from typing import Any

from fastapi import APIRouter, FastAPI, Request, Response
from fastapi.middleware.cors import CORSMiddleware
from pydantic.json_schema import models_json_schema
from starlette.exceptions import HTTPException

from tactful_gateway.gateway import Gateway
from tactful_gateway.live.service import Live
from tactful_gateway.transport.http import calls, fms, openai_moderations, perspective, sockets
from tactful_gateway.transport.http.guard import BrowserGuard
from tactful_gateway.transport.http.routing import Failure, Json, Problem
from tactful_gateway.transport.http.shapes import comment, model_of
from tactful_services.runtime.callers import Keys
from tactful_services.runtime.config import Config

_PAGE_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-cache",
}
_MEDIA_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript", "svg": "image/svg+xml"}


def build_app(gateway: Gateway, live: Live, config: Config, keys: Keys) -> FastAPI:
    # FastAPI's own documentation pages load their scripts from other sites.
    # Its own telemetry would record addresses, which may hold a key, and errors, which may hold text.
    silent: Any = dict.fromkeys(["tracing", "metrics", "logs", "auto_configure"], False)
    app = FastAPI(
        title="Tactful", version=version("tactful"), docs_url=None, redoc_url=None, telemetry=silent
    )
    app.state.keys = keys
    for router in (
        calls.routes(gateway),
        sockets.routes(live),
        perspective.routes(gateway, config),
        openai_moderations.routes(gateway, config),
        fms.routes(gateway),
        _playground(),
    ):
        app.include_router(router)
    app.exception_handler(HTTPException)(_no_route)
    app.add_middleware(
        CORSMiddleware, allow_origins=config.http_origins, allow_methods=["GET", "POST"], allow_headers=["*"]
    )
    app.add_middleware(BrowserGuard, config=config)
    _describe_streams(document := app.openapi())
    if config.api_keys:
        document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
        document["security"] = [{"key": []}]
    return app


async def _no_route(request: Request, error: HTTPException) -> Response:
    code = "NOT_FOUND" if error.status_code == 404 else "UNIMPLEMENTED"
    problem = Problem(code=code, message=f"{error.detail}; /openapi.json lists the routes")
    return Json(Failure(error=problem), error.status_code, error.headers)


def _playground() -> APIRouter:
    router = APIRouter(include_in_schema=False)

    def serve(path: str, content: bytes, media_type: str) -> None:
        @router.get(path)
        async def page() -> Response:
            return Response(content, headers=_PAGE_HEADERS, media_type=media_type)

    for file in (files("tactful_gateway.transport") / "playground").iterdir():
        if media_type := _MEDIA_TYPES.get(file.name.rpartition(".")[2]):
            serve(
                "/" if file.name == "index.html" else f"/playground/{file.name}",
                file.read_bytes(),
                media_type,
            )
    return router


def _describe_streams(document: dict[str, Any]) -> None:
    """OpenAPI has no WebSockets, so each is given as its opening request, with its messages' schemas."""
    for stream in sockets.STREAMS:
        sent, received = model_of(stream.input_type), model_of(stream.output_type)
        _, schemas = models_json_schema(
            [(sent, "validation"), (received, "validation")], ref_template="#/components/schemas/{model}"
        )
        document["components"]["schemas"] = schemas["$defs"] | document["components"]["schemas"]
        usage = f'A WebSocket: send {sent.__name__} as JSON, then {{"end": true}}; read {received.__name__}.'
        document["paths"][f"/v1/{stream.name.lower()}"] = {
            "get": {
                "operationId": stream.name.lower(),
                "summary": stream.name,
                "description": f"{comment(stream)}\n\n{usage}",
                "responses": {"101": {"description": "Switching Protocols"}},
            }
        }
