"""Every token that the other trials connected, refreshed or were quoted, looked for everywhere it could have gone."""

import re
import subprocess
from collections.abc import Iterator
from contextlib import suppress

import zstandard

from benchmarks.trials.stage import SECRET, Stage, require


def no_secret_anywhere(stage: Stage) -> str:
    tenants = [stage.tenant(), stage.tenant(signed_in=True)]
    for tenant in tenants:
        stage.require_readable(tenant, "With a planted token")
        require(
            SECRET.fullmatch(tenant.token.encode()) and SECRET.fullmatch(tenant.key.encode()), "The search is blind."
        )
    stage.stop()

    files = [*stage.place.data.rglob("*"), *stage.place.folder.glob("*.log")]
    places = {path.name: path.read_bytes() for path in files if path.is_file()}
    places |= {f"{name}, unpacked": b"".join(_unpacked(content)) for name, content in places.items()}
    if url := stage.place.settings.get("DATABASE_URL"):
        places["the database's dump"] = subprocess.run(["pg_dump", url], capture_output=True, check=True).stdout

    for known in (tenants[0].owner.coven.name, f"{tenants[0].marker} 0", "Tool called"):
        require(any(known.encode() in content for content in places.values()), f"The search can't see {known!r}.")
    found = {name: hit[0][:24] for name, content in places.items() if (hit := SECRET.search(content))}
    require(not found and not stage.spilled, f"Secrets stand in {found} and in {len(stage.spilled)} answers.")
    size = sum(map(len, places.values())) / 2**20
    answers = f"{stage.answers_searched:,} answers"
    return f"No token or API key in {size:,.0f} MB of database, data folder and logs, or in {answers}."


def _unpacked(content: bytes) -> Iterator[bytes]:
    """Stored copies hold compressed blocks, in which a plain search would see nothing."""
    for start in re.finditer(re.escape(zstandard.FRAME_HEADER), content):
        with suppress(zstandard.ZstdError):
            yield zstandard.ZstdDecompressor().decompress(memoryview(content)[start.start() :])
