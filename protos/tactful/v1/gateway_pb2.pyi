from tactful.v1 import detector_pb2 as _detector_pb2
from tactful.v1 import embedding_pb2 as _embedding_pb2
from tactful.v1 import model_pb2 as _model_pb2
from tactful.v1 import span_pb2 as _span_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ToxicityRequest(_message.Message):
    __slots__ = ("texts", "policy")
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    policy: str
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., policy: _Optional[str] = ...) -> None: ...

class ToxicityResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Moderation]
    def __init__(self, results: _Optional[_Iterable[_Union[Moderation, _Mapping]]] = ...) -> None: ...

class ModerateRequest(_message.Message):
    __slots__ = ("texts", "policy", "alternatives")
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    policy: str
    alternatives: int
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., policy: _Optional[str] = ..., alternatives: _Optional[int] = ...) -> None: ...

class ModerateResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Moderation]
    def __init__(self, results: _Optional[_Iterable[_Union[Moderation, _Mapping]]] = ...) -> None: ...

class Moderation(_message.Message):
    __slots__ = ("verdict", "toxicity", "flagged", "labels", "not_assessed", "spans", "sentences", "language", "action", "masked", "suggestion", "reason", "edits", "alternatives", "machine_probability", "authorship")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    VERDICT_FIELD_NUMBER: _ClassVar[int]
    TOXICITY_FIELD_NUMBER: _ClassVar[int]
    FLAGGED_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    NOT_ASSESSED_FIELD_NUMBER: _ClassVar[int]
    SPANS_FIELD_NUMBER: _ClassVar[int]
    SENTENCES_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    MASKED_FIELD_NUMBER: _ClassVar[int]
    SUGGESTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    EDITS_FIELD_NUMBER: _ClassVar[int]
    ALTERNATIVES_FIELD_NUMBER: _ClassVar[int]
    MACHINE_PROBABILITY_FIELD_NUMBER: _ClassVar[int]
    AUTHORSHIP_FIELD_NUMBER: _ClassVar[int]
    verdict: str
    toxicity: float
    flagged: bool
    labels: _containers.ScalarMap[str, float]
    not_assessed: _containers.RepeatedScalarFieldContainer[str]
    spans: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    sentences: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    language: str
    action: str
    masked: str
    suggestion: str
    reason: str
    edits: _containers.RepeatedCompositeFieldContainer[Edit]
    alternatives: _containers.RepeatedScalarFieldContainer[str]
    machine_probability: float
    authorship: str
    def __init__(self, verdict: _Optional[str] = ..., toxicity: _Optional[float] = ..., flagged: bool = ..., labels: _Optional[_Mapping[str, float]] = ..., not_assessed: _Optional[_Iterable[str]] = ..., spans: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., sentences: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., language: _Optional[str] = ..., action: _Optional[str] = ..., masked: _Optional[str] = ..., suggestion: _Optional[str] = ..., reason: _Optional[str] = ..., edits: _Optional[_Iterable[_Union[Edit, _Mapping]]] = ..., alternatives: _Optional[_Iterable[str]] = ..., machine_probability: _Optional[float] = ..., authorship: _Optional[str] = ...) -> None: ...

class Edit(_message.Message):
    __slots__ = ("start", "end", "utf16_start", "utf16_end", "replacement")
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    UTF16_START_FIELD_NUMBER: _ClassVar[int]
    UTF16_END_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    start: int
    end: int
    utf16_start: int
    utf16_end: int
    replacement: str
    def __init__(self, start: _Optional[int] = ..., end: _Optional[int] = ..., utf16_start: _Optional[int] = ..., utf16_end: _Optional[int] = ..., replacement: _Optional[str] = ...) -> None: ...

class RewriteRequest(_message.Message):
    __slots__ = ("texts", "method")
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    method: str
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., method: _Optional[str] = ...) -> None: ...

class RewriteResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Rewriting]
    def __init__(self, results: _Optional[_Iterable[_Union[Rewriting, _Mapping]]] = ...) -> None: ...

class Rewriting(_message.Message):
    __slots__ = ("rewrite",)
    REWRITE_FIELD_NUMBER: _ClassVar[int]
    rewrite: str
    def __init__(self, rewrite: _Optional[str] = ...) -> None: ...

class EmbedRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class EmbedResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[_embedding_pb2.Embedding]
    def __init__(self, results: _Optional[_Iterable[_Union[_embedding_pb2.Embedding, _Mapping]]] = ...) -> None: ...

class ScoreRequest(_message.Message):
    __slots__ = ("sources", "outputs", "references", "raw")
    SOURCES_FIELD_NUMBER: _ClassVar[int]
    OUTPUTS_FIELD_NUMBER: _ClassVar[int]
    REFERENCES_FIELD_NUMBER: _ClassVar[int]
    RAW_FIELD_NUMBER: _ClassVar[int]
    sources: _containers.RepeatedScalarFieldContainer[str]
    outputs: _containers.RepeatedScalarFieldContainer[str]
    references: _containers.RepeatedScalarFieldContainer[str]
    raw: bool
    def __init__(self, sources: _Optional[_Iterable[str]] = ..., outputs: _Optional[_Iterable[str]] = ..., references: _Optional[_Iterable[str]] = ..., raw: bool = ...) -> None: ...

class ScoreResponse(_message.Message):
    __slots__ = ("results", "mean")
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    MEAN_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Scores]
    mean: Scores
    def __init__(self, results: _Optional[_Iterable[_Union[Scores, _Mapping]]] = ..., mean: _Optional[_Union[Scores, _Mapping]] = ...) -> None: ...

class Scores(_message.Message):
    __slots__ = ("sta", "sim", "fl", "j", "quality", "raw_sta", "raw_sim", "raw_fl", "raw_j")
    STA_FIELD_NUMBER: _ClassVar[int]
    SIM_FIELD_NUMBER: _ClassVar[int]
    FL_FIELD_NUMBER: _ClassVar[int]
    J_FIELD_NUMBER: _ClassVar[int]
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    RAW_STA_FIELD_NUMBER: _ClassVar[int]
    RAW_SIM_FIELD_NUMBER: _ClassVar[int]
    RAW_FL_FIELD_NUMBER: _ClassVar[int]
    RAW_J_FIELD_NUMBER: _ClassVar[int]
    sta: float
    sim: float
    fl: float
    j: float
    quality: float
    raw_sta: float
    raw_sim: float
    raw_fl: float
    raw_j: float
    def __init__(self, sta: _Optional[float] = ..., sim: _Optional[float] = ..., fl: _Optional[float] = ..., j: _Optional[float] = ..., quality: _Optional[float] = ..., raw_sta: _Optional[float] = ..., raw_sim: _Optional[float] = ..., raw_fl: _Optional[float] = ..., raw_j: _Optional[float] = ...) -> None: ...

class DetectRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class DetectResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[_detector_pb2.Detection]
    def __init__(self, results: _Optional[_Iterable[_Union[_detector_pb2.Detection, _Mapping]]] = ...) -> None: ...

class InfoRequest(_message.Message):
    __slots__ = ()
    def __init__(self) -> None: ...

class InfoResponse(_message.Message):
    __slots__ = ("version", "models", "unavailable", "other_models", "formula")
    VERSION_FIELD_NUMBER: _ClassVar[int]
    MODELS_FIELD_NUMBER: _ClassVar[int]
    UNAVAILABLE_FIELD_NUMBER: _ClassVar[int]
    OTHER_MODELS_FIELD_NUMBER: _ClassVar[int]
    FORMULA_FIELD_NUMBER: _ClassVar[int]
    version: str
    models: _containers.RepeatedCompositeFieldContainer[_model_pb2.ModelInfo]
    unavailable: _containers.RepeatedScalarFieldContainer[str]
    other_models: _containers.RepeatedCompositeFieldContainer[_model_pb2.ModelInfo]
    formula: str
    def __init__(self, version: _Optional[str] = ..., models: _Optional[_Iterable[_Union[_model_pb2.ModelInfo, _Mapping]]] = ..., unavailable: _Optional[_Iterable[str]] = ..., other_models: _Optional[_Iterable[_Union[_model_pb2.ModelInfo, _Mapping]]] = ..., formula: _Optional[str] = ...) -> None: ...
