"""The first five minutes, from connecting an account to the first call."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.urls import reverse

from aicoven.covens.keys import live_keys
from aicoven.covens.models import AuditEntry, Membership
from connections.access import can_manage


@dataclass(frozen=True)
class Step:
    title: str
    text: str
    done: bool = False
    button: str = ""
    url: str = ""


@dataclass(frozen=True)
class Checklist:
    steps: list[Step]
    has_key: bool = False

    @property
    def current(self) -> Step | None:
        return next((step for step in self.steps if not step.done), None)

    @property
    def done(self) -> int:
        return sum(step.done for step in self.steps)


_CONNECT = "Connect Figma", "Agents read through your own account, so they never see more than you do."
_PICK = "Pick the account that serves here", "Each coven uses only the accounts that you pick for it."
_COVEN = "Create a coven", "A workspace for one client, with its own files, people and keys."
_CHOOSE = "Choose a file", "Agents can open only the files and projects that an owner chooses."
_KEY = "Create a key", "It lets one agent into this coven, acting as you."
_CALL = "Make the first call", "Paste a snippet into your client, then ask it to list your design files."


def checklist_before_a_coven(user: User) -> Checklist:
    return Checklist(
        [
            Step(*_CONNECT, user.accounts.exists(), "Connect", reverse("connections:apps")),
            Step(*_COVEN, False, "Create Coven", reverse("covens:create")),
            Step(*_CHOOSE),
            Step(*_KEY),
            Step(*_CALL),
        ]
    )


def checklist_of(member: Membership, latest_call: AuditEntry | None) -> Checklist:
    connections = reverse("connections:coven", args=[member.coven_id])
    words, button = (_PICK, "Pick Account") if member.user.accounts.exists() else (_CONNECT, "Connect")
    choose = ("Choose", connections) if can_manage(member) else ()
    has_key = live_keys(member.keys.all()).exists()
    return Checklist(
        [
            Step(_COVEN[0] if member.is_owner else "Join a coven", _COVEN[1], True),
            Step(*words, member.connections.exists(), button, connections),
            Step(*_CHOOSE, member.coven.choices.exists(), *choose),
            Step(*_KEY, has_key, "Create Key", reverse("tools:new_key", args=[member.coven_id])),
            Step(*_CALL, latest_call is not None),
        ],
        has_key,
    )
