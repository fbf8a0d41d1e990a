from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate, takewhile
from typing import Literal

from aicoven.crypto import digest
from aicoven.errors import InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable
from figma_tools import downloads, signed
from figma_tools.design.model import Layer
from figma_tools.design.names import NONE_DEFINED
from figma_tools.design.quoting import counted, quote, shortened
from figma_tools.design.tokens.dtcg import dtcg_sheet
from figma_tools.design.tokens.from_styles import Styles, find_worn, parse_styles, tokens_of_styles
from figma_tools.design.tokens.from_variables import tokens_of_variables
from figma_tools.design.tokens.listing import text_sheet
from figma_tools.design.tokens.model import Sheet, TokenSet
from figma_tools.design.tokens.stylesheet import css_sheet, tailwind_sheet
from figma_tools.design.variables import Variables
from figma_tools.gate import FigmaFile, Gate, Snapshot
from figma_tools.token_source import Tokens, read_tokens
from figma_tools.tools.paging import Cursor, PagedInput
from figma_tools.tools.tool import DesignLink, Tool, ToolResult

SHEETS: dict[str, Callable[[TokenSet], Sheet]] = {
    "text": text_sheet,
    "css": css_sheet,
    "tailwind": tailwind_sheet,
    "dtcg": dtcg_sheet,
}
MAX_STYLE_NODES = 100
NAMES_IN_A_NOTE = 3
MAX_NAME_CHARS = 60
WEIGHT_OF_A_VARIABLE = 4096


class DesignTokensInput(PagedInput):
    link: DesignLink
    format: Literal["text", "css", "tailwind", "dtcg"] = "text"


@dataclass(frozen=True)
class Export:
    sheet: Sheet
    whole: bytes
    mark: str

    @classmethod
    def of(cls, tokens: TokenSet, format: str) -> "Export":
        sheet = SHEETS[format](tokens)
        # Whoever finds the file in a repository has no answer beside it to tell them what it lacks.
        lacking = [_left_out(reason, names, most=len(names)) for reason, names in sheet.left_out.items()]
        text = sheet.write(sheet.entries, lacking)
        return cls(sheet, text.encode(), digest(text)[:6])


@dataclass(frozen=True)
class Found:
    export: Export
    source: str
    version: str
    warnings: Sequence[str]
    why: str = ""  # there are no variables to export


def design_tokens(gate: Gate, args: DesignTokensInput) -> ToolResult:
    """A file's variables, or else its styles, with modes and aliases: as text, CSS custom properties, a Tailwind
    theme or W3C DTCG JSON. Code comes with a link to the whole file."""
    file = gate.open_figma(args.link)
    tokens = read_tokens(file)
    found = _from_variables(file, tokens, args.format) or _from_styles(file, tokens, args.format)
    export, sheet = found.export, found.export.sheet
    if args.cursor and args.cursor.mark != export.mark:
        raise InvalidRequest("The tokens or the format have changed since that cursor was given. Start without one.")

    is_code = args.format != "text" and bool(sheet.entries)
    offer = downloads.offer_downloads(gate, file, {sheet.filename: export.whole}) if is_code else None
    address = offer.address(sheet.filename) if offer else None
    name = quote(shortened(file.confirm().known.name, MAX_NAME_CHARS))
    cited = f" (version {found.version})" if found.version else ""
    notes = [f"{counted(sheet.count, 'token')} of {name}{cited}, from {found.source}{found.why}."]
    if address:
        notes.append(f"The whole file, for {signed.LIFETIME_MINUTES} minutes: {address}")
    notes += [*(_left_out(reason, names) for reason, names in sheet.left_out.items()), *sheet.notes]
    text, cursor = _page(found, notes, args)
    data = {"file_key": file.link.key, "version": found.version or None, "source": found.source, "count": sheet.count}
    details = {} if args.cursor else {"left_out": sheet.left_out, "notes": notes}
    return ToolResult(text, data=data | {"download": address} | details, next_cursor=cursor)


def _from_variables(file: FigmaFile, tokens: Tokens, format: str) -> Found | None:
    variables = tokens.source
    if not isinstance(variables, Variables) or not variables.variables:
        return None
    weight = WEIGHT_OF_A_VARIABLE * len(variables.variables)
    export = file.derive((tokens.identity, format), lambda: Export.of(tokens_of_variables(variables), format), weight)
    version, warnings = file.confirmed_version(), [tokens.warning]
    if file.link.version not in (None, version):
        warnings.append("These are the current variables: Figma keeps no earlier ones.")
    return Found(export, "variables", version, warnings)


def _from_styles(file: FigmaFile, tokens: Tokens, format: str) -> Found:
    snapshot = file.read(None, version=file.link.version)
    styles = snapshot.derive("styles", lambda: _styles_of(snapshot))
    definitions, warning = _definitions(file, styles.unworn[:MAX_STYLE_NODES], snapshot.version)
    export = snapshot.derive(
        ("tokens", format, tuple(definitions)), lambda: Export.of(tokens_of_styles(styles, definitions), format)
    )
    reason = NONE_DEFINED.reason if isinstance(tokens.source, Variables) else tokens.source.reason
    why = f" ({reason})" if styles.listed else f" ({reason}; no styles either)"
    return Found(export, "styles", snapshot.version, [snapshot.warning, warning], why)


def _styles_of(snapshot: Snapshot) -> Styles:
    listed = parse_styles(snapshot.catalog)
    return Styles(listed, find_worn(snapshot.json(), listed) if listed else {})


def _definitions(file: FigmaFile, style_ids: list[str], version: str) -> tuple[dict[str, Layer], str]:
    """The styles' own nodes. Failing to get them costs only those styles."""
    try:
        return file.loose_layers(style_ids, version=version).value if style_ids else {}, ""
    except (InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable) as failure:
        return {}, f"Unused styles couldn't be read. {failure}"


def _left_out(reason: str, names: Sequence[str], most: int = NAMES_IN_A_NOTE) -> str:
    some = ", ".join(quote(shortened(name, MAX_NAME_CHARS)) for name in names[:most])
    return f"Left out, {len(names)} that {reason}: {some}{', …' if len(names) > most else '.'}"


def _page(found: Found, notes: list[str], args: DesignTokensInput) -> tuple[str, str | None]:
    """A valid file of the format, with the notes as its comments. Only the first page has more than the citation."""
    sheet, start = found.export.sheet, args.start.position
    lengths = accumulate(len(entry.text) for entry in sheet.entries[start:])
    rest = sheet.entries[start : start + sum(1 for _ in takewhile(args.max_chars.__ge__, lengths))]
    notes = notes[:1] if args.cursor else notes.copy()

    def cursor(count: int) -> str | None:
        return str(Cursor(start + count, found.export.mark)) if start + count < len(sheet.entries) else None

    def text(count: int, *, skipped: int = 0) -> str:
        more = [f"More follows: call again with cursor `{at}`."] if (at := cursor(count + skipped)) else []
        skip = ["One token is too long for a page: raise max_chars, or download the file."] * skipped
        return sheet.write(rest[:count], [*filter(None, found.warnings), *more, *skip, *notes])

    while len(notes) > 1 and len(text(0)) > args.max_chars:
        notes.pop()
    count = bisect_right(range(1, len(rest) + 1), args.max_chars, key=lambda count: len(text(count)))
    skipped = int(not count and args.cursor is not None and start < len(sheet.entries))
    return text(count, skipped=skipped), cursor(count + skipped)


DESIGN_TOKENS = Tool(design_tokens, DesignTokensInput, title="Export design tokens")
