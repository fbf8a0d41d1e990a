"""An account as the pages show it."""

from dataclasses import dataclass

from django.contrib.auth.models import User
from django.db.models import Prefetch

from aicoven.covens.models import Coven
from connections import credentials, scopes
from connections.access import accounts_of
from connections.models import Account, Connection


@dataclass(frozen=True)
class AccountRow:
    account: Account
    covens: list[Coven]  # where it serves
    problem: str
    missing_scopes: dict[str, str]  # each with what it is for


def account_rows(user: User) -> list[AccountRow]:
    connections = Connection.objects.select_related("member__coven").order_by("member__coven__name")
    purposes = scopes.REQUIRED | scopes.OPTIONAL
    return [
        AccountRow(
            account,
            covens=[connection.member.coven for connection in account.connections.all()],
            problem=credentials.problem_of(account.credential),
            missing_scopes={scope: purposes.get(scope, "") for scope in account.credential.missing_scopes},
        )
        for account in accounts_of(user).prefetch_related(Prefetch("connections", connections))
    ]
