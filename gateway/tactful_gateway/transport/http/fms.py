"""The text contents route of an FMS guardrails detector."""

from typing import Annotated

from fastapi import APIRouter, Header, Response
from pydantic import BaseModel

from tactful.errors import InvalidInputError, TactfulError
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.gateway import Gateway, admitted
from tactful_gateway.moderation.verdicts import reached_labels
from tactful_gateway.transport.http.routing import Json, NotFoundError, Route, http_status
from tactful_gateway.transport.http.shapes import Many, Text
from tactful_services.runtime.config import Policy


class DetectorParameters(BaseModel):
    policy: Text = ""
    threshold: float = 0


class ContentsRequest(BaseModel):
    contents: Many[Text]
    detector_params: DetectorParameters | None = None


class ContentDetection(BaseModel):
    start: int
    end: int
    text: str
    detection: str
    detection_type: str = "toxicity"
    score: float


class _FmsRoute(Route):
    @staticmethod
    def refusal(error: TactfulError) -> Response:
        status = 422 if isinstance(error, InvalidInputError) else http_status(error)
        return Json({"code": status, "message": str(error)}, status)


def routes(gateway: Gateway) -> APIRouter:
    router = APIRouter(route_class=_FmsRoute, tags=["Drop-in"])

    @router.post("/api/v1/text/contents", name="FmsContents", operation_id="fms_contents")
    async def contents(
        body: ContentsRequest, detector_id: Annotated[str, Header()]
    ) -> list[list[ContentDetection]]:
        """The toxic spans of each text. The detector's id is the orchestrator's to choose."""
        admitted(body.contents, "contents")
        parameters = body.detector_params or DetectorParameters()
        try:
            moderator = gateway.moderator(parameters.policy)
        except InvalidInputError as error:
            raise NotFoundError(str(error)) from None
        return [
            [
                item
                for item in _detections(text, verdict, moderator.policy)
                if item.score >= parameters.threshold
            ]
            for text, verdict in zip(body.contents, await moderator.verdicts(body.contents), strict=True)
        ]

    return router


def _detections(text: str, verdict: Moderation, policy: Policy) -> list[ContentDetection]:
    if verdict.verdict == "unsupported" and verdict.action == "block":  # an empty list would read as "clean"
        return [
            ContentDetection(start=0, end=len(text), text=text, detection="unsupported_language", score=1)
        ]
    kind = next(iter(reached_labels(verdict, policy)), "toxicity")
    return [
        ContentDetection(
            start=span.start,
            end=span.end,
            text=text[span.start : span.end],
            detection=kind,
            # The orchestrator drops what is under its threshold, and a word may score less than its text.
            score=max(span.score, verdict.toxicity),
        )
        for span in verdict.spans
    ]
