"""Reading a reply in which a value isn't of the type that its vendor describes. That must cost only the value."""

from collections.abc import Iterable
from contextlib import suppress
from types import NoneType, UnionType
from typing import Any, TypeVar, cast, get_args, get_origin

import msgspec
from msgspec import Struct, ValidationError

T = TypeVar("T")


class Lenient(Struct, frozen=True, kw_only=True):
    """An odd field takes its default. Where it has none, the struct is left out of the list or mapping that holds it.

    Other structs are read whole or not at all, as a colour with one channel defaulted would be a wrong colour.
    """

    unreadable: tuple[str, ...] = ()  # the fields that took their defaults for that reason


def convert(value: object, shape: type[T]) -> T:
    """Raises ValidationError where the value as a whole is no `shape`."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except ValidationError:
        if (salvaged := _salvage(value, shape)) is None:
            raise
        return cast(T, salvaged)


def _salvage(value: object, shape: Any) -> object:
    origin, inner = get_origin(shape), get_args(shape)
    if type(value) is int:  # an id or a version without its quotes
        return msgspec.convert(str(value), shape)
    if origin is UnionType:
        return convert(value, inner[0])
    if origin in (list, tuple) and isinstance(value, list):
        items = _items(enumerate(value), inner[0])
        return origin(items.values()) if items else None
    if origin is dict and isinstance(value, dict):
        return _items(value.items(), inner[1]) or None
    if isinstance(shape, type) and issubclass(shape, Struct) and isinstance(value, dict):
        return _struct(value, shape)
    return None


def _items(given: Iterable[tuple[object, object]], shape: Any) -> dict[object, object]:
    """Empty where none can be read, which is another shape of reply and must not pass for an empty list."""
    kinds = get_args(shape) or (shape,)
    if not (isinstance(kinds[0], type) and issubclass(kinds[0], Lenient)):
        return {}
    items: dict[object, object] = {}
    for place, item in given:
        if NoneType in kinds:  # keeps its place, for a reader that counts
            items[place] = None
        with suppress(ValidationError):
            items[place] = convert(item, shape)
    return items if any(items.values()) else {}


def _struct(given: dict[str, object], shape: type[Struct]) -> Struct | None:
    values: dict[str, Any] = {}
    for field in msgspec.structs.fields(shape):
        if field.encode_name not in given:
            if field.required:
                return None
            continue
        try:
            values[field.name] = convert(given[field.encode_name], field.type)
        except ValidationError:
            if field.required or not issubclass(shape, Lenient):
                return None
            values["unreadable"] = (*values.get("unreadable", ()), field.name)
    return shape(**values)
