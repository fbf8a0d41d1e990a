"""What REST answers, for the OpenAPI description. Tests hold the real answers to it."""

from datetime import datetime
from typing import Any
from uuid import UUID

from pydantic import BaseModel, Field

Json = dict[str, Any]


class Error(BaseModel):
    kind: str
    message: str = Field(description="The cause and the remedy.")
    retry_after: int | None = Field(description="Seconds. The `Retry-After` header says the same.")


class Failure(BaseModel):
    error: Error
    messages: list[Json] = Field(default=[], description="For a tool call with `format`: the failure, for the model.")


class ToolListAnswer(BaseModel):
    tools: list[Json] = Field(description="Each is `{name, description, input_schema}`, or the provider's own shape.")


class Image(BaseModel):
    media_type: str
    data: str = Field(description="Base64.")
    node_id: str


class ToolAnswer(BaseModel):
    """Has `text` and `images`, or with `format` has `messages` in their place."""

    text: str = Field(default="", description="What the model reads. It stands alone.")
    images: list[Image] = []
    messages: list[Json] = Field(default=[], description="To append to the conversation.")
    data: Json = Field(description="Keys, ids and versions, for a program.")
    next_cursor: str | None = Field(description="Send it as `cursor`, with the same arguments, for the next page.")


class RunAnswer(BaseModel):
    id: UUID = Field(description="Send it in the `AICoven-Run` header.")
    images: bool = Field(description="False when pictures are withheld.")
    no_images_reason: str | None
    expires_at: datetime


class Event(BaseModel):
    id: int
    at: datetime
    coven: str = Field(description="Its slug.")
    member: str = Field(description="The username of the member whom the call acted as.")
    run: UUID
    tool: str
    vendor: str
    source: str = Field(description="The account that served the call. Empty if none did.")
    file_key: str
    node_id: str
    version: str
    outcome: str = Field(description="`ok`, or the kind of the failure.")
    milliseconds: int


class EventsAnswer(BaseModel):
    events: list[Event]
    next_cursor: str | None
