"""Making the database match the operator's file: all of it or none, and without asking any vendor."""

from collections.abc import Iterator

from django.contrib.auth.models import User
from django.db import models, transaction

from aicoven.covens.audit import record_change
from aicoven.covens.leases import hold
from aicoven.covens.models import Coven, Level, Membership, Role
from aicoven.errors import InvalidRequest, UnreadableCredential
from connections import actions, credentials
from connections.config_file import Declaration, DeclaredCoven, DeclaredSource, parse_declaration
from connections.config_yaml import Fault, parse_yaml
from connections.links import FileLink
from connections.lookups import kind_of
from connections.models import Account, Connection, Credential, CredentialKind

MAX_FILE_BYTES = 2 * 2**20


class FaultyFile(InvalidRequest):
    def __init__(self, faults: set[Fault]) -> None:
        self.faults = sorted(faults)
        super().__init__("\n".join(map(str, self.faults)))


def apply(content: bytes, *, dry_run: bool = False) -> list[str]:
    """The changes, one sentence each. A dry run makes them too, and rolls them back."""
    if len(content) > MAX_FILE_BYTES:
        raise InvalidRequest(f"The file is over {MAX_FILE_BYTES // 2**20} MB. Split its covens among several files.")
    try:
        root = parse_yaml(content)
        declaration = parse_declaration(root)
    except RecursionError:
        raise InvalidRequest("The file is nested too deeply, or an anchor in it refers to itself.") from None
    with hold("apply"), transaction.atomic():
        _find_conflicts(declaration)
        _find_lookalike_users(declaration)
        if root.faults:
            raise FaultyFile(root.faults)
        changes = list(_apply(declaration))
        transaction.set_rollback(dry_run)
    return changes


def sources_out_of_service() -> list[str]:
    """A sentence for each declared source whose variable holds no token in this process."""
    report = []
    for account in _declared_accounts():
        try:
            credentials.open_credential(account.credential)
        except UnreadableCredential:
            report.append(
                f"The source {account.source_name} is out of service: the environment variable "
                f"{account.credential.variable} holds no token. Covens that list it: {_covens_of(account) or 'none'}."
            )
    return report


def _declared_accounts() -> models.QuerySet[Account]:
    return Account.objects.exclude(source_name=None).select_related("credential", "user").order_by("source_name")


def _covens_of(account: Account, *, besides: list[str] | None = None) -> str:
    covens = Coven.objects.filter(memberships__connections__account=account).exclude(slug__in=besides or [])
    return ", ".join(covens.order_by("slug").values_list("slug", flat=True))


def _is_same_login(account: Account, source: DeclaredSource) -> bool:
    held = (account.vendor, account.user.username, account.credential.variable)
    return held == (source.vendor, source.owner, source.variable)


def _find_conflicts(declaration: Declaration) -> None:
    slugs = [coven.slug for coven in declaration.covens]
    undeclared = set(Coven.objects.filter(slug__in=slugs, declared=False).values_list("slug", flat=True))
    for coven in declaration.covens:
        if coven.slug in undeclared:
            coven.place.fault("A coven with this slug was made in the browser, so it is not this file's. Use another.")
    accounts = {account.source_name: account for account in _declared_accounts()}
    for source in declaration.sources.values():
        account = accounts.get(source.name)
        if source.secret_name and source.variable is None:
            source.auth.fault(_why_no_secret(source, account, declaration.secret_names))
        elif account and not _is_same_login(account, source) and (others := _covens_of(account, besides=slugs)):
            source.place.fault(
                f"This changes the vendor, owner or variable of a source that also serves {others}, which this file "
                "doesn't name. Add them to the file, or give this source another name."
            )


def _find_lookalike_users(declaration: Declaration) -> None:
    """Owner1 might be a slip for owner1 or might be someone else, so neither is assumed."""
    known = set(User.objects.values_list("username", flat=True))
    spellings = {username.casefold(): username for username in known}
    for username, place in declaration.mentions.items():
        if username not in known and (other := spellings.setdefault(username.casefold(), username)) != username:
            place.fault(f"The username {username} differs from {other} only in case. Spell it the same.")


def _why_no_secret(source: DeclaredSource, account: Account | None, secret_names: list[str]) -> str:
    if account and account.credential.secret_name == source.secret_name:
        return (
            f"The secret {source.secret_name} was removed while this source still uses it. Put it back under secrets."
        )
    # The value is not repeated, since it may well be the token.
    return (
        f"must be a name under secrets ({', '.join(secret_names) or 'there are none'}), never a token written inline."
    )


def _apply(declaration: Declaration) -> Iterator[str]:
    usernames = declaration.mentions.keys()
    users = User.objects.in_bulk(usernames, field_name="username")
    for username in sorted(usernames - users.keys()):
        users[username] = User.objects.create_user(username)
        yield f"Create the user {username}, without a password"
    for source in declaration.sources.values():
        yield from _apply_source(source, users[source.owner])
    accounts = {account.label: account for account in _declared_accounts()}
    for coven in declaration.covens:
        yield from (f"{coven.slug}: {change}" for change in _apply_coven(coven, users, accounts))
    # A source that the file leaves out lives on for as long as a coven outside the file lists it.
    for account in _declared_accounts().exclude(source_name__in=declaration.sources).filter(connections=None):
        yield f"Remove the source {account.source_name}"
        record_change("source.removed", coven=None, user=None, account=account.label)
        account.delete()


