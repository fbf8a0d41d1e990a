"""What the stand-in Zeplin holds, and the replies that describe it."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from dataclasses import dataclass, field

from connections.sandbox.messages import Json
from connections.sandbox.zeplin.layers import color, object_id, placed

CREATED = 1_790_000_000
WEB = "https://app.zeplin.io"


@dataclass(frozen=True)
class User:
    id: str
    username: str
    email: str
    token: str = field(repr=False)


@dataclass
class Library:
    """A project's own components and tokens, or a styleguide's. Each is kept by name."""

    id: str
    name: str
    colors: dict[str, str] = field(default_factory=dict)
    spacing: dict[str, float] = field(default_factory=dict)
    text_styles: dict[str, Json] = field(default_factory=dict)
    components: list[Json] = field(default_factory=list)

    def add_component(self, name: str, description: str = "", **variant: str) -> None:
        properties = [{"id": object_id(axis), "name": axis, "value": value} for axis, value in variant.items()]
        identity = {"id": object_id(self.id, len(self.components)), "name": name, "created": CREATED}
        self.components.append(identity | {"description": description, "variant_properties": properties})


@dataclass
class Screen:
    id: str
    project_id: str
    name: str
    description: str = ""
    versions: list[Json] = field(default_factory=list)  # oldest first
    annotations: list[Json] = field(default_factory=list)

    @property
    def link(self) -> str:
        return f"{WEB}/project/{self.project_id}/screen/{self.id}"

    @property
    def version(self) -> str:
        return str(self.versions[-1]["id"])

    def publish(self, layers: Sequence[Json], *, size: tuple[int, int], background: str) -> None:
        self._add(
            {
                "source": "figma",
                "width": size[0],
                "height": size[1],
                "density_scale": 1,
                "background_color": color(background),
                "layers": placed(layers, self.id),
                "links": [],
                "assets": [],
            }
        )

    def edit(self, change: Callable[[Json], object]) -> str:
        """Publish a copy of the latest version that `change` has altered. The project's `updated` stays as it is."""
        change(version := deepcopy(self.versions[-1]))
        self._add(version)
        return self.version

    def annotate(self, content: str, *, kind: str, at: tuple[float, float]) -> None:
        """`at` is in fractions of the screen. No version is made, and the screen's `updated` stays as it is."""
        self.annotations.append(
            {
                "id": object_id(self.id, "annotation", len(self.annotations)),
                "content": content,
                "type": {"id": object_id(kind), "name": kind, "color": color("FECF33")},
                "position": {"x": at[0], "y": at[1]},
                "creator": {"id": object_id("designer"), "username": "designer", "email": "designer@example.com"},
                "created": CREATED,
                "updated": CREATED,
            }
        )

    def component_names(self) -> set[str]:
        names, waiting = set(), list(self.versions[-1]["layers"])
        while waiting:
            layer = waiting.pop()
            names.add(layer.get("component_name", ""))
            waiting += layer.get("layers", [])
        return names

    def reply(self, image: Json) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "description": self.description,
            "tags": [],
            "image": image,
            "created": self.versions[0]["created"],
            "updated": self.versions[-1]["created"],
            "number_of_versions": len(self.versions),
            "number_of_notes": 0,
            "number_of_annotations": len(self.annotations),
        }

    def _add(self, version: Json) -> None:
        number = len(self.versions)
        self.versions.append(version | {"id": object_id(self.id, number), "created": CREATED + 60 * number})


@dataclass
class Project(Library):
    users: set[User] = field(default_factory=set)
    screens: list[Screen] = field(default_factory=list)
    styleguide: Library | None = None
    archived: bool = False
    versions_closed_to: set[User] = field(default_factory=set)  # by their role

    @property
    def link(self) -> str:
        return f"{WEB}/project/{self.id}"

    def add_screen(
        self, name: str, layers: Sequence[Json] = (), *, size: tuple[int, int] = (390, 720), background: str = "FFFFFF"
    ) -> Screen:
        screen = Screen(object_id(self.id, "screen", len(self.screens)), self.id, name)
        screen.publish(layers, size=size, background=background)
        self.screens.append(screen)
        return screen

    def reply(self) -> Json:
        return {
            "id": self.id,
            "name": self.name,
            "platform": "web",
            "status": "archived" if self.archived else "active",
            "created": CREATED,
            "updated": CREATED,
            "number_of_members": len(self.users),
            "number_of_screens": len(self.screens),
            "number_of_components": len(self.components),
            "number_of_connected_components": 0,
            "number_of_text_styles": len(self.text_styles),
            "number_of_colors": len(self.colors),
            "number_of_spacing_tokens": len(self.spacing),
        } | ({"linked_styleguide": {"id": self.styleguide.id}} if self.styleguide else {})
