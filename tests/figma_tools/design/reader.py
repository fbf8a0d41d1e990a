"""Reads a description back into layers, by its legend alone. It shares no code with the describer."""

import copy
import json
import re
from dataclasses import dataclass, field

from figma_tools.design.model import Blur, Cell, Color, Font, Layout, Placement, Shadow, Unknown

STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
Q = r"«\d+»"
PLACE = r"(?P<size>auto|[\d.]+x[\d.]+|[wh][\d.]+)?(?:@(?P<x>[-\d.]+),(?P<y>[-\d.]+))?"
LINE = re.compile(
    rf"(?P<indent> *)(?P<lead>within \w+|like &\d+|&\d+|\w+)(?: (?P<name>{Q}))?(?: of (?P<of>{Q}))?"
    rf"(?: #(?P<id>[^ ]*[^ :]))?(?: (?=[\d@awh]){PLACE})?(?: \+(?P<more>\d+))?"
    r"(?: (?P<mark>&\d+))?(?: \[(?P<style>[^\]]*)\])?(?:: (?P<text>.*))?"
)
WORDING = re.compile(rf"{PLACE} ?(?:(?P<label>[^ \[]+)=)?(?P<pieces>.*)")
# Each begins a fact, which runs to the next.
KEYWORDS = set(
    """min-w max-w min-h max-h aspect-ratio absolute align-self constraints position grid-area justify-self columns rows
    wrap gap row-gap column-gap padding justify align align-content first-on-top strokes-take-space fill stroke radius
    corner-smoothing effect opacity blend clip scroll mask font font-face script font-features valign paragraph-gap
    text-indent ellipsis max-lines link colors component rotate flip-x flip-y outline-size shape from to path on
    note status mode unreadable bind optional text-from visible-from component-from
    unseen hidden clipped-away""".split()  # noqa: SIM905
)
CASES = ("uppercase", "lowercase", "capitalize", "small-caps", "all-small-caps")
SIZINGS = {"hug": {"width": "hug", "height": "hug"}} | {
    f"{sizing}-{axes}": {name: sizing for name in ("width", "height") if name[0] in axes}
    for sizing in ("hug", "fill", "fixed")
    for axes in ("w", "h", "wh")
}
WORDS = {
    **SIZINGS,
    "centered": {"justify": "center", "align": "center"},
    **{mode: {"layout": mode} for mode in ("row", "column", "grid")},
    **{case: {"case": case} for case in CASES},
    **{line: {"decoration": line} for line in ("underline", "line-through")},
    **{f"text-{side}": {"text-align": side} for side in ("center", "right", "justify")},
}
EFFECT = re.compile(r"shadow|backdrop|blur\(.*")


@dataclass
class Read:
    kind: str = ""
    name: str = ""
    component: str = ""
    id: str = ""
    size: tuple = (None, None)
    at: tuple | None = None
    more: int = 0
    facts: dict = field(default_factory=dict)
    properties: dict = field(default_factory=dict)
    label: str = ""
    pieces: list = field(default_factory=list)  # of (characters or list marker, facts)
    children: list = field(default_factory=list)
    marks: set = field(default_factory=set)
    is_copy: bool = False
    is_context: bool = False
    export_id: str = ""  # its own id, or that of the layer it copies

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def text(self):
        return "".join(piece for piece, facts in self.pieces if facts is not None)


