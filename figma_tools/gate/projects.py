"""Files that a coven reaches through a project. Only the project's listing can prove that it holds one."""

from collections.abc import Iterator

from django.db.models import Q

from aicoven.errors import AICovenError, Forbidden, NotFound, ProjectsNeedToken
from connections.calls import figma_client
from connections.figma.client import Listing
from connections.models import Account, Choice
from figma_tools.gate.passage import Passage, Route
from figma_tools.gate.rights import NotAllowed, not_chosen
from figma_tools.store.known import find_known, update_known
from figma_tools.store.upkeep import drop_unreached

LISTING_SECONDS = 15


class Projects:
    """Listings last for one call: a file moved out of a project must stop being reachable at once."""

    def __init__(self, passage: Passage) -> None:
        self._passage = passage
        self._listings: dict[tuple[object, str], Listing | AICovenError] = {}

    def listing(self, project: Choice, accounts: list[Account]) -> Listing:
        """As the first of the accounts that can list it sees it."""
        failures = []
        for account in _with_tokens(accounts):
            if isinstance(listing := self._list(Route(account, project)), Listing):
                return listing
            failures.append(listing)
        raise min(failures, key=lambda failure: isinstance(failure, NotFound))

    def routes_to(self, key: str, projects: list[Choice], accounts: list[Account]) -> Iterator[Route]:
        """Lazily, the project that last held the file first. Raises where there is no further route."""
        known = {account.pk: find_known(account, key) for account in _with_tokens(accounts)}
        last_in = {pk: file.project_key for pk, file in known.items() if file}
        routes = [Route(account, project) for project in projects for account in _with_tokens(accounts)]
        failure: AICovenError | None = None
        listed: set[str] = set()
        for route in sorted(routes, key=lambda route: last_in.get(route.account.pk) != route.choice.key):
            if route.choice.key in listed:
                continue
            listing = self._list(route)
            if isinstance(listing, Listing):
                if any(file.key == key for file in listing.files):
                    yield route
                    continue
                listed.add(route.choice.key)
            elif not isinstance(listing, NotFound | Forbidden):
                # A project that this account can't see holds nothing for it. Other failures leave that open.
                failure = failure or listing
                continue
            if (file := known[route.account.pk]) and file.project_key == route.choice.key:
                update_known(file, project_key="")
                drop_unreached(Q(pk=file.pk))
        raise failure or not_chosen()

    def _list(self, route: Route) -> Listing | AICovenError:
        project, slot = route.choice, (route.account.pk, route.choice.key)
        if slot not in self._listings:
            seconds = self._passage.seconds_left(LISTING_SECONDS)
            try:
                self._listings[slot] = listing = self._passage.send(
                    route,
                    lambda secret: figma_client(secret, timeout=seconds).folder_files(project.key),
                    tier=2,
                    subject=project.key,
                )
            except NotAllowed:
                raise
            except AICovenError as failure:
                self._listings[slot] = failure
            else:
                if listing.name and listing.name != project.name:
                    Choice.objects.filter(pk=project.pk).update(name=listing.name)
        return self._listings[slot]


def _with_tokens(accounts: list[Account]) -> list[Account]:
    if with_tokens := [account for account in accounts if account.reaches_projects]:
        return with_tokens
    raise ProjectsNeedToken
