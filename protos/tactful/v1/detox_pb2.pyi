from tactful.v1 import span_pb2 as _span_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ProposeRequest(_message.Message):
    __slots__ = ("originals", "candidates", "method")
    ORIGINALS_FIELD_NUMBER: _ClassVar[int]
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    METHOD_FIELD_NUMBER: _ClassVar[int]
    originals: _containers.RepeatedCompositeFieldContainer[Original]
    candidates: int
    method: str
    def __init__(self, originals: _Optional[_Iterable[_Union[Original, _Mapping]]] = ..., candidates: _Optional[int] = ..., method: _Optional[str] = ...) -> None: ...

class Original(_message.Message):
    __slots__ = ("text", "keep", "toxic")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    KEEP_FIELD_NUMBER: _ClassVar[int]
    TOXIC_FIELD_NUMBER: _ClassVar[int]
    text: str
    keep: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    toxic: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    def __init__(self, text: _Optional[str] = ..., keep: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., toxic: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ...) -> None: ...

class ProposeResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Proposal]
    def __init__(self, results: _Optional[_Iterable[_Union[Proposal, _Mapping]]] = ...) -> None: ...

class Proposal(_message.Message):
    __slots__ = ("candidates", "scores")
    CANDIDATES_FIELD_NUMBER: _ClassVar[int]
    SCORES_FIELD_NUMBER: _ClassVar[int]
    candidates: _containers.RepeatedScalarFieldContainer[str]
    scores: _containers.RepeatedScalarFieldContainer[float]
    def __init__(self, candidates: _Optional[_Iterable[str]] = ..., scores: _Optional[_Iterable[float]] = ...) -> None: ...
