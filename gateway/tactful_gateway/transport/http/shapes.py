"""The JSON form of the contract's messages, derived from the protos so that it cannot drift from them."""

import functools
import re
from collections.abc import Callable, Iterable, Mapping
from importlib.resources import files
from typing import Annotated, Any, TypeVar

from google.protobuf.descriptor import FieldDescriptor
from pydantic import BaseModel, ConfigDict, Field, create_model

Item = TypeVar("Item")
# A constraint makes pydantic read the string, and so refuse a lone surrogate, which JSON lets through.
Text = Annotated[str, Field(min_length=0)]
Many = Annotated[list[Item], Field(fail_fast=True)]

_SCALARS: dict[int, Any] = {
    FieldDescriptor.CPPTYPE_STRING: Text,
    FieldDescriptor.CPPTYPE_BOOL: bool,
    FieldDescriptor.CPPTYPE_DOUBLE: float,
    FieldDescriptor.CPPTYPE_FLOAT: float,
    FieldDescriptor.CPPTYPE_INT32: Annotated[int, Field(ge=-(2**31), lt=2**31)],
    FieldDescriptor.CPPTYPE_UINT32: Annotated[int, Field(ge=0, lt=2**32)],
    FieldDescriptor.CPPTYPE_UINT64: Annotated[int, Field(ge=0)],
}
_COMMENTED = re.compile(r"((?:^ *//.*\n)+)(?:message (\w+)| +rpc (\w+)|.* (\w+) = \d+;)", re.MULTILINE)


def comment(described: Any) -> str:
    """What the .proto file says of a message or a call."""
    owner = getattr(described, "containing_service", described)
    return _comments(owner.file.name).get(described.name, "")


@functools.cache
def _comments(proto: str) -> dict[str, str]:
    comments, message = {}, ""
    source = files("tactful").joinpath(proto.removeprefix("tactful/")).read_text(encoding="utf-8")
    for lines, opened, call, field in _COMMENTED.findall(source):
        message = opened or message
        comments[opened or call or f"{message}.{field}"] = " ".join(lines.replace("//", " ").split())
    return comments


@functools.cache
def model_of(message: Any) -> type[BaseModel]:
    """In a request, only the lists are required, unless their comment says "Optional".

    A response has every field, null where it is unset.
    """
    fields: dict[str, Any] = {}
    for field in message.fields:
        description = _comments(message.file.name).get(f"{message.name}.{field.name}")
        needed_list = field.is_repeated and not (description or "").startswith("Optional")
        required = needed_list or not message.name.endswith("Request")
        default = ... if required else None if field.has_presence else field.default_value
        fields[field.name] = _annotation(field), Field(default, description=description)
    config = ConfigDict(extra="forbid" if message.name.endswith("Request") else "ignore", strict=True)
    return create_model(message.name, __config__=config, __doc__=comment(message), **fields)


def _is_map(field: Any) -> bool:
    return bool(field.message_type and field.message_type.GetOptions().map_entry)


def _annotation(field: Any) -> Any:
    if _is_map(field):
        return dict[str, _annotation(field.message_type.fields_by_name["value"])]  # type: ignore[misc]
    item: Any = model_of(field.message_type) if field.message_type else _SCALARS[field.cpp_type]
    if field.is_repeated:
        return Many[item]
    return item | None if field.has_presence else item


def to_json(message: Any) -> dict[str, Any]:
    """Unlike protobuf's own JSON, this keeps unset fields, as null, and 64-bit numbers as numbers."""
    return {
        name: None if optional and not message.HasField(name) else convert(getattr(message, name))
        for name, optional, convert in _converters(message.DESCRIPTOR)
    }


@functools.cache
def _converters(message: Any) -> list[tuple[str, bool, Callable[[Any], Any]]]:
    return [(field.name, field.has_presence, _converter(field)) for field in message.fields]


def _converter(field: Any) -> Callable[[Any], Any]:
    if _is_map(field):
        return lambda value: dict(sorted(value.items()))
    if field.is_repeated:
        return (lambda value: list(map(to_json, value))) if field.message_type else lambda value: value[:]
    return to_json if field.message_type else lambda value: value


def first_problem(errors: Iterable[Mapping[str, Any]]) -> str:
    """Says what is wrong with a request, and where, without quoting any of it."""
    error = next(iter(errors))
    place = [part for part in error["loc"] if part != "body"]
    if error["type"] == "json_invalid":
        return f"not valid JSON: {error['ctx']['error']}"
    if error["type"] == "extra_forbidden":
        return "there is an unknown field; /openapi.json lists the known ones"
    if error["type"] == "string_unicode":
        error = {"msg": "not valid Unicode: it holds a lone surrogate"}
    if place[:1] in (["requestedAttributes"], ["requested_attributes"]):
        del place[1:2]  # the one name in a request that the caller chooses
    path = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)
    return f"{path.lstrip('.') or 'the body'}: {error['msg']}"
