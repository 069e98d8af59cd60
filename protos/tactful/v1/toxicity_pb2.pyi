from tactful.v1 import span_pb2 as _span_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class ClassifyRequest(_message.Message):
    __slots__ = ("texts", "allow", "deny")
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    ALLOW_FIELD_NUMBER: _ClassVar[int]
    DENY_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    allow: _containers.RepeatedScalarFieldContainer[str]
    deny: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ..., allow: _Optional[_Iterable[str]] = ..., deny: _Optional[_Iterable[str]] = ...) -> None: ...

class ClassifyResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Classification]
    def __init__(self, results: _Optional[_Iterable[_Union[Classification, _Mapping]]] = ...) -> None: ...

class Classification(_message.Message):
    __slots__ = ("toxicity", "labels", "words", "sentences", "denied", "language", "unsupported")
    class LabelsEntry(_message.Message):
        __slots__ = ("key", "value")
        KEY_FIELD_NUMBER: _ClassVar[int]
        VALUE_FIELD_NUMBER: _ClassVar[int]
        key: str
        value: float
        def __init__(self, key: _Optional[str] = ..., value: _Optional[float] = ...) -> None: ...
    TOXICITY_FIELD_NUMBER: _ClassVar[int]
    LABELS_FIELD_NUMBER: _ClassVar[int]
    WORDS_FIELD_NUMBER: _ClassVar[int]
    SENTENCES_FIELD_NUMBER: _ClassVar[int]
    DENIED_FIELD_NUMBER: _ClassVar[int]
    LANGUAGE_FIELD_NUMBER: _ClassVar[int]
    UNSUPPORTED_FIELD_NUMBER: _ClassVar[int]
    toxicity: float
    labels: _containers.ScalarMap[str, float]
    words: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    sentences: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    denied: _containers.RepeatedCompositeFieldContainer[_span_pb2.Span]
    language: str
    unsupported: bool
    def __init__(self, toxicity: _Optional[float] = ..., labels: _Optional[_Mapping[str, float]] = ..., words: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., sentences: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., denied: _Optional[_Iterable[_Union[_span_pb2.Span, _Mapping]]] = ..., language: _Optional[str] = ..., unsupported: bool = ...) -> None: ...
