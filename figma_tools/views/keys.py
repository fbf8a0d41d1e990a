"""A coven's Keys page."""

from datetime import datetime, timedelta
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse, QueryDict
from django.shortcuts import get_object_or_404, redirect, render
from django.utils import timezone
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from aicoven.covens import actions
from aicoven.covens.access import access_keys, access_membership
from aicoven.covens.keys import create_key, live_keys, revoke_key
from aicoven.covens.models import KeyKind, Membership
from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from figma_tools.registry import TOOLS
from figma_tools.tools.paging import DEFAULT_CHARS, MAX_CHARS, MIN_CHARS
from figma_tools.views.clients import clients_for, loop_example

MAX_KEYS = 200  # in use, for each member of a coven
ENDED_ROWS = 20


class KeyForm(forms.Form):
    name = forms.CharField(
        max_length=100,
        widget=forms.TextInput({"placeholder": "Claude Code on my laptop", "autocomplete": "off"}),
        help_text="Activity shows this name beside each call.",
    )
    kind = forms.TypedChoiceField(
        choices=[(kind, kind.label) for kind in (KeyKind.MEMBER, KeyKind.LOOP)],
        coerce=KeyKind,
        required=False,
        empty_value=KeyKind.MEMBER,
    )
    expires_at = forms.ChoiceField(
        label="Expires",
        required=False,
        choices=[("", "Never"), *((days, f"In {days} days") for days in (7, 30, 90, 365))],
    )
    page_chars = forms.IntegerField(
        label="Page size",
        required=False,
        min_value=MIN_CHARS,
        max_value=MAX_CHARS,
        widget=forms.NumberInput({"placeholder": DEFAULT_CHARS}),
        help_text="Characters in one answer. Use 8000 for VS Code.",
    )
    tools = forms.MultipleChoiceField(
        required=False,
        widget=forms.CheckboxSelectMultiple,
        choices=lambda: [(name, name) for name in TOOLS],
        help_text="With none ticked, the key may use every tool.",
    )

    def __init__(self, member: Membership, data: QueryDict | None) -> None:
        super().__init__(data)
        self.member = member
        limit = settings.AICOVEN_CALLS_PER_MINUTE
        self.fields["calls_per_minute"] = forms.IntegerField(
            label="Calls a minute",
            required=False,
            min_value=1,
            max_value=limit,
            widget=forms.NumberInput({"placeholder": limit}),
            help_text=f"This server allows a key up to {limit:,}.",
        )

    def clean(self) -> None:
        if live_keys(self.member.keys.all()).count() >= MAX_KEYS:
            raise forms.ValidationError(f"You have {MAX_KEYS} keys here, which is the limit. Revoke one first.")

    def clean_kind(self) -> KeyKind:
        kind: KeyKind = self.cleaned_data["kind"]
        if kind == KeyKind.LOOP and not self.member.is_owner:
            raise forms.ValidationError("Only an owner can create a loop key.")
        return kind

    def clean_expires_at(self) -> datetime | None:
        days = self.cleaned_data["expires_at"]
        return timezone.now() + timedelta(days=int(days)) if days else None

    def clean_tools(self) -> list[str] | None:
        return self.cleaned_data["tools"] or None


@require_safe
def show(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    keys = access_keys(member).order_by("-created_at")
    live = live_keys(keys)
    context = {"member": member, "keys": live, "ended": keys.exclude(pk__in=live.values("pk"))[:ENDED_ROWS]}
    return render(request, "tools/keys.html", context)


@never_cache
def create(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    """The secret goes straight into the answer to the POST, so that it is never kept, not even in the session."""
    member = access_membership(request.user, coven_id)
    form = KeyForm(member, request.POST or None)
    if not form.is_valid():
        return render(request, "tools/new_key.html", {"member": member, "form": form})
    key, secret = create_key(member, **form.cleaned_data)
    context: dict[str, object] = {"member": member, "key": key, "secret": secret}
    if key.kind == KeyKind.LOOP:
        context["loop_example"] = loop_example(member.user.username, secret)
    else:
        context["clients"] = clients_for(member.coven, secret)
    return render(request, "tools/key_created.html", context)


@require_POST
def revoke(request: SignedInRequest, coven_id: UUID, key_id: UUID) -> HttpResponse:
    member = access_membership(request.user, coven_id)
    key = get_object_or_404(access_keys(member), pk=key_id)
    revoke_key(key, actor=member)
    messages.success(request, f"Revoked {isolated(key.name)}.")
    return redirect("tools:keys", coven_id)


@require_POST
def allow_loops(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    allowed = request.POST.get("allowed") == "yes"
    actions.allow_loops(access_membership(request.user, coven_id), allowed)
    messages.success(request, "Loop keys may now act as you." if allowed else "Others’ loop keys can’t act as you.")
    return redirect("tools:keys", coven_id)