class Reader:
    def __init__(self, text):
        self.strings = []
        lines = STRING.sub(self._set_aside, text).split("\n")
        lines = lines[next(index for index, line in enumerate(lines) if line.startswith("Key: ")) + 1 :]
        self.shared, self.tokens, self.components, self.marked = {}, {}, {}, {}
        layers, section = [], "layers"
        for line in lines:
            if line.startswith(("Components", "Tokens")):
                section = line[0]
            elif section == "C":
                title, _, rest = line.removeprefix("unnamed ").partition(" ")
                self.components[self.string(title)] = self._properties(rest)
            elif section == "T":
                if match := re.fullmatch(rf"([A-Z]+) ({Q}): (?:(fill|font) )?(.*)", line):
                    self.tokens[match[1]] = (match[3] or "effect", f"{match[4]} style {match[2]}")
            elif match := re.fullmatch("([A-Z]+)=(.*)", line):
                self.shared[match[1]] = match[2]
            else:
                layers.append(line)
        self.root = self._tree(layers)
        self._hug(self.root)
        self._fill(self.root)

    def _set_aside(self, match):
        self.strings.append(json.loads(match[0]))
        return f"«{len(self.strings) - 1}»"

    def string(self, text):
        return self.strings[int(text[1:-1])] if text.startswith("«") else text

    def _tree(self, lines):
        top, above = Read(), None
        stack = [top]
        for line in lines:
            parts = LINE.fullmatch(line)
            assert parts, line
            del stack[len(parts["indent"]) + 1 :]
            lead = parts["lead"]
            if lead.startswith("&"):
                (layer,) = self._find(stack[-1], lead)
            else:
                if lead == "same" or lead.startswith("like"):
                    layer = self._copy(above if lead == "same" else self.marked[lead.split()[1]])
                    layer.is_copy = lead != "same"
                else:
                    layer = Read(kind=lead.split()[-1], is_context=lead.startswith("within"))
                stack[-1].children.append(layer)
            self._apply(parts, layer)
            stack.append(above := layer)
        (root,) = top.children
        return root

    def _copy(self, original):
        layer = copy.deepcopy(original)
        for part in layer.walk():
            part.id, part.more = "", 0
        layer.at, layer.marks = None, set()
        return layer

    def _find(self, scope, mark):
        for child in scope.children:
            if mark in child.marks:
                yield child
            elif not child.is_copy:
                yield from self._find(child, mark)

    def _apply(self, parts, layer):
        if parts["name"] or parts["of"]:
            layer.name, layer.component = self.string(parts["name"] or ""), self.string(parts["of"] or "")
        if parts["id"]:
            layer.id = layer.export_id = parts["id"]
        _place(parts, layer)
        if parts["mark"]:
            layer.marks.add(parts["mark"])
            self.marked[parts["mark"]] = layer
        if parts["style"]:
            facts, properties = self._facts(parts["style"])
            layer.facts, layer.properties = with_changes(layer.facts, facts), layer.properties | properties
        if parts["text"]:
            wordings = re.split(r", (?![^\[]*\])", parts["text"])
            is_list = parts["lead"].startswith("like") and not layer.pieces
            texts = [part for part in layer.walk() if part.pieces] if is_list else [layer]
            for text, wording in zip(texts, wordings, strict=True):
                self._word(text, WORDING.fullmatch(wording))
        layer.more = int(parts["more"] or 0)

    def _word(self, layer, parts):
        _place(parts, layer)
        layer.label = self.string(parts["label"] or "") or layer.label
        found = re.findall(rf"({Q}|[A-Z]+)(?:\[([^\]]*)\])?|(<[^>]*>)", parts["pieces"])
        layer.pieces = [
            (marker, None) if marker else (self.string(self.shared.get(words, words)), self._facts(style)[0])
            for words, style, marker in found
        ]

    def _facts(self, style):
        """None is a fact taken away."""
        facts, properties = {}, {}
        for group in style.split("; "):
            name, before = None, ""
            for word in re.findall(r"(?:\([^()]*(?:\([^()]*\)[^()]*)*\)|[^ ])+", group):
                goes_on = name and (before.endswith(",") or before in ("progressive", "backdrop", "blend", "mode"))
                if before == "no":
                    facts[word.replace("interaction", "on")], name = None, None
                elif word == "no":
                    pass
                elif not goes_on and re.match(r"[^(]+=", word):
                    properties |= self._properties(word)
                elif not goes_on and word in WORDS:
                    facts, name = facts | WORDS[word], None
                elif not goes_on and word in KEYWORDS:
                    facts[name := word] = ""
                elif not goes_on and EFFECT.fullmatch(word):
                    facts[name := "effect"] = word
                elif name:
                    letters = word.rstrip(",")
                    value = word.replace(letters, self.tokens[letters][1]) if letters in self.tokens else word
                    facts[name] = f"{facts[name]} {value}".lstrip()
                elif word in self.tokens:
                    facts.update([self.tokens[word]])
                else:
                    more_facts, more_properties = self._facts(self.shared[word])
                    facts, properties = facts | more_facts, properties | more_properties
                before = word
        return facts, properties

    def _hug(self, layer):
        for child in layer.children:
            self._hug(child)
        for axis, name in enumerate(AXES):
            if layer.size[axis] is not None or layer.facts.get(name) != "hug":
                continue
            if layer.pieces:
                _sized(layer, axis, self.font(layer.facts).line_height if axis else None)
                continue
            is_main, gap, padding = self._along(layer, axis)
            lengths = [child.size[axis] for child in _in_flow(layer) if child.facts.get(name) != "fill"]
            _sized(layer, axis, padding + (sum(lengths) + gap * (len(lengths) - 1) if is_main else max(lengths)))

    def _fill(self, layer):
        flow = _in_flow(layer)
        for axis, name in enumerate(AXES):
            sharing = [child for child in flow if child.facts.get(name) == "fill"]
            for child in layer.children:
                if child.size[axis] is not None or layer.size[axis] is None:
                    continue
                room = layer.size[axis]
                if child.facts.get(name) == "fill":
                    is_main, gap, padding = self._along(layer, axis)
                    room -= padding
                    if is_main:
                        taken = sum(other.size[axis] for other in flow if other.facts.get(name) != "fill")
                        room = (room - taken - gap * (len(flow) - 1)) / len(sharing)
                _sized(child, axis, room)
        for child in layer.children:
            self._fill(child)

    def _along(self, layer, axis):
        layout = self.layout(layer.facts)
        return layout.mode == ("row", "column")[axis], layout.gap, sum(layout.padding[1 - axis :: 2])

    def _properties(self, text):
        pairs = re.findall(r"(\S+)=(\S+)", text)
        return {self.string(name): [self.string(value) for value in values.split("|")] for name, values in pairs}

    def properties_of(self, layer):
        listed = self.components.get(layer.component or layer.name, {}) if layer.kind in INSTANCES else {}
        values = {name: values[0] for name, values in (listed | layer.properties).items()}
        return values | dict(_labelled(layer))

    def styled(self, value):
        """A value without its variables, and the name of its style."""
        value, _, name = re.sub(rf" \$({Q})?", "", value).partition(" style ")
        return value, self.string(name)

    def font(self, facts):
        value, style = self.styled(facts["font"])
        pattern = rf"(italic )?(?:([\d.]+) )?([\d.]+)(?:px)?(?:/([\d.]+)(?:px)?)? ({Q})(?: letter-spacing (.*)px)?"
        italic, weight, size, height, family, spacing = re.fullmatch(pattern, value).groups()
        features = re.findall(rf"({Q}) (\d+)", facts.get("font-features", ""))
        return Font(
            self.string(family),
            float(size),
            float(weight or 400),
            bool(italic),
            height and float(height),
            float(spacing or 0),
            *(facts.get(name, "") for name in ("case", "decoration", "script")),
            features=tuple((self.string(tag), int(on)) for tag, on in features),
            style=style,
            face=self.string(facts.get("font-face", "")),
        )

    def effects(self, facts):
        value, style = self.styled(facts.get("effect", ""))
        return [self._effect(each) for each in reversed(value.split(", ")) if each], style

    def _effect(self, text):
        if match := re.fullmatch(r"shadow (inset )?(.*) (#\w+) ?(.*)", text):
            x, y, blur, spread = (*numbers(match[2]), 0)[:4]
            return Shadow(color(match[3]), x, y, blur, spread, bool(match[1]), match[4])
        if match := re.fullmatch(r"(backdrop )?blur\((.*)\)(?: progressive from (.*))?", text):
            return Blur(numbers(match[2])[0], bool(match[1]), match[3] and numbers(match[3])[0])
        return Unknown(self.string(text.removeprefix("undescribed ")))

    def layout(self, facts):
        if not (mode := facts.get("layout")):
            return None
        gaps = {"row": ("gap", "row-gap"), "column": ("gap", "column-gap"), "grid": ("column-gap", "row-gap")}[mode]
        return Layout(
            mode,
            *(float(self.styled(facts.get(name, "0"))[0]) for name in gaps),
            padding=sides(self.styled(facts.get("padding", "0"))[0]),
            justify=facts.get("justify", "start"),
            align=facts.get("align", "start"),
            wraps="wrap" in facts,
            spreads_lines="align-content" in facts,
            first_on_top="first-on-top" in facts,
            counts_strokes="strokes-take-space" in facts,
            columns=facts.get("columns", ""),
            rows=facts.get("rows", ""),
        )


