"""A route for each call of GatewayService, and the health routes."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Response
from google.protobuf.message_factory import GetMessageClass

from tactful.errors import UnavailableError
from tactful.v1 import gateway_pb2
from tactful_gateway.gateway import Gateway
from tactful_gateway.transport.http.routing import Failure, Json, Route
from tactful_gateway.transport.http.shapes import comment, model_of, to_json


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(route_class=Route, responses={"default": {"model": Failure}})
    for call in gateway_pb2.DESCRIPTOR.services_by_name["GatewayService"].methods:
        router.add_api_route(
            f"/v1/{call.name.lower()}",
            _endpoint(getattr(gateway, call.name), call.input_type),
            methods=["POST" if call.input_type.fields else "GET"],
            name=call.name,
            operation_id=call.name.lower(),
            description=comment(call),
            response_model=model_of(call.output_type),
        )

    @router.get("/health", name="Health", operation_id="health")
    async def health() -> dict[str, str]:
        """This process is serving."""
        return {"status": "ok"}

    @router.get("/ready", name="Ready", operation_id="ready")
    async def ready() -> dict[str, str]:
        """Every service answers. Otherwise 503, with the names of those that do not."""
        if down := (await gateway.Info(gateway_pb2.InfoRequest())).unavailable:
            raise UnavailableError(f"these services do not answer: {', '.join(down)}")
        return {"status": "ok"}

    return router


def _endpoint(call: Any, message: Any) -> Callable[..., Any]:
    request = GetMessageClass(message)

    async def get() -> Response:
        return Json(to_json(await call(request())))

    async def post(body: model_of(message)) -> Response:  # type: ignore[valid-type]
        return Json(to_json(await call(request(**body.model_dump()))))

    return post if message.fields else get
