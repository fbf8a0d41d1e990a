"""What a tool is: its arguments, its function and its result."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any, Generic, TypeVar

from pydantic import BaseModel, ConfigDict, PlainValidator, WithJsonSchema

from aicoven.covens.models import Level
from aicoven.errors import InvalidRequest
from connections.figma.links import VERSION
from connections.links import FileLink, ProjectLink, ShortLink, parse_link, parse_node_id
from connections.models import Vendor
from figma_tools.gate import Gate
from figma_tools.pictures import Picture

_STRING = WithJsonSchema({"type": "string"})


def _text(value: object) -> str:
    # Models often leave the quotes off an id or a version.
    if isinstance(value, bool) or not isinstance(value, str | int):
        raise InvalidRequest("Give it as a string.")
    return str(value)


def _parse_design_link(value: object) -> FileLink | ShortLink:
    if isinstance(link := parse_link(_text(value)), ProjectLink):
        raise InvalidRequest("This is a project's link. Give a file's: list_files shows those in each chosen project.")
    return link


def _parse_version(value: object) -> str:
    if not VERSION.fullmatch(version := _text(value).strip()):
        raise InvalidRequest("This is not a version. Give the number that an earlier answer cited.")
    return version


def _as_value_error(parse: Callable[[object], object]) -> PlainValidator:
    def validate(value: object) -> object:
        try:
            return parse(value)
        except InvalidRequest as exc:
            raise ValueError(str(exc)) from exc

    return PlainValidator(validate)


DesignLink = Annotated[FileLink | ShortLink, _as_value_error(_parse_design_link), _STRING]
NodeId = Annotated[str, _as_value_error(lambda value: parse_node_id(_text(value))), _STRING]
Version = Annotated[str, _as_value_error(_parse_version), _STRING]


class ToolInput(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


InputT = TypeVar("InputT", bound=ToolInput)


@dataclass(frozen=True)
class ToolResult:
    text: str  # what the model reads; it stands alone
    images: list[Picture] = field(default_factory=list)
    data: dict[str, Any] = field(default_factory=dict)
    next_cursor: str | None = None


@dataclass(frozen=True)
class Tool(Generic[InputT]):
    """Named after its function, whose docstring is what the model is told."""

    function: Callable[[Gate, InputT], ToolResult]
    input: type[InputT]
    title: str
    needs: Level = Level.READ
    needs_images: bool = False
    vendors: tuple[str, ...] = (Vendor.FIGMA,)
    offered_anyway: Callable[[Gate], bool] | None = None  # whether it has a use without an account at any of them

    @property
    def name(self) -> str:
        return self.function.__name__

    @cached_property
    def description(self) -> str:
        return " ".join((inspect.getdoc(self.function) or "").split())

    @cached_property
    def input_schema(self) -> dict[str, Any]:
        """Flat, with none of the keywords that some providers refuse."""
        schema = self.input.model_json_schema()
        required = schema.get("required", [])
        names = sorted(schema["properties"], key=lambda name: (name not in required, name in ("cursor", "max_chars")))
        properties = {name: _plain(schema["properties"][name]) for name in names}
        return {"type": "object", "properties": properties} | ({"required": required} if required else {})


def _plain(schema: dict[str, Any]) -> dict[str, Any]:
    given: dict[str, Any] = next((option for option in schema.get("anyOf", ()) if option != {"type": "null"}), {})
    return given | {key: value for key, value in schema.items() if key not in ("anyOf", "title") and value is not None}
