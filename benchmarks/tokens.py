"""Tokens (o200k) in the whole answer for a frame, every page of it, beside Framelink's, both over MCP."""

import json
import re
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from statistics import geometric_mean

from benchmarks.harness import Bench, served
from benchmarks.peer import MCP_HEADERS, PEER_VERSION, npm_package, running_peer, text_of, tool_call
from connections.links import parse_link
from figma_tools.design.model import Layer
from tests.corpus import CORPUS
from tests.figma_tools.design.recordings import recorded_frames

MIN_SIDE = 320  # the narrowest phone
MIN_LAYERS = 30  # fewer make a title slide or a swatch, where the heading and the legend outweigh the layers
TARGET_MEAN, TARGET_WORST = 2.5, 1.5

COUNT = """
const { countTokens } = require(process.argv[1] + "/cjs/encoding/o200k_base.js");
console.log(JSON.stringify(JSON.parse(require("fs").readFileSync(0, "utf8")).map((text) => countTokens(text))));
"""


@dataclass(frozen=True)
class Result:
    file: str
    frame: Layer
    pages: int
    ours: int
    theirs: int
    is_one_picture: bool  # the peer answers with a single line that says to export it

    @property
    def ratio(self) -> float:
        return self.theirs / self.ours


def count_tokens(texts: list[str]) -> list[int]:
    words = ["node", "-e", COUNT, npm_package("gpt-tokenizer", "4.1.2")]
    return json.loads(subprocess.run(words, input=json.dumps(texts), text=True, capture_output=True, check=True).stdout)


def pages_of(bench: Bench, link: str) -> Iterator[str]:
    """As a model gets them: at the default size, following the cursor in the text."""
    cursor: dict[str, str] = {}
    while True:
        call = tool_call("design_read", link=link, full=True, image=False, **cursor)
        yield (text := text_of(bench.client.post("/mcp", json=call, headers=MCP_HEADERS)))
        if not (match := re.search(r'^\d+ more layers?: call again with cursor "(.+)"', text, re.MULTILINE)):
            return
        cursor = {"cursor": match[1]}


def measure() -> list[Result]:
    frames = [(file, frame) for file, frame in recorded_frames() if min(frame.box.width, frame.box.height) >= MIN_SIDE]
    ours, theirs = [], []
    with served(designs=CORPUS) as bench, running_peer(bench.figma.url, bench.figma.token) as peer:
        for file, frame in frames:
            key = parse_link(bench.figma.links[file]).key
            ours.append(list(pages_of(bench, f"https://www.figma.com/design/{key}?node-id={frame.id}")))
            theirs.append(peer.read(key, frame.id))
    counts = count_tokens(["\n".join(pages) for pages in ours] + theirs)
    return [
        Result(
            file, frame, len(ours[index]), counts[index], counts[len(frames) + index], "\n[IMAGE-SVG]" in theirs[index]
        )
        for index, (file, frame) in enumerate(frames)
    ]


def summary(title: str, results: list[Result]) -> str:
    ratios = sorted(result.ratio for result in results)
    figures = f"geometric mean {geometric_mean(ratios):.2f}x, worst {ratios[0]:.2f}x, best {ratios[-1]:.2f}x"
    return f"{title} ({len(results)}): {figures}, without the best {geometric_mean(ratios[:-1]):.2f}x"


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: the recordings in ../shared are absent.")
        return
    results = measure()
    print(f"| File | Frame | Layers | Pages | Framelink {PEER_VERSION} | AICoven | Ratio |\n{'|---' * 7}|")
    for each in results:
        cells = (each.file, each.frame.id, each.frame.below + 1, each.pages, each.theirs, each.ours)
        print(f"| {' | '.join(map(str, cells))} | {each.ratio:.2f}{' (left out)' if each.is_one_picture else ''} |")
    compared = [result for result in results if not result.is_one_picture]
    busy = [result for result in compared if result.frame.below + 1 >= MIN_LAYERS]
    print("\nLeft out: frames that the peer answers with one line, as a picture to export.")
    print(summary(f"Frames of {MIN_LAYERS} layers or more", busy))
    print(summary("Frames with fewer", [result for result in compared if result not in busy]))
    print(summary("Every frame", compared))
    short = [result for result in compared if result.ratio < TARGET_WORST]
    if short:
        most = max(result.frame.below + 1 for result in short)
        print(f"Missed: {len(short)} frames, of {most} layers at most, are under {TARGET_WORST}x.")
    # A frame of a few layers can't reach that target: its heading and legend are most of the answer.
    if geometric_mean(result.ratio for result in compared) < TARGET_MEAN or any(result in busy for result in short):
        sys.exit(f"Under {TARGET_MEAN}x on the mean, or under {TARGET_WORST}x on {MIN_LAYERS} layers or more.")


if __name__ == "__main__":
    main()
