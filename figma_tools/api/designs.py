"""References, linked designs and task archives over REST."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Annotated

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from pydantic import BaseModel, ConfigDict, Field
from rest_framework.request import Request

from aicoven.errors import NotFound, TooLarge, UnsupportedFile
from figma_tools import runner, signed
from figma_tools.api.base import KeyView, caller_of, json_response
from figma_tools.api.described import describe
from figma_tools.gate import Caller, Gate
from figma_tools.linked import actions, jobs, previews
from figma_tools.linked.access import access_design
from figma_tools.linked.archive import build_archive, folder_of
from figma_tools.linked.document import GUIDANCE, Document, read_document
from figma_tools.linked.freshness import Freshness
from figma_tools.linked.models import MAX_TASK_CHARS, Status
from figma_tools.linked.references import Reference, find_references
from figma_tools.linked.renders import RenderStatus
from figma_tools.tools.read_linked_design import (
    READ_LINKED_DESIGN,
    address_facts,
    facts_of,
    list_for_agent,
    listed_facts,
)
from figma_tools.tools.tool import DesignLink


class ReferencesInput(BaseModel):
    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="A ticket, a comment or any other text, in any markup.")


class ReferencesAnswer(BaseModel):
    references: list[Reference]
    more: int = Field(description="How many more the text held.")
    text: str = Field(description="The list as Markdown, to add to a prompt. Empty where there are none.")


class LinkInput(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    link: DesignLink
    task: Annotated[str | None, Field(description=f"A name of up to {MAX_TASK_CHARS} characters.")] = None


class LinkAnswer(BaseModel):
    id: str
    link: str | None = Field(description="Null for an uploaded document.")
    task: str | None
    status: Status


class ListedDesign(LinkAnswer):
    name: str | None
    reached: bool = Field(description="False once its file is no longer chosen.")
    progress: str | None
    error: str | None = Field(description="Why the import failed. Only the member who linked it is told.")


class DesignListAnswer(BaseModel):
    designs: list[ListedDesign]


class Preview(BaseModel):
    node_id: str
    name: str
    url: str


class DocumentAnswer(LinkAnswer):
    markdown: str | None = Field(description="Null where the import has failed.")
    revision: str | None = Field(description="Null unless the source has just confirmed it.")
    freshness: Freshness | None
    renders: RenderStatus | None
    previews: list[Preview]
    guidance: str | None = Field(description="For the prompt. Null where no design is present.")
    error: str | None


@contextmanager
def _admitted(caller: Caller, name: str) -> Iterator[Gate]:
    """A key or run that is kept from read_linked_design is kept from linked designs altogether."""
    with runner.recorded(caller, name, tool=READ_LINKED_DESIGN.name) as gate:
        gate.admit()
        yield gate


class References(KeyView):
    @describe(
        "find_references",
        "Find a text's design links",
        body=ReferencesInput,
        answers={200: ReferencesAnswer},
        in_run=True,
    )
    def post(self, request: Request) -> HttpResponse:
        """Lists the first ten, each once, with any version that is cited. Nothing is fetched."""
        gate = Gate(caller_of(request))
        gate.admit()
        asked = runner.parse_input(ReferencesInput, request.body)
        return json_response(find_references(asked.text, connected=gate.vendors()))


class Designs(KeyView):
    @describe(
        "list_designs",
        "List the linked designs",
        answers={200: DesignListAnswer},
        query={"task": "Only this task's."},
        in_run=True,
    )
    def get(self, request: Request) -> HttpResponse:
        """With each import's progress. It asks no vendor, so it is the one to poll."""
        gate = Gate(caller_of(request), READ_LINKED_DESIGN.name)
        gate.admit()
        listed = list_for_agent(gate, request.query_params.get("task"))
        return json_response({"designs": [listed_facts(one) for one in listed]})

    @describe("link_design", "Link a design", body=LinkInput, answers={200: LinkAnswer, 201: LinkAnswer}, in_run=True)
    def post(self, request: Request) -> HttpResponse:
        """Starts its import. Linking it again under the same task answers 200, and retries an import that failed."""
        with _admitted(caller_of(request), "link_design") as gate:
            asked = runner.parse_input(LinkInput, request.body)
            design, is_new = actions.link_design(gate, asked.link, task=asked.task or "")
        return json_response(address_facts(design), 201 if is_new else 200)


class OneDesign(KeyView):
    @describe("read_design", "Read a linked design", answers={200: DocumentAnswer}, in_run=True)
    def get(self, request: Request, design_id: str) -> HttpResponse:
        """Checked against the source first, and built through the caller's own account."""
        caller, design = caller_of(request), None
        try:
            with _admitted(caller, READ_LINKED_DESIGN.name) as gate:
                design = access_design(caller.member, design_id)
                document = read_document(gate, design)
        except (NotFound, TooLarge, UnsupportedFile) as failure:
            # Whoever waits for their own import is told how it ended. To anyone else this is a refusal.
            if not design or design.status == Status.READY or design.added_by_id != caller.member.pk:
                raise
            jobs.fail_import(design, str(failure))
            nothing = dict.fromkeys(DocumentAnswer.model_fields)
            return json_response(nothing | address_facts(design) | {"previews": [], "error": str(failure)})
        if design.status == Status.IMPORTING:
            jobs.resume_imports(design.coven.designs.filter(pk=design.pk))
        return json_response(_document_body(caller, document))

    @describe("unlink_design", "Unlink a design", answers={204: None}, in_run=True)
    def delete(self, request: Request, design_id: str) -> HttpResponse:
        """For the whole coven. Nothing changes at the source."""
        with _admitted(caller_of(request), "unlink_design") as gate:
            actions.remove_design(access_design(gate.caller.member, design_id), actor=gate.caller.member)
        return HttpResponse(status=204)


def _document_body(caller: Caller, document: Document) -> dict[str, object]:
    addresses = previews.preview_addresses(caller, document)
    pictures = zip(document.pictures, addresses, strict=True)
    return facts_of(document) | {
        "markdown": document.markdown(addresses, addresses_note=previews.NOTE),
        "previews": [{"node_id": frame.id, "name": frame.name, "url": url} for (frame, _), url in pictures],
        "guidance": GUIDANCE if document.is_present else None,
        "error": document.failure and str(document.failure),
    }


class TaskArchive(KeyView):
    @describe("task_archive", "Download a task's designs", answers={200: "application/zip"}, in_run=True)
    def get(self, request: Request, task: str) -> HttpResponse:
        """Their Markdown, their pictures and the guidance, all under `linked-designs/`."""
        with _admitted(caller_of(request), "task_archive") as gate:
            archive = build_archive(gate, task := actions.parse_task(task))
        return signed.download_response(archive, "application/zip", f"{folder_of(task)}.zip")


class PreviewLink(KeyView):
    @extend_schema(exclude=True)  # a document gives its whole address, and it takes no key
    def get(self, request: Request, token: str) -> HttpResponse:
        caller, payload = signed.redeem(token, previews.PURPOSE, uses=previews.USES)
        with _admitted(caller, "preview_link") as gate:
            picture = previews.open_preview(gate, *payload)
        filename = f"preview.{picture.media_type.removeprefix('image/')}"
        return signed.download_response(picture.data, picture.media_type, filename)