def _place(parts, layer):
    if size := parts["size"]:
        figures = [*numbers(size), None, None]
        layer.size = (None, figures[0]) if size[0] == "h" else tuple(figures[:2])
    if parts["x"]:
        layer.at = (float(parts["x"]), float(parts["y"]))


def _labelled(layer):
    for child in layer.children:
        if child.label:
            yield child.label, child.text
        if child.kind != "instance":
            yield from _labelled(child)


def with_changes(facts, changes):
    return {name: value for name, value in (facts | changes).items() if value is not None}


def _in_flow(layer):
    return [child for child in layer.children if "absolute" not in child.facts]


def _sized(layer, axis, length):
    layer.size = (layer.size[0], length) if axis else (length, layer.size[1])


AXES = ("width", "height")
INSTANCES = ("instance", "icon", "drawing")


def placement(facts):
    pins, cell = facts.get("constraints", "left top").split(), None
    if area := [int(line) for line in facts.get("grid-area", "").split("/") if line]:
        row, column, last_row, last_column = area if len(area) == 4 else (*area, area[0] + 1, area[1] + 1)
        aligns = facts.get("justify-self", ""), facts.get("align-self", "")
        cell = Cell(row - 1, column - 1, last_row - row, last_column - column, *aligns)
    limits = (facts.get(name) for name in ("min-w", "max-w", "min-h", "max-h", "aspect-ratio"))
    return Placement(
        facts.get("width", "fixed"),
        facts.get("height", "fixed"),
        *(limit and float(limit) for limit in limits),
        absolute="absolute" in facts,
        align_self="" if cell else facts.get("align-self", ""),
        pin_x=pins[0],
        pin_y=pins[-1],
        on_scroll=facts.get("position", ""),
        cell=cell,
    )


def numbers(text):
    return [float(each) for each in re.findall(r"-?[\d.]+", text)]


def sides(text):
    values = numbers(text)
    return tuple(values[index] for index in ((0, 0, 0, 0), (0, 1, 0, 1), (0, 1, 2, 1), (0, 1, 2, 3))[len(values) - 1])


def color(text):
    rgb, alpha, percent = re.match(r"(#\w{6})(\w\w)?(?: ([\d.]+)%)?", text).groups()
    return Color(rgb, int(alpha, 16) / 255 if alpha else float(percent or 100) / 100)
