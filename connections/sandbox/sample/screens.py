"""Fernway, an imagined app for booking walking trips: a desktop screen in light mode and a mobile one in dark."""

from connections.sandbox.messages import Json
from connections.sandbox.sample import names, theme
from connections.sandbox.sample.components import Library
from connections.sandbox.sample.layout import lay_out
from connections.sandbox.sample.nodes import column, frame, node, row, text

WHITE = "#FFFFFF"
TRIPS = [
    ("Violet Ridge", "3 days, 41 km", "$420", "Easy", "b81d0c57e9a34f26d7c0518e3a9f64b2c7d0e5a1"),
    ("Glacier Lakes", "6 days, 88 km", "$960", "Demanding", "c4e7a2190b6d83f5a1e94c7d20b58f36a9d1c4e2"),
    ("Ember Canyon", "2 days, 27 km", "$280", "Easy", "d92b6f03a7c1e58d4b0f97a3c6e21d85b4f07a33"),
]
ABOUT = "Five days from hut to hut through old forest and high passes, with a guide and every meal included."


def section(library: Library) -> Json:
    screens = [_desktop(library), _mobile(library)]
    made = node("SECTION", "Booking", id=names.SECTION, w=1910, h=992, at=(-80, -80), fill="#E4E9E3", children=screens)
    return lay_out(made | {"sectionContentsHidden": False})


def _desktop(library: Library) -> Json:
    heading = [text(names.TITLE_TEXT, "Display", name="Title", id=names.TITLE)]
    heading.append(text("Guided walks, in groups of eight or fewer.", fill="muted", name="Subtitle"))
    prompt = [library.icon("Search"), text("Search trips", fill="muted", name="Placeholder")]
    search = row("Search", *prompt, w=260, h=44, gap=8, pad=(0, 14), radius=10, fill="surface", stroke="border")
    actions = row("Actions", search, library.button("Plan a trip", id=names.BUTTON), gap=12)
    header = row("Header", column("Heading", *heading, gap=4), actions, w="FILL", justify="SPACE_BETWEEN")
    caption = [text("Popular this season", "Heading"), text("See all 24", "Label", "brand")]
    cards = row("Trips", *(_card(library, *trip) for trip in TRIPS), w="FILL", gap=24)
    popular = column("Popular", row("Caption", *caption, w="FILL", justify="SPACE_BETWEEN"), cards, w="FILL", gap=16)
    main = column("Main", header, _hero(library), popular, w="FILL", h="FILL", gap=28, pad=40)
    parts = [_sidebar(library), main]
    return row("Trips / Desktop", *parts, id=names.DESKTOP, at=(80, 80), w=1280, h=832, fill="page", clip=True)


def _sidebar(library: Library) -> Json:
    mark = row("Mark", library.icon("Peak", "on-brand"), pad=7, radius=10, fill="brand")
    logo = row("Logo", mark, text(names.NAME, "Heading"), gap=12, pad=(8, 4))
    places = {"Explore": "Compass", "Routes": "Map", "Bookings": "Calendar", "Saved": "Heart"}
    links = [_link(library, label, icon, current=label == "Explore") for label, icon in places.items()]
    top = column("Top", logo, column("Navigation", *links, w="FILL", gap=4), w="FILL", gap=24)
    paint = [theme.gradient(theme.color("#0F6B54"), theme.color("#5FD4A8"))]
    done = node("RECTANGLE", "Done", w=112, h=8, radius=4, fill=paint, styles={"fill": theme.STYLE_IDS["Progress"]})
    bar = frame("Progress", done, w="FILL", h=8, radius=4, fill="border")
    lines = [text("Your year on foot", "Label"), bar, text("340 of 500 km", "Caption", "muted")]
    goal = column("Goal", *lines, w="FILL", gap=8, pad=16, radius=16, fill="page")
    sides = {"top": 0, "right": 1, "bottom": 0, "left": 0}
    look: Json = {"fill": "surface", "stroke": "border", "individualStrokeWeights": sides}
    return column("Sidebar", top, goal, w=240, h="FILL", pad=(32, 20), justify="SPACE_BETWEEN", **look)


def _link(library: Library, label: str, icon: str, *, current: bool) -> Json:
    ink = "brand" if current else "muted"
    parts = [library.icon(icon, ink), text(label, "Label", ink, name="Label")]
    return row(label, *parts, w="FILL", gap=12, pad=(10, 12), radius=10, fill="brand-soft" if current else None)


def _hero(library: Library) -> Json:
    scrim = theme.gradient(theme.color("#08241B", 0), theme.color("#08241B", 0.7), down=True)
    words = [text("Silver Fern Traverse", "Display", WHITE), text(ABOUT, fill=WHITE, name="Summary", w=400)]
    parts = [column("Words", *words, gap=8), library.button("View the route", "Secondary")]
    look: Json = {"fill": [theme.photo(names.HERO_IMAGE), scrim], "radius": 16, "clip": True}
    return column("Hero", *parts, id=names.HERO, w="FILL", h="FILL", gap=20, pad=32, justify="MAX", **look)


def _card(library: Library, name: str, length: str, price: str, level: str, picture: str) -> Json:
    image = node("RECTANGLE", "Photo", w="FILL", h=156, fill=[theme.photo(picture)])
    spread: Json = {"w": "FILL", "justify": "SPACE_BETWEEN"}
    title = row("Title", text(name, "Subheading", name="Name"), library.tag(level), **spread)
    duration = row("Length", library.icon("Clock"), text(length, "Caption", "muted", name="Value"), gap=8)
    facts = row("Facts", duration, text(price, "Subheading", name="Price"), **spread)
    details = column("Details", title, facts, w="FILL", gap=12, pad=16)
    return column("Trip card", image, details, w="FILL", radius=16, fill="surface", clip=True, **theme.card_shadow())


def _mobile(library: Library) -> Json:
    spread: Json = {"w": "FILL", "justify": "SPACE_BETWEEN"}
    controls = [row(name, library.icon(name, "text"), pad=10, radius=20, fill="surface") for name in ("Back", "Heart")]
    cover = row("Cover", *controls, h=376, pad=(28, 20), align="MIN", fill=[theme.photo(names.HERO_IMAGE)], **spread)
    facts = [("Clock", "5 days", "Duration"), ("Map", "72 km", "Distance"), ("Peak", "3,150 m", "Ascent")]
    details = column(
        "Details",
        library.tag("Demanding"),
        text("Silver Fern Traverse", "Display", name="Name"),
        text(ABOUT, fill="muted", name="Summary", w="FILL"),
        row("Facts", *(_fact(library, *fact) for fact in facts), w="FILL", gap=12),
        row("Departure", library.icon("Calendar"), text("Next departure on 14 March", fill="muted"), gap=8),
        w="FILL",
        h="FILL",
        gap=16,
        pad=(24, 20),
    )
    price = column("Price", text("$840", "Heading"), text("All meals included", "Caption", "muted"))
    footer = row("Footer", price, library.button("Book now"), pad=(24, 20), fill="surface", **spread)
    look: Json = {"fill": "page", "clip": True, "explicitVariableModes": {theme.THEME: theme.DARK}}
    screen = column("Trip / Mobile", cover, details, footer, id=names.MOBILE, at=(1440, 80), w=390, h=832, **look)
    theme.darken(screen)
    return screen


def _fact(library: Library, icon: str, value: str, label: str) -> Json:
    lines = column("Words", text(value, "Subheading", name="Value"), text(label, "Caption", "muted", name="Label"))
    return column(label, library.icon(icon, "brand"), lines, w="FILL", gap=8, pad=14, radius=16, fill="surface")
