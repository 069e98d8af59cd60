"""The Perspective API's AnalyzeComment, with the discovery document that Google's client reads first."""

from typing import Any, Literal

from fastapi import APIRouter, Request, Response
from pydantic import BaseModel, ConfigDict
from pydantic.alias_generators import to_camel

from tactful.errors import InvalidInputError, TactfulError
from tactful.limits import MAX_TEXT_CHARACTERS
from tactful.v1.gateway_pb2 import Moderation
from tactful_gateway.gateway import Gateway, admitted
from tactful_gateway.transport.http.routing import Json, Route, http_status
from tactful_gateway.transport.http.shapes import Many, Text
from tactful_services.runtime.config import Config
from tactful_services.text.offsets import Offsets

_PATH = "v1alpha1/comments:analyze"
_SCORES = {
    "TOXICITY": "toxicity",
    "SEVERE_TOXICITY": "severe_toxicity",
    "IDENTITY_ATTACK": "identity_attack",
    "INSULT": "insult",
    "PROFANITY": "obscenity",
    "THREAT": "threat",
}


class _Shape(BaseModel):
    """Google's APIs take a field's name in either style. Fields that change no score are ignored."""

    model_config = ConfigDict(alias_generator=to_camel, populate_by_name=True)


class Comment(_Shape):
    text: Text = ""
    type: Literal["PLAIN_TEXT", "TEXT_TYPE_UNSPECIFIED"] | None = None


class AttributeParameters(_Shape):
    score_type: Literal["PROBABILITY", "SCORE_TYPE_UNSPECIFIED"] | None = None
    score_threshold: float | None = None


class AnalyzeCommentRequest(_Shape):
    comment: Comment = Comment()
    requested_attributes: dict[str, AttributeParameters] = {}
    languages: Many[Text] | Text | None = None
    span_annotations: bool | None = None
    drop_unsupported_attributes: bool | None = None
    client_token: Text | None = None


class _Refusal(InvalidInputError):
    def __init__(self, error_type: str, message: str) -> None:
        super().__init__(message)
        self.error_type = error_type


class _PerspectiveRoute(Route):
    @staticmethod
    def refusal(error: TactfulError) -> Response:
        status = http_status(error)
        problem: dict[str, Any] = {"code": status, "message": str(error), "status": error.code.name}
        if isinstance(error, InvalidInputError):
            problem["details"] = [
                {
                    "@type": "type.googleapis.com/google.commentanalyzer.v1alpha1.Error",
                    "errorType": error.error_type if isinstance(error, _Refusal) else "INVALID_REQUEST",
                }
            ]
        return Json({"error": problem}, status)


def routes(gateway: Gateway, config: Config) -> APIRouter:
    router = APIRouter(route_class=_PerspectiveRoute, tags=["Drop-in"])

    @router.post(f"/{_PATH}", name="Perspective", operation_id="perspective")
    async def analyze(body: AnalyzeCommentRequest) -> Response:
        """Scores a comment as the Perspective API does."""
        _check(body)
        admitted([body.comment.text])
        text, moderator = body.comment.text, gateway.moderator("")
        (whole,) = await moderator.verdicts([text])
        detected = [whole.language] if whole.language else []
        languages = [body.languages] if isinstance(body.languages, str) else body.languages or detected
        is_supported = whole.verdict != "unsupported" and all(
            language.partition("-")[0].lower() in config.toxicity.languages for language in languages
        )
        available = _scores(whole) if is_supported else {}
        missing = [name for name in body.requested_attributes if name not in available]
        if missing and not body.drop_unsupported_attributes:
            raise _Refusal(
                "LANGUAGE_NOT_SUPPORTED_BY_ATTRIBUTE",
                f"Attribute {missing[0]} does not support the request's or the comment's language",
            )

        spans = [(0, Offsets(text).utf16(len(text)), available)]
        if body.span_annotations and available and whole.sentences:
            parts = await moderator.verdicts([text[item.start : item.end] for item in whole.sentences])
            spans = [
                (item.utf16_start, item.utf16_end, _scores(part))
                for item, part in zip(whole.sentences, parts, strict=True)
            ]
        scores = {
            name: attribute
            for name, parameters in body.requested_attributes.items()
            if name in available
            and (attribute := _attribute(name, available[name], spans, parameters.score_threshold or 0))
        }
        token = {"clientToken": body.client_token} if body.client_token else {}
        return Json(
            {"attributeScores": scores, "languages": languages, "detectedLanguages": detected} | token
        )

    @router.get("/$discovery/rest", name="PerspectiveDiscovery", include_in_schema=False)
    async def discovery(request: Request) -> Response:
        return Json(_discovery(str(request.base_url)))

    return router


def _check(body: AnalyzeCommentRequest) -> None:
    if not body.comment.text:
        raise _Refusal("COMMENT_EMPTY", "Comment must be non-empty.")
    if len(body.comment.text) > MAX_TEXT_CHARACTERS:
        raise _Refusal("COMMENT_TOO_LONG", f"Comment text is over {MAX_TEXT_CHARACTERS:,} characters.")
    if not body.requested_attributes:
        raise _Refusal("NO_REQUESTED_ATTRIBUTES", "Missing requestedAttributes.")
    if not body.drop_unsupported_attributes and not body.requested_attributes.keys() <= _SCORES.keys():
        raise InvalidInputError(f"Unknown requested attribute; this server has {', '.join(_SCORES)}.")


def _scores(verdict: Moderation) -> dict[str, float]:
    scores = {"toxicity": verdict.toxicity, **verdict.labels}
    return {attribute: scores[name] for attribute, name in _SCORES.items() if name in scores}


def _attribute(
    name: str, summary: float, spans: list[tuple[int, int, dict[str, float]]], least: float
) -> dict[str, Any]:
    span_scores = [
        {"begin": begin, "end": end, "score": {"value": scores[name], "type": "PROBABILITY"}}
        for begin, end, scores in spans
        if name in scores and scores[name] >= least
    ]
    attribute: dict[str, Any] = {"spanScores": span_scores} if span_scores else {}
    if summary >= least:
        attribute["summaryScore"] = {"value": summary, "type": "PROBABILITY"}
    return attribute


def _discovery(root: str) -> dict[str, Any]:
    request, response = "AnalyzeCommentRequest", "AnalyzeCommentResponse"
    analyze = {
        "id": "commentanalyzer.comments.analyze",
        "path": _PATH,
        "httpMethod": "POST",
        "parameters": {},
        "request": {"$ref": request},
        "response": {"$ref": response},
    }
    return {
        "kind": "discovery#restDescription",
        "discoveryVersion": "v1",
        "id": "commentanalyzer:v1alpha1",
        "name": "commentanalyzer",
        "version": "v1alpha1",
        "protocol": "rest",
        "rootUrl": root,
        "baseUrl": root,
        "servicePath": "",
        "parameters": {name: {"type": "string", "location": "query"} for name in ("key", "alt")},
        "schemas": {name: {"id": name, "type": "object"} for name in (request, response)},
        "resources": {"comments": {"methods": {"analyze": analyze}}},
    }
