"""The sample project: two screens of a ferry app, whose design system lives in a linked styleguide."""

from connections.sandbox.messages import Json
from connections.sandbox.zeplin.layers import FONT_FAMILY, color, fill, group, object_id, shape, text
from connections.sandbox.zeplin.projects import Library, Project, User

ID = object_id("Skerry Ferries")
NAME = "Skerry Ferries"
SHORT_CODE = "sKerry1"  # leads to the first screen

INK, MUTED, SEA, FOAM, LINE, WHITE, BUOY = "10222E", "5B6F7C", "0B5C8A", "F2F7FA", "D8E3EA", "FFFFFF", "E8632B"
SAILINGS = (
    ("07:40", "Harbour to North Isle", "$12"),
    ("10:15", "Harbour to Seal Rock", "$9"),
    ("13:30", "Harbour to Far Light", "$18"),
)


def new_project(users: set[User]) -> Project:
    project = Project(ID, NAME, colors={"Buoy": _css(BUOY)}, users=users, styleguide=_styleguide())
    project.add_component("Sailing", "One crossing, with its time and fare.")
    cards = [_sailing(160 + 104 * index, *sailing) for index, sailing in enumerate(SAILINGS)]
    sailings = project.add_screen(
        "Sailings", [_header("Today's sailings"), *cards, _button("Book a crossing")], background=FOAM
    )
    sailings.description = "Sold-out crossings are left off the list."
    project.add_screen(
        "Ticket", [_header("Your ticket"), _sailing(160, *SAILINGS[0]), _button("Add to wallet")], background=FOAM
    )
    return project


def _styleguide() -> Library:
    guide = Library(object_id("Skerry styleguide"), "Skerry styleguide", spacing={"Gap": 16, "Page margin": 24})
    named = {"Ink": INK, "Muted Ink": MUTED, "Sea": SEA, "Foam": FOAM, "Line": LINE, "White": WHITE}
    guide.colors = {name: _css(digits) for name, digits in named.items()}
    for name, size, weight, ink in (
        ("Title", 28, 700, "White"),
        ("Strong", 18, 600, "Ink"),
        ("Detail", 14, 400, "Muted Ink"),
    ):
        font = {"family": FONT_FAMILY, "size": size, "weight": weight, "stretch": 1}
        guide.text_styles[name] = {"font": font, "line_height": size + 8, "color": f"{{$colors.{ink}.value}}"}
    guide.add_component("Button", "One to a screen.", Kind="Primary")
    guide.add_component("Tag", "A short status.")
    return guide


def _css(digits: str) -> str:
    return "rgb({r}, {g}, {b})".format(**color(digits))


def _header(title: str) -> Json:
    return group(
        "Header",
        (0, 0, 390, 136),
        [shape("Sea", (0, 0, 390, 136), SEA), text(title, (24, 76, 342, 36), 28, 700, WHITE)],
    )


def _sailing(y: int, time: str, route: str, fare: str) -> Json:
    border = {"position": "inside", "thickness": 1, "fill": fill(LINE)}
    shadow = {"type": "outer", "offset_x": 0, "offset_y": 2, "blur_radius": 8, "spread": 0, "color": color(INK, 0.08)}
    parts = [
        shape("Card", (0, 0, 342, 88), WHITE, border_radius=12, borders=[border], shadows=[shadow]),
        text(time, (16, 18, 200, 26), 18, 600, INK),
        text(route, (16, 48, 220, 22), 14, 400, MUTED),
        text(fare, (246, 31, 80, 26), 18, 600, BUOY, "right"),
    ]
    return group(f"Sailing {time}", (24, y, 342, 88), parts, component_name="Sailing")


def _button(label: str) -> Json:
    parts = [
        shape("Face", (0, 0, 342, 52), SEA, border_radius=26),
        text(label, (0, 13, 342, 26), 18, 600, WHITE, "center"),
    ]
    return group("Button", (24, 636, 342, 52), parts, component_name="Button")
