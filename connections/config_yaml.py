"""YAML that remembers where each value was written, so that every fault can name its place."""

import re
from collections.abc import Collection
from dataclasses import dataclass, field, replace
from difflib import get_close_matches

import yaml
from yaml.reader import Reader

from aicoven.logs import TOKEN_SHAPE

MAX_TEXT_CHARS = 8192

_NULL, _MERGE = "tag:yaml.org,2002:null", "tag:yaml.org,2002:merge"
_UNSTORABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ud800-\udfff]")  # which YAML's escapes can spell


@dataclass(frozen=True, order=True)
class Fault:
    line: int
    path: str
    message: str

    def __str__(self) -> str:
        # Names are quoted to help, and a token may have been pasted in place of any of them.
        text = f"line {self.line}: " + (f"{self.path}: " if self.path else "") + self.message
        return TOKEN_SHAPE.sub("[token hidden]", text)


@dataclass(frozen=True)
class Entry:
    """A value and its place. Reading one of the wrong shape notes a fault and gives an empty value."""

    node: yaml.Node | None = field(repr=False)
    path: str
    line: int
    faults: set[Fault] = field(repr=False)

    @property
    def is_empty(self) -> bool:
        return self.node is None or self.node.tag == _NULL

    def fault(self, message: str) -> None:
        self.faults.add(Fault(self.line, self.path, message))

    def text(self, *, required: bool = False, max_chars: int = MAX_TEXT_CHARS) -> str:
        """As it was written: a coven named 007, 1.10 or no is not a number or a truth value."""
        if not self.is_empty and not isinstance(self.node, yaml.ScalarNode):
            self.fault("must be a single value, not a list or a mapping.")
            return ""
        text = "" if self.node is None or self.is_empty else str(self.node.value).strip()
        if len(text) > max_chars or _UNSTORABLE.search(text):
            self.fault(f"must be plain text of at most {max_chars:,} characters.")
            return ""
        if required and not text:
            self.fault("is required.")
        return text

    def one_of(self, words: Collection[str], *, default: str = "") -> str:
        word = self.text(required=not default).lower() or default
        if word and word not in words:
            self.fault(f"'{word[:40]}' is unknown. Use {' or '.join(words)}.")
            return default
        return word

    def items(self) -> list["Entry"]:
        """A lone value counts as a list of one."""
        if not isinstance(self.node, yaml.SequenceNode):
            return [] if self.is_empty else [self]
        return [
            replace(self, node=node, path=f"{self.path}[{index}]", line=node.start_mark.line + 1)
            for index, node in enumerate(self.node.value)
        ]

    def mapping(self) -> dict[str, "Entry"]:
        if not isinstance(self.node, yaml.MappingNode):
            if not self.is_empty:
                self.fault("must be a mapping, with one 'name: value' on each line.")
            return {}
        merged: dict[str, Entry] = {}
        own: dict[str, Entry] = {}
        for key, value in self.node.value:
            if key.tag == _MERGE:
                for base in replace(self, node=value).items():
                    merged = replace(base, path=self.path).mapping() | merged
                continue
            line = key.start_mark.line + 1
            name = replace(self, node=key, line=line).text()
            entry = self._child(name, value, line)
            if own.setdefault(name, entry) is not entry:
                entry.fault(f"is given twice, first on line {own[name].line}.")
        return merged | own

    def fields(self, *names: str) -> dict[str, "Entry"]:
        """An entry for each name, empty where the file leaves it out."""
        given = self.mapping()
        for name in given.keys() - names:
            close = get_close_matches(name.lower(), names, n=1)
            hint = f"Did you mean {close[0]}?" if close else f"Use {', '.join(names)}."
            given[name].fault(f"is not a known setting. {hint}")
        return {name: given.get(name) or self._child(name, None, self.line) for name in names}

    def _child(self, name: str, node: yaml.Node | None, line: int) -> "Entry":
        return replace(self, node=node, path=f"{self.path}.{name}" if self.path else name, line=line)


def parse_yaml(content: bytes) -> Entry:
    """The document's root. The parser's own messages quote the line, which may hold a token, so they aren't shown."""
    root = Entry(None, "", 1, set())
    try:
        # Text copied from a web page is indented with no-break spaces, which YAML takes for letters.
        text = content.decode(Reader(content).encoding).replace("\u00a0", " ")
        return replace(root, node=yaml.compose(text, yaml.SafeLoader))
    except yaml.MarkedYAMLError as exc:
        line, column = (exc.problem_mark.line + 1, exc.problem_mark.column + 1) if exc.problem_mark else (1, 1)
        replace(root, line=line).fault(f"This is not valid YAML at column {column}: {exc.problem}.")
    except yaml.YAMLError:
        root.fault("The file is not UTF-8 text, or holds a control character. Save it as UTF-8.")
    return root
