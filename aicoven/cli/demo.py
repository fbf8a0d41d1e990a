"""`aicoven demo`: a server of its own in a throwaway folder, connected to the stand-in vendors."""

import json
import os
import shlex
import signal
import tempfile
from contextlib import chdir
from pathlib import Path

from aicoven.cli.serve import claim_address, run
from aicoven.cli.startup import start
from connections.links import FileLink
from connections.sandbox import FigmaSandbox, sample
from connections.sandbox.zeplin import ZeplinSandbox

OUR_SETTINGS = ("AICOVEN_", "FIGMA_", "ZEPLIN_", "DATABASE_URL", "EMAIL_URL")
USERNAME = "demo"


def demo(*, port: int, designs: Path | None) -> None:
    for name in [name for name in os.environ if name.startswith(OUR_SETTINGS)]:
        del os.environ[name]
    address = claim_address("127.0.0.1", port)
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # so that the folder goes, even during the set-up
    # The folder is also the working one, which leaves the user's .env unread.
    with (
        tempfile.TemporaryDirectory(prefix="aicoven-demo-") as folder,
        chdir(folder),
        FigmaSandbox(designs=designs) as figma,
        ZeplinSandbox() as zeplin,
    ):
        os.environ.update(AICOVEN_DATA_DIR=folder, ZEPLIN_API_URL=zeplin.url, **settings_for(figma))
        start()
        link, key = _furnish(figma, zeplin)
        run(address, 1, jobs=True, greeting=_greeting(address.url, link, key, figma))


def settings_for(figma: FigmaSandbox) -> dict[str, str]:
    return {
        "FIGMA_API_URL": figma.url,
        "FIGMA_IMAGE_ORIGINS": figma.url,
        "FIGMA_CLIENT_ID": figma.app.client_id,
        "FIGMA_CLIENT_SECRET": figma.app.client_secret,
    }


def _furnish(figma: FigmaSandbox, zeplin: ZeplinSandbox) -> tuple[str, str]:
    """A user with a coven, set up as the pages would do it. Gives the user's one-time link and a key."""
    from django.contrib.auth.models import User

    from aicoven.covens.actions import create_coven
    from aicoven.covens.keys import create_key
    from aicoven.covens.password_links import password_link
    from connections import actions
    from figma_tools.gate import Caller, Gate
    from figma_tools.linked.actions import link_design

    user = User.objects.create_user(USERNAME)
    owner = create_coven("Demo", user=user)
    actions.serve_in(owner, actions.connect_token(user, "figma", figma.owner.token))
    actions.choose(owner, figma.sample.link())
    for folder in {file.folder.link for file in figma.recorded.values() if file.folder}:
        actions.choose(owner, folder)
    actions.serve_in(owner, actions.connect_token(user, "zeplin", zeplin.owner.token))
    actions.choose(owner, zeplin.sample.link)
    link_design(Gate(Caller(owner)), FileLink(sample.KEY, sample.DESKTOP), task="SHOP-142")
    return password_link(user), create_key(owner, name="Demo key")[1]


def _greeting(url: str, link: str, key: str, figma: FigmaSandbox) -> str:
    body = json.dumps({"link": figma.sample.link(sample.DESKTOP), "image": False})
    headers = f"-H 'Authorization: Bearer {key}' -H 'Content-Type: application/json'"
    return f"""AICoven's demo is serving at {url}
Figma and Zeplin are played by stand-ins, and everything is deleted when you press Ctrl-C.

Choose a password and sign in as "{USERNAME}":
{link}

An API key, for {url}/api/v1 and {url}/mcp:
{key}

Read a frame as an agent would:
curl -s {url}/api/v1/tools/design_read {headers} -d {shlex.quote(body)}

To try connecting another account, sign in with the stand-in or paste this token:
{figma.member.token}"""
