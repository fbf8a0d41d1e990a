"""How a route tells the OpenAPI description about itself."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeVar

from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, extend_schema
from pydantic import BaseModel

from aicoven.errors import AICovenError
from figma_tools.api.answers import Failure

HandlerT = TypeVar("HandlerT", bound=Callable[..., Any])
Schema = type[BaseModel] | dict[str, Any]

_RUN = OpenApiParameter("AICoven-Run", str, "header", description="The id of the run that this belongs to.")


def describe(
    operation: str,
    summary: str,
    *,
    answers: Mapping[int, Schema | str | None],
    body: Schema | None = None,
    query: Mapping[str, str] | None = None,
    parameters: Sequence[OpenApiParameter] = (),
    in_run: bool = False,
) -> Callable[[HandlerT], HandlerT]:
    """An answer is its JSON's schema, the media type of a download, or None. The handler's docstring is the text."""
    responses: dict[Any, Any] = _failures()
    for status, answer in answers.items():
        if isinstance(answer, str):
            responses[status, answer] = OpenApiResponse(bytes, summary)
        else:
            responses[status] = OpenApiResponse(answer, summary)
    asked = [OpenApiParameter(name, str, description=text) for name, text in (query or {}).items()]
    return extend_schema(
        operation_id=operation,
        summary=summary,
        request=body and {"application/json": body},
        responses=responses,
        parameters=[*asked, *parameters, *([_RUN] if in_run else [])],
    )


def _failures() -> dict[int, OpenApiResponse]:
    kinds: dict[int, set[str]] = defaultdict(set)
    for error in _descendants(AICovenError):
        if hasattr(error, "kind"):
            kinds[error.status].add(f"`{error.kind}`")
    return {status: OpenApiResponse(Failure, ", ".join(sorted(kinds[status]))) for status in sorted(kinds)}


def _descendants(error: type[AICovenError]) -> Iterator[type[AICovenError]]:
    for child in error.__subclasses__():
        yield child
        yield from _descendants(child)
