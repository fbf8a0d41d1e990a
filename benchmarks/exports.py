"""design_tokens, diff_design and export_assets through a real server, on small files and on the 140 MB one.

The first call's time includes the stand-in's own, which draws every picture. A repeat's is the median of five.
"""

import statistics
import sys
from typing import Any

import httpx

from benchmarks.harness import Bench, served
from connections.sandbox import FigmaSandbox, sample
from tests.corpus import CORPUS

HUGE, SYSTEM, APP, ICONS = "megacity-huge-2023", "terrazzo-local", "fitma-app-2023", "radix-icons-2026"
REPEATS = 5


def timed(bench: Bench, label: str, tool: str, **arguments: Any) -> dict[str, Any]:
    bench.figma.requests()
    first = bench.call(tool, **arguments).raise_for_status()
    requests = bench.figma.requests()
    repeats = [bench.call(tool, **arguments).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)]
    answer, later = first.json(), bench.figma.requests()
    times = f"{first.elapsed.total_seconds() * 1000:9.0f}{statistics.median(repeats) * 1000:11.0f}"
    print(f"{tool:15}{label:48}{times}{requests[1]:5} +{later[1]}{len(answer['text']):10}", flush=True)
    return answer


def busiest_frame(figma: FigmaSandbox, name: str) -> tuple[str, str, str]:
    """The file's key, its top frame with the most bytes, and the layer at the end of that frame's fullest branch."""
    file = figma.recorded.get(name, figma.sample)
    frame = max(
        (top for page in file.served.document.root.children for top in page.children), key=lambda top: len(top.raw)
    )
    leaf = frame
    while leaf.children:
        leaf = max(leaf.children, key=lambda child: len(child.raw))
    return file.key, frame.id, leaf.id


def measure_changes(bench: Bench, name: str) -> None:
    key, frame, leaf = bench.figma.run(busiest_frame, name)
    version = bench.call("read_file", link=key, depth=1).raise_for_status().json()["data"]["version"]
    bench.figma.run(FigmaSandbox.edit, key, leaf, {"opacity": 0.5})
    bench.call("read_file", link=key, depth=1).raise_for_status()
    for what, link in (("whole file", key), ("largest frame", f"{bench.figma.links[name]}?node-id={frame}")):
        answer = timed(bench, f"{name}, {what}, both held", "diff_design", link=link, since=version)
        if answer["data"]["count"] != 1:
            sys.exit(f"One edit was made, and the answer is: {answer['text']}")


def measure_assets(bench: Bench, name: str) -> None:
    frame = sample.DESKTOP if name == "sample" else bench.figma.run(busiest_frame, name)[1]
    answer = timed(bench, name, "export_assets", link=f"{bench.figma.links[name]}?node-id={frame}")
    archive = httpx.get(answer["data"]["archive"]).raise_for_status()
    label = f"  its archive: {len(answer['data']['assets'])} files, {len(archive.content) // 1024} KB"
    print(f"{'':15}{label:48}{archive.elapsed.total_seconds() * 1000:9.0f}")


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: the recordings in ../shared are absent.")
        return
    with served("--workers", "1", designs=CORPUS) as bench:
        print(f"{'':63}{'first ms':>9}{'repeat ms':>11}{'Tier 1':>8}{'chars':>10}")
        for name in ("sample", APP, HUGE):
            measure_changes(bench, name)
        for name, formats in (
            ("sample", ["css"]),
            (SYSTEM, ["text", "css", "tailwind", "dtcg"]),
            (APP, ["css"]),
            (HUGE, ["css"]),
        ):
            for format in formats:
                timed(bench, f"{name}, {format}", "design_tokens", link=bench.figma.links[name], format=format)
        for name in ("sample", APP, ICONS, HUGE):
            measure_assets(bench, name)


if __name__ == "__main__":
    main()
