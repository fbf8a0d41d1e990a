"""What the operator's file declares, and every fault that shows without the database."""

import os
import re
from dataclasses import dataclass

from django.contrib.auth.models import User
from django.core.exceptions import ValidationError

from aicoven.covens.models import Level, Role
from aicoven.errors import InvalidRequest
from connections.actions import MAX_CHOICES
from connections.config_yaml import Entry
from connections.credentials import parse_token
from connections.links import FileLink, ProjectLink, ShortLink, parse_link
from connections.models import Vendor

_NAME = re.compile(r"\w[\w.-]{0,99}")
_SLUG = re.compile(r"[A-Za-z0-9_-]{1,64}")
_VARIABLE = re.compile(r"\$\{\s*([A-Za-z_][A-Za-z0-9_]{0,199})\s*\}")


@dataclass(frozen=True)
class DeclaredSource:
    place: Entry
    name: str
    vendor: str
    owner: str
    display_name: str
    auth: Entry
    secret_name: str
    variable: str | None  # None where `auth` is no secret's name


@dataclass(frozen=True)
class DeclaredCoven:
    place: Entry
    slug: str
    name: str
    level: str
    signs_comments: bool
    roles: dict[str, Role]
    sources: list[str]
    choices: list[FileLink | ProjectLink]


@dataclass(frozen=True)
class Declaration:
    secret_names: list[str]
    sources: dict[str, DeclaredSource]
    covens: list[DeclaredCoven]

    @property
    def mentions(self) -> dict[str, Entry]:
        """Each username, with a coven or source that names it."""
        owners = {source.owner: source.place for source in self.sources.values()}
        return owners | {username: coven.place for coven in self.covens for username in coven.roles}


def parse_declaration(root: Entry) -> Declaration:
    """Faults gather in `root.faults`. The result is fit to apply only if there are none."""
    if root.is_empty and not root.faults:
        root.fault("The file is empty. It takes secrets, design_sources and covens.")
    parts = root.fields("secrets", "design_sources", "covens")
    variables = {name: _variable(entry) for name, entry in _named(parts["secrets"]).items()}
    sources = {name: _source(name, entry, variables) for name, entry in _named(parts["design_sources"]).items()}
    covens = [_coven(slug, entry, sources) for slug, entry in parts["covens"].mapping().items()]
    return Declaration(list(variables), sources, covens)


def _named(section: Entry) -> dict[str, Entry]:
    entries = section.mapping()
    for name, entry in entries.items():
        if not _NAME.fullmatch(name):
            entry.fault("A name is up to 100 letters, digits, dots, hyphens and underscores.")
    return entries


def _variable(secret: Entry) -> str:
    text = secret.text(required=True)
    match = _VARIABLE.fullmatch(text)
    if not match:
        if text:
            secret.fault(
                "A token can't be written inline. Put it in an environment variable and write ${VARIABLE} here."
            )
        return ""
    try:
        parse_token(os.environ.get(match[1], ""))
    except InvalidRequest:
        state = "holds something other than one token" if os.environ.get(match[1]) else "is not set"
        secret.fault(f"The environment variable {match[1]} {state}.")
    return match[1]


def _source(name: str, entry: Entry, variables: dict[str, str]) -> DeclaredSource:
    fields = entry.fields("vendor", "auth", "owner", "display_name")
    secret_name = fields["auth"].text(required=True)
    return DeclaredSource(
        place=entry,
        name=name,
        vendor=fields["vendor"].one_of(Vendor.values),
        owner=_username(fields["owner"]),
        display_name=fields["display_name"].text(max_chars=200) or name,
        auth=fields["auth"],
        secret_name=secret_name,
        variable=variables.get(secret_name),
    )


def _coven(slug: str, entry: Entry, sources: dict[str, DeclaredSource]) -> DeclaredCoven:
    if not _SLUG.fullmatch(slug):
        entry.fault("A coven's slug is up to 64 ASCII letters, digits, hyphens and underscores.")
    fields = entry.fields("name", "owners", "members", "design_sources", "agents_can", "signs_comments", "choices")
    if not fields["owners"].items():
        fields["owners"].fault("A coven needs at least one owner.")
    roles = {_username(item): Role.MEMBER for item in fields["members"].items()}
    roles |= {_username(item): Role.OWNER for item in fields["owners"].items()}
    return DeclaredCoven(
        place=entry,
        slug=slug,
        name=fields["name"].text(max_chars=100) or slug,
        level=fields["agents_can"].one_of(Level.values, default=Level.READ),
        signs_comments=fields["signs_comments"].one_of(["true", "false"], default="true") == "true",
        roles=roles,
        sources=_listed_sources(fields["design_sources"], sources, roles),
        choices=_choices(fields["choices"]),
    )


def _username(entry: Entry) -> str:
    username: str = User.normalize_username(entry.text(required=True))
    try:
        User._meta.get_field("username").run_validators(username)
    except ValidationError:
        entry.fault("A username is up to 150 letters, digits and @ . + - _ characters.")
        return ""
    return username


def _listed_sources(listed: Entry, sources: dict[str, DeclaredSource], roles: dict[str, Role]) -> list[str]:
    names = []
    for item in listed.items():
        name = item.text(required=True, max_chars=100)
        if source := sources.get(name):
            names.append(name)
            if source.owner and source.owner not in roles:
                item.fault(f"The source {name} belongs to {source.owner}, who is not an owner or member of this coven.")
        elif name:
            item.fault(f"The source '{name}' is unknown. Declare it under design_sources.")
    return list(dict.fromkeys(names))


def _choices(listed: Entry) -> list[FileLink | ProjectLink]:
    items = listed.items()
    if len(items) > MAX_CHOICES:
        listed.fault(f"A coven can have {MAX_CHOICES:,} choices. Choose projects in place of files.")
        return []
    return [link for item in items if (link := _choice(item))]


def _choice(item: Entry) -> FileLink | ProjectLink | None:
    text = item.text(required=True)
    try:
        link = parse_link(text) if text else None
    except InvalidRequest as exc:
        item.fault(str(exc))
        return None
    if isinstance(link, ShortLink):
        item.fault("Only Zeplin can say where a short link leads. Open it, and use the project's full link.")
        return None
    return link
