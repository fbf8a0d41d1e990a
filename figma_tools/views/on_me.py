"""The open threads that wait for a member."""

from dataclasses import dataclass, field
from uuid import UUID

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from aicoven.covens import allowances
from aicoven.covens.access import access_membership
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import AICovenError
from connections.figma.replies import parse_time
from connections.figma.threads import Thread, threads_of
from connections.links import FileLink
from connections.models import ChoiceKind, Vendor
from figma_tools.gate import Caller, Gate
from figma_tools.runner import recorded

FILES_AT_ONCE = 5  # a Starter plan's comment requests for a whole minute
CHECKS_A_MINUTE = 4  # leaves a Professional plan's agents some of its 25
COMMENTS_SHOWN = 4


class BatchForm(forms.Form):
    start = forms.IntegerField(min_value=0)


@dataclass
class Batch:
    start: int
    end: int = 0
    file_count: int = 0
    threads: list[dict[str, object]] = field(default_factory=list)
    failures: list[tuple[str, AICovenError]] = field(default_factory=list)

    @property
    def next_count(self) -> int:
        return min(FILES_AT_ONCE, self.file_count - self.end)


def on_me(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    """Nothing is asked of Figma until the member presses the button."""
    member = access_membership(request.user, coven_id)
    context: dict[str, object] = {"member": member, "files_at_once": FILES_AT_ONCE}
    if (form := BatchForm(request.POST)).is_valid():
        try:
            with recorded(Caller(member), "on_me") as gate:
                cause = "These checks use the same Figma limits as your agents."
                allowances.throttle(f"on_me:{member.user_id}", limit=CHECKS_A_MINUTE, cause=cause)
                context["batch"] = _check(gate, form.cleaned_data["start"])
        except AICovenError as error:
            context |= {"error": error, "retry_from": form.cleaned_data["start"]}
    return render(request, "tools/on_me.html", context)


def _check(gate: Gate, start: int) -> Batch:
    batch = Batch(start)
    files = _reached_files(gate, batch)
    batch.file_count, batch.end = len(files), min(start + FILES_AT_ONCE, len(files))
    for key, name in files[start : batch.end]:
        try:
            file = gate.open_figma(FileLink(key))
            threads, me = threads_of(file.comments()), file.whose_account()
        except AICovenError as failure:
            batch.failures.append((name, failure))
            continue
        for thread in threads:
            if not thread.first.resolved_at and ((mentions := thread.mentions(me)) or thread.answers(me)):
                batch.threads.append(_shown(thread, key, name) | {"mentions": mentions})
    batch.threads.sort(key=lambda thread: str(thread["active_at"]), reverse=True)
    gate.trail.file_key = ""  # the event is about no one file
    return batch


def _reached_files(gate: Gate, batch: Batch) -> list[tuple[str, str]]:
    choices = [choice for choice in gate.choices() if choice.vendor == Vendor.FIGMA]
    files = {choice.key: choice.name for choice in choices if choice.kind == ChoiceKind.FILE}
    for project in (choice for choice in choices if choice.kind == ChoiceKind.PROJECT):
        try:
            files |= {file.key: file.name for file in gate.list_project(project).files}
        except AICovenError as failure:
            batch.failures.append((project.name, failure))
    return list(files.items())


def _shown(thread: Thread, key: str, file_name: str) -> dict[str, object]:
    return {
        "file_name": file_name,
        "url": f"{FileLink(key, thread.node_id).url}#{thread.first.id}",
        "active_at": thread.active_at,
        "earlier": max(len(thread.comments) - COMMENTS_SHOWN, 0),
        "comments": [(one, parse_time(one.created_at)) for one in thread.comments[-COMMENTS_SHOWN:]],
    }
