"""design_read's speed, memory and Figma requests beside Framelink's: over MCP, from one stand-in, in one run."""

import json
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager, suppress
from dataclasses import dataclass, replace
from http.client import HTTPConnection
from itertools import cycle, islice
from statistics import geometric_mean, median
from urllib.parse import urlsplit

import httpx
import psutil

from benchmarks.harness import Bench, served
from benchmarks.peer import MCP_HEADERS, PEER_VERSION, Peer, running_peer, tool_call
from connections.links import FileLink, parse_link
from connections.sandbox import FigmaSandbox
from connections.sandbox.figma import limits
from tests.corpus import CORPUS
from tests.figma_tools.design.recordings import recorded_frames

ABOUT_400 = range(300, 501)  # visible layers
REPEATS = 41
FIRST_READS = 7
CLIENTS, CALLS_EACH = 32, 15
HUGE = "megacity-huge-2023"


@dataclass(frozen=True)
class Side:
    """One MCP server, called through a client too plain to matter in the timing."""

    url: str
    headers: dict[str, str]
    call: Callable[[FileLink], dict]
    pid: int

    @contextmanager
    def reader(self) -> Iterator[Callable[[FileLink], float]]:
        """Reads over one connection, each giving the seconds that it took."""

        def read(frame: FileLink) -> float:
            body, began = json.dumps(self.call(frame)), time.perf_counter()
            connection.request(
                "POST", "/mcp", body, {**MCP_HEADERS, "Content-Type": "application/json", **self.headers}
            )
            answer = connection.getresponse().read()
            seconds = time.perf_counter() - began
            if b'"result"' not in answer or b'"isError":true' in answer:
                raise RuntimeError(answer[:500])
            return seconds

        with closing(HTTPConnection(urlsplit(self.url).netloc, timeout=120)) as connection:
            yield read

    def read(self, frame: FileLink) -> float:
        with self.reader() as read:
            return read(frame)


def sides(bench: Bench, peer: Peer) -> tuple[Side, Side]:
    def ours(frame: FileLink) -> dict:
        return tool_call("design_read", link=frame.url, full=True, image=False, max_chars=200_000)

    def theirs(frame: FileLink) -> dict:
        return tool_call("get_figma_data", fileKey=frame.key, **({"nodeId": frame.node_id} if frame.node_id else {}))

    return (
        Side(bench.url, {"Authorization": f"Bearer {bench.key}"}, ours, bench.server.process.pid),
        Side(peer.url, {}, theirs, peer.pid),
    )


@contextmanager
def both() -> Iterator[tuple[Bench, Side, Side]]:
    with served(designs=CORPUS) as bench, running_peer(bench.figma.url, bench.figma.token) as peer:
        yield bench, *sides(bench, peer)


def link_to(bench: Bench, file: str, node_id: str | None) -> FileLink:
    return FileLink(parse_link(bench.figma.links[file]).key, node_id)


def warm_stand_in(bench: Bench, frame: FileLink) -> None:
    """It encodes each reply once, and neither side should pay for that."""
    path = f"/nodes?ids={frame.node_id}" if frame.node_id else ""
    url, headers = f"{bench.figma.url}/v1/files/{frame.key}{path}", {"X-Figma-Token": bench.figma.token}
    httpx.get(url, headers=headers, timeout=120, trust_env=False).raise_for_status()


def row(measure: str, ours: float, theirs: float, unit: str, target: float, *, more_is_better: bool = False) -> None:
    ratio = ours / theirs if more_is_better else theirs / ours
    verdict = "met" if ratio >= target else "MISSED"
    print(
        f"| {measure} | {theirs:,.1f} {unit} | {ours:,.1f} {unit} | {ratio:.2f}x | {target:g}x, {verdict} |", flush=True
    )


def read_in_turn(pair: tuple[Side, Side], frame: FileLink, times: int, before: Callable[[], None]) -> list[float]:
    """Each side's median in milliseconds. Taking turns, each starts on cold processor caches."""
    with pair[0].reader() as ours, pair[1].reader() as theirs:
        for _ in range(3):
            ours(frame), theirs(frame)
        rounds = [(before(), ours(frame), theirs(frame))[1:] for _ in range(times)]
    return [median(column) * 1000 for column in zip(*rounds, strict=True)]


def read_in_a_row(side: Side, frame: FileLink) -> float:
    with side.reader() as read:
        return median(read(frame) for _ in range(REPEATS)) * 1000


def calls_a_second(side: Side, frame: FileLink) -> float:
    def client(_: int) -> None:
        with side.reader() as read:
            for _ in range(CALLS_EACH):
                read(frame)

    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))  # to warm up
        began = time.perf_counter()
        list(pool.map(client, range(CLIENTS)))
    return CLIENTS * CALLS_EACH / (time.perf_counter() - began)


