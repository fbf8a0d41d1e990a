"""Importing and reading a whole file as a linked design, through a real server.

python -m benchmarks.linked
"""

import statistics
import sys
import time

from benchmarks.harness import Bench, served
from tests.corpus import CORPUS

FILES = ("sample", "fitma-app-2023", "megacity-huge-2023")
READS = 30


def timed_read(bench: Bench, path: str) -> float:
    began = time.perf_counter()
    bench.client.get(path).raise_for_status()
    return (time.perf_counter() - began) * 1000


def measure(bench: Bench, name: str) -> None:
    began = time.perf_counter()
    design = bench.client.post("/api/v1/designs", json={"link": bench.figma.links[name], "task": name}).json()
    while design["status"] == "importing":
        time.sleep(0.2)
        [design] = bench.client.get("/api/v1/designs", params={"task": name}).json()["designs"]
    if design["status"] != "ready":
        sys.exit(f"{name}: {design['error']}")
    seconds, importing = time.perf_counter() - began, bench.figma.requests()[1]
    path = f"/api/v1/designs/{design['id']}"
    first, *later = (timed_read(bench, path) for _ in range(READS))
    size = len(bench.client.get(path).json()["markdown"].encode()) / 1024
    print(
        f"| {name} | {seconds:.1f} s | {importing} | {first:.0f} ms | {statistics.median(later):.0f} ms "
        f"| {bench.figma.requests()[1]} | {size:.0f} KB |"
    )


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: the recordings in ../shared are absent.")
        return
    print("| File | Import | Its Tier 1 calls | First read | Later reads, p50 | Their Tier 1 calls | Document |")
    print("|---" * 7 + "|")
    with served("--workers", "1", designs=CORPUS) as bench:
        for name in FILES:
            measure(bench, name)


if __name__ == "__main__":
    main()
