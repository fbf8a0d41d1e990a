"""The sample design."""

from connections.sandbox.figma import recordings
from connections.sandbox.figma.files import File, Folder
from connections.sandbox.figma.people import MEMBER, User

KEY, NAME = "FernwaySampleDesign001", "Fernway"
FOLDER_ID, FOLDER_NAME = "555", "Fernway app"
SCREENS_PAGE, COMPONENTS_PAGE = "0:1", "0:2"
SECTION, DESKTOP, MOBILE, TITLE, BUTTON, HERO = "1:1", "1:2", "1:3", "1:4", "1:5", "1:6"
BUTTON_SET, ICON = "2:1", "2:2"
TITLE_TEXT = "Where to next?"
HERO_IMAGE = "5a3f1c9e7b2d4086a1c3e5f7092b4d6f8a0c2e41"


def new_file(users: set[User], folder: Folder) -> File:
    def node(node_id: str, name: str, kind: str, w: int, h: int, **more: object) -> dict[str, object]:
        box = {"x": 0, "y": 0, "width": w, "height": h}
        return {"id": node_id, "name": name, "type": kind, "absoluteBoundingBox": box, **more}

    inside = [
        node(TITLE, "Title", "TEXT", 300, 40, characters=TITLE_TEXT, style={"fontFamily": "Inter", "fontSize": 32}),
        node(BUTTON, "Button", "INSTANCE", 120, 40, children=[]),
        node(HERO, "Hero", "FRAME", 800, 300, fills=[{"type": "IMAGE", "scaleMode": "FILL", "imageRef": HERO_IMAGE}]),
    ]
    screens = [
        node(DESKTOP, "Trips / Desktop", "FRAME", 1280, 832, children=inside),
        node(MOBILE, "Trip / Mobile", "FRAME", 390, 832, children=[]),
    ]
    parts = [node(BUTTON_SET, "Button", "COMPONENT_SET", 300, 80), node(ICON, "Icon / Compass", "COMPONENT", 20, 20)]
    pages = [
        recordings.page_node(
            SCREENS_PAGE, "Screens", [node(SECTION, "Booking", "SECTION", 1900, 990, children=screens)]
        ),
        recordings.page_node(COMPONENTS_PAGE, "Components", list(parts)),
    ]
    file = File(KEY, recordings.from_dict({"name": NAME, "document": recordings.document_node(pages)}), users, folder)
    root = file.add_comment("Can the headline be warmer?", user=MEMBER, node_id=DESKTOP)
    file.add_comment("@Milo Member Yes, I'll try two options today.", reply_to=root["id"])
    file.add_comment("Is the price per person?", user=MEMBER, node_id=MOBILE)
    file.add_comment("The button needs more contrast.", node_id=DESKTOP, resolved=True)
    return file