def time_frames() -> None:
    with both() as (bench, *pair):
        frames = [link_to(bench, file, one.id) for file, one in recorded_frames() if one.below + 1 in ABOUT_400]
        rows, repeats, firsts = [], [], []
        for frame in frames:

            def edit(frame: FileLink = frame) -> None:
                bench.figma.run(FigmaSandbox.edit, frame.key, frame.node_id, {"name": f"Frame {time.time()}"})
                warm_stand_in(bench, frame)

            rows.append([read_in_a_row(side, frame) for side in pair])
            repeats.append(read_in_turn(pair, frame, REPEATS, lambda: None))
            firsts.append(read_in_turn(pair, frame, FIRST_READS, edit))
        crowds = [[calls_a_second(side, frame) for side in pair] for frame in frames[:: len(frames) // 2]]
    which = f"{len(frames)} frames of 300 to 500 layers"
    row(f"Repeat read, p50, {which}, back to back", *_means(rows), "ms", 4)
    row("The same, the two servers taking turns", *_means(repeats), "ms", 4)
    row(f"First read, p50, {which}", *_means(firsts), "ms", 1)
    row(f"{CLIENTS} clients, {len(crowds)} of those frames", *_means(crowds), "calls/s", 4, more_is_better=True)


def _means(rows: list[list[float]]) -> list[float]:
    return [geometric_mean(column) for column in zip(*rows, strict=True)]


def read_with_peak_memory(side: Side, frame: FileLink) -> tuple[float, float]:
    """Seconds, and the most megabytes (PSS) that all of the server's processes held together."""
    parent, peak, done = psutil.Process(side.pid), [0.0], threading.Event()
    family = [parent, *parent.children(recursive=True)]

    def watch() -> None:
        while not done.wait(0.1):
            with suppress(psutil.NoSuchProcess):
                peak.append(sum(process.memory_full_info().pss for process in family) / 1e6)

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        return side.read(frame), max(peak)
    finally:
        done.set()
        watcher.join()


def largest_layers(figma: FigmaSandbox, key: str) -> list[dict]:
    """The file's top-level layers, largest first."""
    pages = figma.files[key].node("0:0")["children"]
    return sorted((layer for page in pages for layer in page["children"]), key=lambda one: -len(json.dumps(one)))


def largest_id(figma: FigmaSandbox, key: str) -> str:
    return largest_layers(figma, key)[0]["id"]


def copy_to_small_files(figma: FigmaSandbox, key: str) -> list[tuple[str, str]]:
    """One part of each top-level layer, alone in a file of its own: that file's key and the part's id."""
    parts = [layer["children"][-1] for layer in largest_layers(figma, key)[1:] if layer.get("children")]
    return [(figma.add_file(part).key, part["id"]) for part in parts]


def time_huge_file() -> None:
    for what in ("its largest frame", "a link to the whole"):
        with both() as (bench, *pair):
            file = link_to(bench, HUGE, None)
            frame = replace(file, node_id=bench.figma.run(largest_id, file.key)) if "frame" in what else file
            warm_stand_in(bench, frame)
            (our_time, our_peak), (their_time, their_peak) = (read_with_peak_memory(side, frame) for side in pair)
            row(f"140 MB file, first answer, {what}", our_time, their_time, "s", 2)
            row(f"140 MB file, peak memory, {what}", our_peak, their_peak, "MB", 2)
            if frame is file:
                compare_with_small_files(bench, pair[0], file)


def compare_with_small_files(bench: Bench, ours: Side, huge: FileLink) -> None:
    copies = [FileLink(*copy) for copy in bench.figma.run(copy_to_small_files, huge.key)]
    bench.installation.declare([huge.url, *(copy.url for copy in copies)])
    with ours.reader() as read:
        for file in (huge, *copies):
            read(replace(file, node_id=None))  # so that each file is held whole, and no frame has been read
        ratios = sorted(read(replace(copy, key=huge.key)) / read(copy) for copy in copies)
    figures = f"median {median(ratios):.2f}, worst {ratios[-1]:.2f} times as long"
    verdict = "met" if ratios[-1] <= 2 else "MISSED"
    print(f"| Then {len(ratios)} frames in it, against each in a small file | | {figures} | | 2, {verdict} |")


def put_on_starter(figma: FigmaSandbox) -> None:
    figma.settings.plan = limits.STARTER


def count_requests() -> None:
    """50 reads across the 8 largest frames of one file. Ours are under Starter limits, which the peer's would pass."""
    in_app = sorted((one for file, one in recorded_frames() if file == "fitma-app-2023"), key=lambda one: -one.below)
    with both() as (bench, ours, theirs):
        counts = []
        for side in (theirs, ours):
            for frame in islice(cycle(in_app[:8]), 50):
                side.read(link_to(bench, "fitma-app-2023", frame.id))
            counts.append(bench.figma.requests()[1])
            bench.figma.run(put_on_starter)
    row("Tier 1 requests for 50 reads of 8 frames", counts[1], counts[0], "", 25)


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: the recordings in ../shared are absent.")
        return
    print(f"| Measure | Framelink {PEER_VERSION} | AICoven | Better by | Target |\n{'|---' * 5}|")
    count_requests()
    time_frames()
    time_huge_file()


if __name__ == "__main__":
    main()
