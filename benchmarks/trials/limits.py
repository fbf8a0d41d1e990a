"""Replies and requests that are too large or too deep, while each web process has a cap on its memory."""

import io
import json
import re
import resource
import struct
import zlib
from collections.abc import Iterator
from pathlib import Path

import psutil
from PIL import Image

from benchmarks.trials.stage import FRAME, Answer, Stage, require, require_ok
from connections import actions
from connections.sandbox import faults
from tests.corpus import CORPUS

MB = 2**20
MEMORY_CAP = 1024 * MB
REFUSAL_SECONDS = 10
LARGEST_RECORDING = CORPUS / "files" / "megacity-huge-2023.json.gz"


def too_much_under_a_memory_cap(stage: Stage) -> str:
    stage.restart()
    family = [process for server in stage.servers for process in server.family()]
    web = [process for process in family if _serves(process)]
    require(len(web) == len(stage.servers), "The web processes were not found.")
    for process in web:
        process.rlimit(resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))

    try:
        refusals = [*_replies(stage), *_requests(stage)]
        for what, answer, kinds in refusals:
            require(answer.outcome in kinds, f"{what} ended in {answer.outcome}: {answer.body[:300]!r}")
            require(answer.seconds < REFUSAL_SECONDS, f"{what} took {answer.seconds:.1f} s to refuse.")
        largest = _read_the_largest_recording(stage)
        require(all(process.is_running() for process in web), "A web process died.")
        peak = max(map(_peak_megabytes, web))
    finally:
        stage.stop()
    what, slowest, _ = max(refusals, key=lambda refusal: refusal[1].seconds)
    return (
        f"{len(refusals)} refusals under a cap of {MEMORY_CAP // MB} MB; the slowest, {what}, took "
        f"{slowest.seconds:.1f} s. {largest} A process held {peak} MB at most, mapped files included."
    )


def _replies(stage: Stage) -> Iterator[tuple[str, Answer, set[str]]]:
    layers = ("*/nodes", "design_read", {"full": True})
    comments = ("*/comments", "read_comments", {})
    picture = ("/images/*", "render_frame", {})
    for what, (pattern, tool, arguments), fault in [
        ("a 600 MB reply", layers, faults.reply(200, bytes(600 * MB))),
        ("a reply that unzips to 4 GB", layers, _zip_bomb()),
        ("a reply 100,000 levels deep", layers, faults.reply(200, _nested_file(100_000))),
        ("a reply 3,000 levels deep", layers, faults.reply(200, _nested_file(3000))),
        ("a reply 300 levels deep", layers, faults.reply(200, _nested_file(300))),
        ("comments 100,000 levels deep", comments, faults.reply(200, b'{"comments":' + b"[" * 100_000)),
        ("a picture of 3,600 megapixels", picture, faults.reply(200, _png_claiming(60_000))),
        ("a picture of 64 megapixels", picture, faults.reply(200, _png_claiming(8000))),
        ("a picture of 100 MB", picture, faults.reply(200, bytes(100 * MB))),
    ]:
        tenant = stage.tenant()
        stage.figma.fail(pattern, fault, times=None)
        yield what, stage.call(tenant.key, tool, link=tenant.link, **arguments), {"too_large"}
        stage.figma.clear_faults()


def _requests(stage: Stage) -> Iterator[tuple[str, Answer, set[str]]]:
    tenant, path = stage.tenant(), "/api/v1/tools/read_file"
    for what, route, body, kinds in [
        ("a 3 MB request", path, bytes(3 * MB), {"too_large"}),
        ("a 100 MB request to /mcp", "/mcp", bytes(100 * MB), {"too_large"}),
        ("a request 500,000 levels deep", path, b'{"link":' + b"[" * 500_000, {"invalid_request"}),
        ("a link of 1 MB", path, json.dumps({"link": "a" * MB}).encode(), {"invalid_request"}),
    ]:
        yield what, stage.send("POST", route, body, key=tenant.key), kinds
    stated = {"Content-Length": str(100_000 * MB)}
    yield "a request that states 100 GB", stage.send("POST", path, b"{", key=tenant.key, **stated), {"too_large"}


def _read_the_largest_recording(stage: Stage) -> str:
    if not LARGEST_RECORDING.exists():
        return "The 140 MB recording is absent."
    tenant = stage.tenant()
    file = stage.figma.add_file(LARGEST_RECORDING, users=tenant.file.users)
    actions.choose(tenant.owner, file.link())
    answers = [stage.call(tenant.key, "read_file", link=file.link()) for _ in stage.servers]
    require_ok(answers, "The 140 MB recording")
    return f"The 140 MB recording was read under the same cap, in {answers[0].seconds:.1f} s."


def _serves(process: psutil.Process) -> bool:
    return not process.children() and any(each.status == psutil.CONN_LISTEN for each in process.net_connections())


def _peak_megabytes(process: psutil.Process) -> int:
    return int(re.search(r"VmHWM:\s+(\d+)", Path(f"/proc/{process.pid}/status").read_text())[1]) // 1024


def _zip_bomb() -> faults.Fault:
    packer = zlib.compressobj(wbits=31)
    # After a full flush each block stands alone, so one can be repeated without compressing gigabytes here.
    first, block = (packer.compress(b" " * MB) + packer.flush(zlib.Z_FULL_FLUSH) for _ in range(2))
    return faults.reply(200, first + block * 4095, {"Content-Encoding": "gzip"})


def _nested_file(levels: int) -> bytes:
    frames = b'{"id":"9:9","type":"FRAME","name":"Deep","children":[' * levels + b"]}" * levels
    document = b'{"id":"%b","type":"FRAME","name":"Top","children":[%b]}' % (FRAME.encode(), frames)
    nodes = b'{"%b":{"document":%b}}' % (FRAME.encode(), document)
    return b'{"name":"Deep","version":"1","lastModified":"2026-01-01T00:00:00Z","nodes":%b}' % nodes


def _png_claiming(side: int) -> bytes:
    Image.new("1", (1, 1)).save(buffer := io.BytesIO(), "PNG")
    png = buffer.getvalue()
    header = b"IHDR" + struct.pack(">II", side, side) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]
