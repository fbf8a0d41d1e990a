from typing import Annotated, Any

from pydantic import AfterValidator, Field

from connections.links import FileLink
from figma_tools.design.quoting import counted, quote
from figma_tools.design.search import Entry, build_index, fold, place_of, search
from figma_tools.gate import Gate
from figma_tools.tools.paging import PagedInput, page_of
from figma_tools.tools.tool import DesignLink, Tool, ToolResult

MAX_MATCHES = 500
MATCHES_A_PAGE = 25
MAX_QUERY_CHARS = 500
EXCERPT_CHARS = 80


def _folded(query: str) -> str:
    if not (folded := fold(query)):
        raise ValueError("Give some words to look for.")
    is_quoted = folded[0] == folded[-1] and folded[0] in "\"'"
    return (is_quoted and folded[1:-1].strip()) or folded


class SearchDesignInput(PagedInput):
    link: DesignLink
    query: Annotated[str, Field(max_length=MAX_QUERY_CHARS), AfterValidator(_folded)]


def search_design(gate: Gate, args: SearchDesignInput) -> ToolResult:
    """Find layers anywhere in a file by name, text or component, best first, each with a link for design_read."""
    file = gate.open_figma(args.link)
    snapshot = file.read(None, version=args.start.version or file.link.version, mark=args.start.mark)
    index = snapshot.derive("search", lambda: build_index(snapshot.layer()), weight=snapshot.size)

    def find() -> tuple[int, list[Entry], list[str]]:
        best = (matches := search(index, args.query))[:MAX_MATCHES]
        return len(matches), best, [_line(entry, file.link.key, args.query) for entry in best]

    count, best, lines = snapshot.derive(("search", args.query), find)
    notes = [snapshot.warning]
    if count > MAX_MATCHES:
        notes.append(f"Only the best {MAX_MATCHES} are listed. Use more words.")
    heading = f"{counted(count, 'layer')} found in {quote(snapshot.name)} (version {snapshot.version})"
    return page_of(
        lines,
        args,
        notes=notes,
        heading=heading + (", best first:" if count else ". Hidden layers aren't searched. Try fewer words."),
        data={"file_key": file.link.key, "version": snapshot.version, "count": count},
        items=("matches", lambda number: _facts(best[number], file.link.key)),
        max_blocks=MATCHES_A_PAGE,
        mark=snapshot.mark,
        version=snapshot.version,
    )


def _line(entry: Entry, key: str, query: str) -> str:
    layer = entry.layer
    parts = ["PAGE" if layer.type == "CANVAS" else layer.type if layer.type.isidentifier() else quote(layer.type)]
    if not layer.text or not fold(layer.text.characters).startswith(fold(layer.name)):
        parts.append(_excerpt(layer.name, query))
    if layer.text:
        parts.append(f"says {_excerpt(layer.text.characters, query)}")
    if layer.component and layer.component.name not in ("", layer.name):
        parts.append(f"of {_excerpt(layer.component.name, query)}")
    if entry.unseen:
        parts.insert(1, "(unseen: nobody looking at the design can read it)")
    if entry.frame:
        parts.append(f"in {_excerpt(entry.frame.name, '')}")
    if entry.page:
        parts.append(f"on page {_excerpt(entry.page, '')}")
    return " ".join([*parts, FileLink(key, layer.id).url])


def _excerpt(text: str, query: str) -> str:
    if len(text) <= EXCERPT_CHARS:
        return quote(text)
    start = max(0, min(place_of(query, text) - EXCERPT_CHARS // 4, len(text) - EXCERPT_CHARS))
    end = start + EXCERPT_CHARS
    return quote(f"{'…' if start else ''}{text[start:end]}{'…' if end < len(text) else ''}")


def _facts(entry: Entry, key: str) -> dict[str, Any]:
    frame_id = entry.frame.id if entry.frame else None
    return {"node_id": entry.layer.id, "frame_id": frame_id, "link": FileLink(key, entry.layer.id).url}


SEARCH_DESIGN = Tool(search_design, SearchDesignInput, title="Search a design")
