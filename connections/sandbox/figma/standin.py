"""The stand-in Figma as a test, a benchmark or the demo drives it."""

import itertools
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

import msgspec

from connections.sandbox import sample
from connections.sandbox.figma import oauth, recordings, routes
from connections.sandbox.figma.files import File, Folder, Revision
from connections.sandbox.figma.limits import Plan
from connections.sandbox.figma.people import (
    ALL_SCOPES,
    MEMBER,
    OUTSIDER,
    OWNER,
    SIGN_IN_SCOPES,
    App,
    Credential,
    Grant,
    People,
    User,
    new_token,
    sent_token,
)
from connections.sandbox.figma.state import Call, Settings, State
from connections.sandbox.messages import Json, Request, Response
from connections.sandbox.server import Server

TEAM = (OWNER, MEMBER)


class FigmaSandbox(Server):
    """Starts with the sample design in a folder, which the owner and the member can open and the outsider cannot."""

    token_headers = ("Authorization", "X-Figma-Token")
    owner, member, outsider = OWNER, MEMBER, OUTSIDER

    def __init__(self, port: int = 0, *, designs: Path | None = None) -> None:
        super().__init__(port)
        self._designs = designs
        for method, path, scope, tier, endpoint in routes.API:
            self.route(method, path, partial(self._call, endpoint, scope, tier), tier=tier)
        for method, path, step in routes.SIGN_IN:
            self.route(method, path, partial(self._sign_in_step, step))
        for path, download in routes.DOWNLOADS:
            self.route("GET", path, partial(self._download, download))
        self.reset()

    def reset(self) -> None:
        self._state = State()
        self._file_numbers = itertools.count(1)
        self.folder = self.add_folder(sample.FOLDER_NAME, folder_id=sample.FOLDER_ID)
        self.sample = self.files[sample.KEY] = sample.new_file(set(TEAM), self.folder)
        self.recorded = self.add_recordings(self._designs) if self._designs else {}
        super().reset()

    @property
    def settings(self) -> Settings:
        return self._state.settings

    @property
    def app(self) -> App:
        return self._state.people.app

    @property
    def files(self) -> dict[str, File]:
        return self._state.files

    def add_user(self, handle: str) -> User:
        number = len(self._state.people.users) + 1
        user = User(str(11 * 10**17 + number), handle, f"user{number}@example.com", new_token("figd"))
        return self._state.people.add(user)

    def issue_token(self, user: User = OWNER, *, without: Iterable[str] = ()) -> str:
        """A further personal token, with every scope but these."""
        token = new_token("figd")
        self._state.people.tokens[token] = Credential(user, ALL_SCOPES - set(without))
        return token

    def sign_in(self, user: User = OWNER, scopes: Iterable[str] = SIGN_IN_SCOPES) -> Grant:
        """The tokens that a finished sign-in gives."""
        return self._state.people.sign_in(user, scopes)

    def authorize(self, url: str, user: User | None = OWNER) -> str:
        """Answer the consent page at `url` as `user`, or decline with None, and give the callback address."""
        consent = oauth.parse_consent(self.app, dict(parse_qsl(urlsplit(url).query)))
        return oauth.callback(self._state.people, consent, user)

    def revoke(self, token: str) -> None:
        del self._state.people.tokens[token]

    def expire(self, token: str) -> None:
        self._state.people.tokens[token].expires_at = 0

    def remove_app(self, user: User = OWNER) -> None:
        """End the user's access token and refresh tokens, as removing the app in Figma's settings does."""
        self._state.people.remove_app(user)

    def add_folder(
        self, name: str, *, folder_id: str | None = None, parent: Folder | None = None, users: Iterable[User] = TEAM
    ) -> Folder:
        folder = Folder(folder_id or str(1000 + len(self._state.folders)), name, set(users), parent)
        self._state.folders[folder.id] = folder
        return folder

    def add_file(
        self,
        content: Json | Path | None = None,
        *,
        name: str | None = None,
        key: str | None = None,
        folder: Folder | None = None,
        users: Iterable[User] = TEAM,
        editor_type: str | None = None,
        plan: Plan | None = None,
    ) -> File:
        """Serve a `/files` reply, a `/nodes` reply, one node, a recording's path, or else an empty page."""
        if isinstance(content, Path):
            recording, key = recordings.from_path(content), key or recordings.key_for(recordings.name_of(content))
        else:
            recording, key = recordings.from_dict(content or {}), key or self._new_key()
        file = File(key, recording, set(users), folder, plan=plan)
        if name:
            file.name = name
        if editor_type:
            file.editor_type = editor_type
        self.files[key] = file
        return file

    def add_branch(self, main_key: str, name: str = "Branch", *, key: str | None = None) -> File:
        main = self.files[main_key]
        branch = File(key or self._new_key(), main.recording, set(main.users), main=main, plan=main.plan)
        branch.name, branch.variables, branch.images = name, main.variables, dict(main.images)
        branch.paths = main.paths
        branch.history = [Revision(branch.version, main.history[-1].modified, main.history[-1].source)]
        self.files[branch.key] = branch
        return branch

    def add_recordings(self, directory: Path) -> dict[str, File]:
        """Serve a folder of recordings, in a Figma folder of their own. Gives the files by their names on disk."""
        folder, files = self.add_folder("Recordings"), {}
        for name, paths in recordings.find(directory).items():
            tree = paths.get("files") or paths.get("nodes")
            file = self.add_file(tree, name=None if tree else name, key=recordings.key_for(name), folder=folder)
            if "variables" in paths:
                file.variables = msgspec.json.decode(recordings.read(paths["variables"]))["meta"]
            if "comments" in paths:
                comments = msgspec.json.decode(recordings.read(paths["comments"]))["comments"]
                file.comments = [comment | {"file_key": file.key} for comment in reversed(comments)]
            files[name] = file
        return files

    def edit(
        self,
        key: str,
        node_id: str,
        change: Json | Callable[[Json], object],
        *,
        new_version: bool = True,
        trailing: bool = False,
        label: str | None = None,
    ) -> str:
        """Set a node's fields, or let a function change the node in place, and give the file's version.

        With `new_version=False` only the timestamp moves. With `trailing=True` the metadata moves at once and the
        content at the file's `catch_up()`.
        """
        apply = change if callable(change) else lambda node: node.update(change)
        return self.files[key].edit(node_id, apply, new_version=new_version, trailing=trailing, label=label)

    def expire_downloads(self) -> None:
        """End every picture address handed out so far."""
        self._state.downloads.clear()

    def identify(self, request: Request) -> str | None:
        credential = self._state.people.tokens.get(sent_token(request))
        return credential.user.id if credential else None

    def _new_key(self) -> str:
        return recordings.key_for(f"File{next(self._file_numbers)}")

    def _call(self, endpoint: routes.Endpoint, scope: str, tier: int, request: Request) -> Response:
        state = self._state
        credential = state.people.authenticate(request, scope)
        file = state.files.get(request.params.get("key", ""))
        if plan := (file and file.plan) or state.settings.plan:
            state.buckets.spend(credential, plan, tier)
        return endpoint(Call(state, request, credential.user, self.url))

    def _sign_in_step(self, step: Callable[[People, Request], Response], request: Request) -> Response:
        return step(self._state.people, request)

    def _download(self, download: Callable[[State, Request], Response], request: Request) -> Response:
        return download(self._state, request)
