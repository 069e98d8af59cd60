from tactful.v1 import embedding_pb2 as _embedding_pb2
from tactful.v1 import fluency_pb2 as _fluency_pb2
from tactful.v1 import gateway_pb2 as _gateway_pb2
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class RunRequest(_message.Message):
    __slots__ = ("toxicity", "moderate", "rewrite", "embed", "score", "detect", "info", "match", "perplexity")
    TOXICITY_FIELD_NUMBER: _ClassVar[int]
    MODERATE_FIELD_NUMBER: _ClassVar[int]
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    EMBED_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    DETECT_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    PERPLEXITY_FIELD_NUMBER: _ClassVar[int]
    toxicity: _gateway_pb2.ToxicityRequest
    moderate: _gateway_pb2.ModerateRequest
    rewrite: _gateway_pb2.RewriteRequest
    embed: _gateway_pb2.EmbedRequest
    score: _gateway_pb2.ScoreRequest
    detect: _gateway_pb2.DetectRequest
    info: _gateway_pb2.InfoRequest
    match: _embedding_pb2.MatchRequest
    perplexity: _fluency_pb2.PerplexityRequest
    def __init__(self, toxicity: _Optional[_Union[_gateway_pb2.ToxicityRequest, _Mapping]] = ..., moderate: _Optional[_Union[_gateway_pb2.ModerateRequest, _Mapping]] = ..., rewrite: _Optional[_Union[_gateway_pb2.RewriteRequest, _Mapping]] = ..., embed: _Optional[_Union[_gateway_pb2.EmbedRequest, _Mapping]] = ..., score: _Optional[_Union[_gateway_pb2.ScoreRequest, _Mapping]] = ..., detect: _Optional[_Union[_gateway_pb2.DetectRequest, _Mapping]] = ..., info: _Optional[_Union[_gateway_pb2.InfoRequest, _Mapping]] = ..., match: _Optional[_Union[_embedding_pb2.MatchRequest, _Mapping]] = ..., perplexity: _Optional[_Union[_fluency_pb2.PerplexityRequest, _Mapping]] = ...) -> None: ...

class RunResponse(_message.Message):
    __slots__ = ("toxicity", "moderate", "rewrite", "embed", "score", "detect", "info", "match", "perplexity", "failure", "settings")
    TOXICITY_FIELD_NUMBER: _ClassVar[int]
    MODERATE_FIELD_NUMBER: _ClassVar[int]
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    EMBED_FIELD_NUMBER: _ClassVar[int]
    SCORE_FIELD_NUMBER: _ClassVar[int]
    DETECT_FIELD_NUMBER: _ClassVar[int]
    INFO_FIELD_NUMBER: _ClassVar[int]
    MATCH_FIELD_NUMBER: _ClassVar[int]
    PERPLEXITY_FIELD_NUMBER: _ClassVar[int]
    FAILURE_FIELD_NUMBER: _ClassVar[int]
    SETTINGS_FIELD_NUMBER: _ClassVar[int]
    toxicity: _gateway_pb2.ToxicityResponse
    moderate: _gateway_pb2.ModerateResponse
    rewrite: _gateway_pb2.RewriteResponse
    embed: _gateway_pb2.EmbedResponse
    score: _gateway_pb2.ScoreResponse
    detect: _gateway_pb2.DetectResponse
    info: _gateway_pb2.InfoResponse
    match: _embedding_pb2.MatchResponse
    perplexity: _fluency_pb2.PerplexityResponse
    failure: Failure
    settings: str
    def __init__(self, toxicity: _Optional[_Union[_gateway_pb2.ToxicityResponse, _Mapping]] = ..., moderate: _Optional[_Union[_gateway_pb2.ModerateResponse, _Mapping]] = ..., rewrite: _Optional[_Union[_gateway_pb2.RewriteResponse, _Mapping]] = ..., embed: _Optional[_Union[_gateway_pb2.EmbedResponse, _Mapping]] = ..., score: _Optional[_Union[_gateway_pb2.ScoreResponse, _Mapping]] = ..., detect: _Optional[_Union[_gateway_pb2.DetectResponse, _Mapping]] = ..., info: _Optional[_Union[_gateway_pb2.InfoResponse, _Mapping]] = ..., match: _Optional[_Union[_embedding_pb2.MatchResponse, _Mapping]] = ..., perplexity: _Optional[_Union[_fluency_pb2.PerplexityResponse, _Mapping]] = ..., failure: _Optional[_Union[Failure, _Mapping]] = ..., settings: _Optional[str] = ...) -> None: ...

class Failure(_message.Message):
    __slots__ = ("code", "message")
    CODE_FIELD_NUMBER: _ClassVar[int]
    MESSAGE_FIELD_NUMBER: _ClassVar[int]
    code: str
    message: str
    def __init__(self, code: _Optional[str] = ..., message: _Optional[str] = ...) -> None: ...
