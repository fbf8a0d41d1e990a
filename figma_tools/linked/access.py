"""Which of a coven's designs a member finds, and what may be said of each without asking its vendor."""

from collections.abc import Sequence
from dataclasses import dataclass
from uuid import UUID

from django.db.models import QuerySet

from aicoven.covens.models import Membership
from aicoven.errors import NotFound
from connections.models import Choice
from figma_tools.gate import Gate
from figma_tools.linked.models import Design, Kind, Status


@dataclass(frozen=True)
class Listed:
    design: Design
    name: str  # of the file, as the coven's choice or the member's own account has it; empty where neither does
    reached: bool
    error: str

    @property
    def progress(self) -> str:
        return self.design.get_step_display() if self.design.status == Status.IMPORTING else ""


def library_of(member: Membership) -> QuerySet[Design]:
    return Design.objects.filter(coven_id=member.coven_id).defer("markdown").order_by("created_at", "id")


def designs_of(member: Membership, task: str | None = None) -> QuerySet[Design]:
    """Those that agents are given."""
    designs = library_of(member).exclude(kind=Kind.SAVED)
    return designs.filter(task=task) if task else designs


def access_design(member: Membership, design_id: str) -> Design:
    try:
        return designs_of(member).get(pk=UUID(design_id.strip(" \n\"'`")))
    except (ValueError, Design.DoesNotExist):
        raise NotFound("This coven has no linked design with that id. read_linked_design lists those it has.") from None


def list_designs(gate: Gate, designs: Sequence[Design]) -> list[Listed]:
    member = gate.caller.member
    chosen = dict(Choice.objects.filter(coven_id=member.coven_id).values_list("key", "name"))
    known = gate.last_known(list({design.key for design in designs}))

    def listed(design: Design) -> Listed:
        if design.kind == Kind.UPLOADED:
            return Listed(design, design.filename, True, "")
        file = known.get(design.key)
        reached = any(key in chosen for key in (design.key, design.project_key, file and file.project_key))
        name = chosen.get(design.key) or (file.name if file and reached else "")
        return Listed(design, name, reached, design.error if design.added_by_id == member.pk else "")

    return [listed(design) for design in designs]
