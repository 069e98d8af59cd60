from tactful.v1 import gateway_pb2 as _gateway_pb2
from google.protobuf.internal import containers as _containers
from google.protobuf import descriptor as _descriptor
from google.protobuf import message as _message
from typing import ClassVar as _ClassVar, Iterable as _Iterable, Mapping as _Mapping, Optional as _Optional, Union as _Union

DESCRIPTOR: _descriptor.FileDescriptor

class FilterRequest(_message.Message):
    __slots__ = ("text", "policy", "observe")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    OBSERVE_FIELD_NUMBER: _ClassVar[int]
    text: str
    policy: str
    observe: bool
    def __init__(self, text: _Optional[str] = ..., policy: _Optional[str] = ..., observe: bool = ...) -> None: ...

class FilterResponse(_message.Message):
    __slots__ = ("text", "action", "reason", "kinds", "start", "end", "utf16_start", "utf16_end", "replacement")
    TEXT_FIELD_NUMBER: _ClassVar[int]
    ACTION_FIELD_NUMBER: _ClassVar[int]
    REASON_FIELD_NUMBER: _ClassVar[int]
    KINDS_FIELD_NUMBER: _ClassVar[int]
    START_FIELD_NUMBER: _ClassVar[int]
    END_FIELD_NUMBER: _ClassVar[int]
    UTF16_START_FIELD_NUMBER: _ClassVar[int]
    UTF16_END_FIELD_NUMBER: _ClassVar[int]
    REPLACEMENT_FIELD_NUMBER: _ClassVar[int]
    text: str
    action: str
    reason: str
    kinds: _containers.RepeatedScalarFieldContainer[str]
    start: int
    end: int
    utf16_start: int
    utf16_end: int
    replacement: str
    def __init__(self, text: _Optional[str] = ..., action: _Optional[str] = ..., reason: _Optional[str] = ..., kinds: _Optional[_Iterable[str]] = ..., start: _Optional[int] = ..., end: _Optional[int] = ..., utf16_start: _Optional[int] = ..., utf16_end: _Optional[int] = ..., replacement: _Optional[str] = ...) -> None: ...

class TypingRequest(_message.Message):
    __slots__ = ("number", "text", "final", "policy")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    TEXT_FIELD_NUMBER: _ClassVar[int]
    FINAL_FIELD_NUMBER: _ClassVar[int]
    POLICY_FIELD_NUMBER: _ClassVar[int]
    number: int
    text: str
    final: bool
    policy: str
    def __init__(self, number: _Optional[int] = ..., text: _Optional[str] = ..., final: bool = ..., policy: _Optional[str] = ...) -> None: ...

class TypingResponse(_message.Message):
    __slots__ = ("number", "kind", "settled", "result")
    NUMBER_FIELD_NUMBER: _ClassVar[int]
    KIND_FIELD_NUMBER: _ClassVar[int]
    SETTLED_FIELD_NUMBER: _ClassVar[int]
    RESULT_FIELD_NUMBER: _ClassVar[int]
    number: int
    kind: str
    settled: bool
    result: _gateway_pb2.Moderation
    def __init__(self, number: _Optional[int] = ..., kind: _Optional[str] = ..., settled: bool = ..., result: _Optional[_Union[_gateway_pb2.Moderation, _Mapping]] = ...) -> None: ...
