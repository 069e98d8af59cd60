from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class JudgeRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class JudgeResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Judgement]
    def __init__(self, results: _Optional[_Iterable[_Union[Judgement, _Mapping]]] = ...) -> None: ...

class Judgement(_message.Message):
    __slots__ = ("fluency",)
    FLUENCY_FIELD_NUMBER: _ClassVar[int]
    fluency: float
    def __init__(self, fluency: _Optional[float] = ...) -> None: ...

class PerplexityRequest(_message.Message):
    __slots__ = ("texts",)
    TEXTS_FIELD_NUMBER: _ClassVar[int]
    texts: _containers.RepeatedScalarFieldContainer[str]
    def __init__(self, texts: _Optional[_Iterable[str]] = ...) -> None: ...

class PerplexityResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Surprise]
    def __init__(self, results: _Optional[_Iterable[_Union[Surprise, _Mapping]]] = ...) -> None: ...

class Surprise(_message.Message):
    __slots__ = ("perplexity",)
    PERPLEXITY_FIELD_NUMBER: _ClassVar[int]
    perplexity: float
    def __init__(self, perplexity: _Optional[float] = ...) -> None: ...

class AssessRequest(_message.Message):
    __slots__ = ("rewrites",)
    REWRITES_FIELD_NUMBER: _ClassVar[int]
    rewrites: _containers.RepeatedCompositeFieldContainer[Evidence]
    def __init__(self, rewrites: _Optional[_Iterable[_Union[Evidence, _Mapping]]] = ...) -> None: ...

class Evidence(_message.Message):
    __slots__ = ("source", "output", "reference", "toxicity", "cosine", "source_fluency", "output_fluency", "reference_cosine", "reference_source_cosine", "word_toxicity", "vector", "vector_model")
    SOURCE_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_FIELD_NUMBER: _ClassVar[int]
    TOXICITY_FIELD_NUMBER: _ClassVar[int]
    COSINE_FIELD_NUMBER: _ClassVar[int]
    SOURCE_FLUENCY_FIELD_NUMBER: _ClassVar[int]
    OUTPUT_FLUENCY_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_COSINE_FIELD_NUMBER: _ClassVar[int]
    REFERENCE_SOURCE_COSINE_FIELD_NUMBER: _ClassVar[int]
    WORD_TOXICITY_FIELD_NUMBER: _ClassVar[int]
    VECTOR_FIELD_NUMBER: _ClassVar[int]
    VECTOR_MODEL_FIELD_NUMBER: _ClassVar[int]
    source: str
    output: str
    reference: str
    toxicity: float
    cosine: float
    source_fluency: float
    output_fluency: float
    reference_cosine: float
    reference_source_cosine: float
    word_toxicity: float
    vector: bytes
    vector_model: str
    def __init__(self, source: _Optional[str] = ..., output: _Optional[str] = ..., reference: _Optional[str] = ..., toxicity: _Optional[float] = ..., cosine: _Optional[float] = ..., source_fluency: _Optional[float] = ..., output_fluency: _Optional[float] = ..., reference_cosine: _Optional[float] = ..., reference_source_cosine: _Optional[float] = ..., word_toxicity: _Optional[float] = ..., vector: _Optional[bytes] = ..., vector_model: _Optional[str] = ...) -> None: ...

class AssessResponse(_message.Message):
    __slots__ = ("results",)
    RESULTS_FIELD_NUMBER: _ClassVar[int]
    results: _containers.RepeatedCompositeFieldContainer[Assessment]
    def __init__(self, results: _Optional[_Iterable[_Union[Assessment, _Mapping]]] = ...) -> None: ...

class Assessment(_message.Message):
    __slots__ = ("quality",)
    QUALITY_FIELD_NUMBER: _ClassVar[int]
    quality: float
    def __init__(self, quality: _Optional[float] = ...) -> None: ...
