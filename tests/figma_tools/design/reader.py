"""Reads a description back into layers, by its legend alone. It shares no code with the describer."""

import copy
import json
import re
from dataclasses import dataclass, field

from figma_tools.design.model import Blur, Cell, Color, Font, Layout, Placement, Shadow, Unknown

STRING = re.compile(r'"(?:[^"\\]|\\.)*"')
Q = r"«\d+»"
LINE = re.compile(
    rf"(?P<indent> *)(?P<lead>within \w+|like &\d+|&\d+|\w+)(?: (?P<name>{Q}))?(?: of (?P<of>{Q}))?"
    r"(?: #(?P<id>[^ ]*[^ :]))?"
    r"(?: (?=[\d@])(?:(?P<w>[\d.]+)x(?P<h>[\d.]+))?(?:@(?P<x>[-\d.]+),(?P<y>[-\d.]+))?)?(?: \+(?P<more>\d+))?"
    r"(?: (?P<mark>&\d+))?(?: \[(?P<style>[^\]]*)\])?(?:: (?P<text>.*))?"
)
FLAGS = ("first on top", "strokes take space", "outline size", "clipped away")


@dataclass
class Read:
    kind: str = ""
    name: str = ""
    component: str = ""
    id: str = ""
    size: tuple | None = None
    at: tuple | None = None
    more: int = 0
    facts: dict = field(default_factory=dict)
    properties: dict = field(default_factory=dict)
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
                title, _, rest = line.removeprefix("layer ").partition(" ")
                self.components[self.string(title)] = self._properties(rest)
            elif section == "T":
                if match := re.fullmatch(rf"([A-Z]+) ({Q}): (\w+) (.*)", line):
                    self.tokens[match[1]] = (match[3], f"{match[4]} style {match[2]}")
            elif match := re.fullmatch("([A-Z]+)=(.*)", line):
                self.shared[match[1]] = match[2]
            else:
                layers.append(line)
        self.root = self._tree(layers)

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
        if parts["w"]:
            layer.size = (float(parts["w"]), float(parts["h"]))
        if parts["x"]:
            layer.at = (float(parts["x"]), float(parts["y"]))
        if parts["mark"]:
            layer.marks.add(parts["mark"])
            self.marked[parts["mark"]] = layer
        if parts["style"] is not None:
            layer.facts, layer.properties = self._facts(parts["style"])
        if parts["text"]:
            found = re.findall(rf"({Q})(?:\[([^\]]*)\])?|(<[^>]*>)", parts["text"])
            layer.pieces = [
                (marker, None) if marker else (self.string(words), self._facts(style)[0])
                for words, style, marker in found
            ]
        layer.more = int(parts["more"] or 0)

    def _facts(self, style):
        facts, properties = {}, {}
        for fact in filter(None, style.split("; ")):
            if re.fullmatch("[A-Z]+( [A-Z]+)*", fact):
                for letters in fact.split():
                    if letters in self.tokens:
                        facts.update([self.tokens[letters]])
                    else:
                        more_facts, more_properties = self._facts(self.shared[letters])
                        facts, properties = facts | more_facts, properties | more_properties
            elif re.match(r"\S+=", fact):
                properties |= self._properties(fact)
            else:
                name, _, value = (fact, "", "") if fact in FLAGS else fact.partition(" ")
                if name in ("stroke", "colors"):
                    value = re.sub(r"(?<![#\w])[A-Z]+\b", lambda match: self.tokens[match[0]][1], value)
                facts[name] = f"{facts[name]}; {value}" if name in facts else value
        return facts, properties

    def _properties(self, text):
        pairs = re.findall(r"(\S+)=(\S+)", text)
        return {self.string(name): [self.string(value) for value in values.split("|")] for name, values in pairs}

    def properties_of(self, layer):
        listed = self.components.get(layer.component or layer.name, {}) if layer.kind in INSTANCES else {}
        return {name: values[0] for name, values in (listed | layer.properties).items()}

    def styled(self, value):
        """A value without its variables, and the name of its style."""
        value, _, name = re.sub(rf" \$(\?|{Q})", "", value).partition(" style ")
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
            *(facts.get(name, "").replace("none", "") for name in ("case", "decoration", "script")),
            features=tuple((self.string(tag), int(on)) for tag, on in features),
            style=style,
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
        if not (mode := next((mode for mode in ("row", "column", "grid") if mode in facts), None)):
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
            first_on_top="first on top" in facts,
            counts_strokes="strokes take space" in facts,
            columns=facts.get("columns", ""),
            rows=facts.get("rows", ""),
        )


INSTANCES = ("instance", "icon", "drawing")


def placement(facts):
    def sizing(axis):
        if "hug" in facts or f"{axis}-hug" in facts:
            return "hug"
        return "fill" if "wh-fill" in facts or f"{axis}-fill" in facts else "fixed"

    pins, cell = facts.get("pin", "left top").split(), None
    if area := [int(line) for line in facts.get("grid-area", "").split("/") if line]:
        row, column, last_row, last_column = area if len(area) == 4 else (*area, area[0] + 1, area[1] + 1)
        aligns = facts.get("justify-self", ""), facts.get("align-self", "")
        cell = Cell(row - 1, column - 1, last_row - row, last_column - column, *aligns)
    limits = (facts.get(name) for name in ("min-w", "max-w", "min-h", "max-h", "aspect-ratio"))
    return Placement(
        sizing("w"),
        sizing("h"),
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
