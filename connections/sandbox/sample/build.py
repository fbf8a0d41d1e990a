"""The sample as a file in the stand-in."""

from functools import cache

from connections.sandbox.figma import recordings
from connections.sandbox.figma.files import File, Folder
from connections.sandbox.figma.people import MEMBER, User
from connections.sandbox.sample import components, names, screens, theme


@cache
def _design() -> tuple[recordings.Recording, dict[str, str]]:
    library = components.Library()
    section, sheet = screens.section(library), library.sheet()
    pages = [
        recordings.page_node(names.SCREENS_PAGE, "Screens", [section]),
        recordings.page_node(names.COMPONENTS_PAGE, "Components", [sheet]),
    ]
    reply = {"name": names.NAME, "document": recordings.document_node(pages), "styles": theme.styles()}
    return recordings.from_dict(reply | components.catalog(sheet)), library.paths


def new_file(users: set[User], folder: Folder) -> File:
    recording, paths = _design()
    file = File(names.KEY, recording, users, folder, variables=theme.variables(), paths=dict(paths))
    root = file.add_comment("Can the headline be warmer?", user=MEMBER, node_id=names.DESKTOP)
    file.add_comment("@Milo Member Yes, I'll try two options today.", reply_to=root["id"])
    pin = {"node_id": names.MOBILE, "node_offset": {"x": 24, "y": 96}}
    file.add_comment("Is the price per person?", user=MEMBER, client_meta=pin)
    file.add_comment("The button needs more contrast.", node_id=names.DESKTOP, resolved=True)
    return file
