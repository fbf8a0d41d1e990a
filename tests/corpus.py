"""Recorded vendor replies and OpenAPI descriptions. They are other people's work, so they live beside the checkout."""

import gzip
from pathlib import Path

import pytest

SHARED = Path(__file__).resolve().parents[2] / "shared"
CORPUS = SHARED / "corpus"

needs_shared = pytest.mark.skipif(not CORPUS.is_dir(), reason="the recordings in ../shared are absent")


def recorded(name):
    """The bytes of a recording, such as `files/effects-2026`."""
    return gzip.decompress((CORPUS / f"{name}.json.gz").read_bytes())