def _apply_source(source: DeclaredSource, owner: User) -> Iterator[str]:
    account = _declared_accounts().filter(source_name=source.name).first()
    if account and _is_same_login(account, source):
        if _update(account, handle=source.display_name) | _update(account.credential, secret_name=source.secret_name):
            yield f"Update the source {source.name}"
        return
    yield f"{'Replace' if account else 'Create'} the source {source.name}, for {source.owner}, from {source.variable}"
    if account:
        account.delete()  # with its copies, which the new token may have no right to
    credential = Credential.objects.create(
        kind=CredentialKind.VARIABLE, secret_name=source.secret_name, variable=source.variable or ""
    )
    Account.objects.create(
        user=owner, vendor=source.vendor, credential=credential, handle=source.display_name, source_name=source.name
    )
    record_change("source.declared", coven=None, user=None, account=source.name, variable=source.variable)


def _apply_coven(declared: DeclaredCoven, users: dict[str, User], accounts: dict[str, Account]) -> Iterator[str]:
    coven, created = Coven.objects.get_or_create(slug=declared.slug, declared=True, defaults={"name": declared.name})
    if created:
        record_change("coven.created", coven=coven, user=None, name=coven.name)
        yield f"create the coven {coven.name}"
    if _update(coven, name=declared.name):
        record_change("coven.renamed", coven=coven, user=None, name=coven.name)
        yield f"rename to {coven.name}"
    if _update(coven, level=declared.level):
        record_change("level.changed", coven=coven, user=None, level=coven.level)
        yield f"agents can {coven.level}"
    if _update(coven, signs_comments=declared.signs_comments):
        record_change("signing.changed", coven=coven, user=None, signs_comments=coven.signs_comments)
        yield f"{'sign' if coven.signs_comments else 'stop signing'} agents' comments"
    yield from _apply_members(coven, declared, users)
    yield from _apply_connections(coven, [accounts[name] for name in declared.sources])
    yield from _apply_choices(coven, declared)


def _apply_members(coven: Coven, declared: DeclaredCoven, users: dict[str, User]) -> Iterator[str]:
    members = {member.user.username: member for member in coven.memberships.select_related("user")}
    for username in sorted(members.keys() - declared.roles):
        members[username].delete()
        record_change("member.removed", coven=coven, user=None, member=username)
        yield f"remove {username}, with their keys"
    for username, role in declared.roles.items():
        member = members.get(username)
        if not member:
            member = Membership.objects.create(coven=coven, user=users[username], role=role)
            record_change("member.added", coven=coven, user=None, member=username, role=role)
            yield f"add {username} as {role}"
        elif member.role != role:
            _update(member, role=role, allows_comments=False)  # the file agreed for them only as an owner
            record_change("member.role_changed", coven=coven, user=None, member=username, role=role)
            yield f"change the role of {username} to {role}"
        if member.role == Role.OWNER:
            _update(member, allows_comments=coven.level == Level.COMMENT)


def _apply_connections(coven: Coven, listed: list[Account]) -> Iterator[str]:
    """Accounts that members connected themselves are theirs, and are left alone."""
    declared = Connection.objects.filter(member__coven=coven, account__source_name__isnull=False)
    held = [connection.account for connection in declared.select_related("account").order_by("id")]
    for account in held:
        if account not in listed:
            declared.filter(account=account).delete()
            record_change("connection.removed", coven=coven, user=None, account=account.label)
            yield f"stop using the source {account.source_name}"
    kept = [account for account in held if account in listed]
    if kept != listed[: len(kept)]:
        declared.delete()  # they are tried oldest first, so a new order takes new rows
        yield "try the sources in the order listed"
    for account in listed:
        Connection.objects.get_or_create(member=coven.memberships.get(user=account.user_id), account=account)
        if account not in kept:
            record_change("connection.added", coven=coven, user=None, account=account.label)
            yield f"use the source {account.source_name}"


def _apply_choices(coven: Coven, declared: DeclaredCoven) -> Iterator[str]:
    wanted = {(link.vendor, kind_of(link).value, link.key): link for link in declared.choices}
    for choice in coven.choices.all():
        if not wanted.pop((choice.vendor, choice.kind, choice.key), None):
            yield f"remove the {choice.kind} {choice.key}"
            actions.delete_choice(choice, user=None)
    for (vendor, kind, key), link in wanted.items():
        name = link.name if isinstance(link, FileLink) and link.name.isprintable() else ""
        choice = coven.choices.create(vendor=vendor, kind=kind, key=key, name=name or key)
        actions.record_choice("choice.added", choice, user=None)
        yield f"choose the {kind} {key}"


def _update(row: models.Model, **values: object) -> bool:
    """Whether anything changed."""
    changed = [name for name, value in values.items() if getattr(row, name) != value]
    for name in changed:
        setattr(row, name, values[name])
    row.save(update_fields=changed)
    return bool(changed)
