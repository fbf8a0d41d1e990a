"""Each reading tool, page and command through a real server, at a usual size and at ten times that or more."""

import re
import time
from collections.abc import Callable
from functools import partial
from statistics import median

import httpx

from benchmarks.harness import Bench, served
from benchmarks.peer import MCP_HEADERS, text_of, tool_call
from connections.links import parse_link
from connections.sandbox import FigmaSandbox, sample
from tests.corpus import CORPUS

REPEATS = 9
PASSWORD = "a benchmark's own password"
# For each file, a frame and the number of comment threads that it is given.
FILES = {
    "sample": (sample.DESKTOP, 20),
    "fitma-app-2023": ("0:746", 200),
    "megacity-huge-2023": ("2:215456", 2000),
}
QUERIES = ["button", "icon", "label", "frame", "head", "group", "line", "text", "back", "e"]
COVEN_PAGES = ["", "connections/", "keys/", "members/", "library/", "activity/", "usage/", "try/", "settings/"]


def milliseconds(action: Callable[[], object]) -> float:
    began = time.perf_counter()
    action()
    return (time.perf_counter() - began) * 1000


def usually(action: Callable[[], object], times: int = REPEATS) -> float:
    return median(milliseconds(action) for _ in range(times))


def add_threads(figma: FigmaSandbox, key: str, node_id: str, count: int) -> None:
    for number in range(count):
        pin = {"node_id": node_id, "node_offset": {"x": number * 7 % 300, "y": number * 13 % 600}}
        figma.files[key].add_comment(f"Is this the right wording, number {number}?", client_meta=pin)


def add_files(figma: FigmaSandbox, count: int) -> list[str]:
    return [figma.add_file().link() for _ in range(count)]


def time_tool(bench: Bench, tool: str, arguments: Callable[[int], dict]) -> str:
    """The first call, then the median of later ones over REST and over MCP."""
    numbers = iter(range(1 + 2 * REPEATS))

    def rest() -> None:
        bench.call(tool, **arguments(next(numbers))).raise_for_status()

    def mcp() -> None:
        text_of(bench.client.post("/mcp", json=tool_call(tool, **arguments(next(numbers))), headers=MCP_HEADERS))

    return f"{milliseconds(rest):,.0f} / {usually(rest):.0f} / {usually(mcp):.0f}"


def calls_on(file: str, frame: str) -> dict[str, Callable[[int], dict]]:
    """No two searches or comments are alike, so that none is answered from memory."""
    return {
        "read_file": lambda _: {"link": file},
        "design_read": lambda _: {"link": frame, "full": True, "image": False},
        "search_design": lambda n: {"link": file, "query": QUERIES[n % 10] + " e" * (n // 10)},
        "render_frame": lambda _: {"link": frame},
        "read_comments": lambda _: {"link": file},
        "add_comment": lambda n: {"link": frame, "message": f"Built, part {n}."},
    }


def time_tools(bench: Bench) -> None:
    cells: dict[str, list[str]] = {}
    for name, (node_id, threads) in FILES.items():
        key = parse_link(file := bench.figma.links[name]).key
        bench.figma.run(add_threads, key, node_id, threads)
        for tool, arguments in calls_on(file, f"{file}?node-id={node_id}").items():
            cells.setdefault(tool, []).append(time_tool(bench, tool, arguments))
    print_table("Tool (ms: first / REST / MCP)", list(FILES), cells)


def sign_in(bench: Bench, browser: httpx.Client) -> str:
    """As the coven's owner. Gives the coven's address."""

    def submit(address: str, **fields: str) -> httpx.Response:
        form = browser.get(address)
        token = re.search(r'name="csrfmiddlewaretoken" value="(\w+)"', form.text)[1]
        return browser.post(form.url, data={"csrfmiddlewaretoken": token, **fields}).raise_for_status()

    link = re.search(r"http\S+", bench.installation.run("user", "link", "owner1"))[0]
    submit(link, new_password1=PASSWORD, new_password2=PASSWORD)
    return re.search(r"/covens/[0-9a-f-]{36}/", browser.get("/").text)[0]


def time_pages_and_commands(bench: Bench) -> None:
    cells: dict[str, list[str]] = {}
    place, sizes = bench.installation, (30, 300)
    with httpx.Client(base_url=bench.url, follow_redirects=True, timeout=60) as browser:
        coven = sign_in(bench, browser)
        for size in sizes:
            place.declare(links := bench.figma.run(add_files, size))
            for number, link in enumerate(links):
                bench.client.post("/api/v1/designs", json={"link": link, "task": f"T-{number}"}).raise_for_status()
            while "importing" in bench.client.get("/api/v1/designs").text:
                time.sleep(1)
            timed = {"list_files": usually(lambda: bench.call("list_files").raise_for_status())}
            for page in ["/", "/settings/apps/", *(coven + page for page in COVEN_PAGES)]:
                timed[page.replace(coven, "/covens/ID/")] = usually(
                    lambda page=page: browser.get(page).raise_for_status()
                )
            commands = {
                "apply": partial(place.declare, links),
                "key create": place.create_key,
                "user link": partial(place.run, "user", "link", "somebody"),
                "doctor": partial(place.run, "doctor"),
                "rotate-keys": partial(place.run, "rotate-keys"),
                "backup": lambda: place.run("backup", f"{time.time()}.tar"),
            }
            timed |= {f"aicoven {name}": usually(command, 3) for name, command in commands.items()}
            for name, figure in timed.items():
                cells.setdefault(name, []).append(f"{figure:,.0f}")
    print_table("Page or command (ms)", [f"{size} files, each linked" for size in sizes], cells)


def print_table(title: str, columns: list[str], rows: dict[str, list[str]]) -> None:
    print(f"| {title} | {' | '.join(columns)} |\n{'|---' * (len(columns) + 1)}|")
    for name, cells in rows.items():
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)
    print()


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: the recordings in ../shared are absent.")
        return
    with served("--workers", "1", designs=CORPUS) as bench:
        time_tools(bench)
    with served("--workers", "1") as bench:
        time_pages_and_commands(bench)


if __name__ == "__main__":
    main()
