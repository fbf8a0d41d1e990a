"""The npm packages that `make test` installs beside the code."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).resolve().parents[1]


def node_package(name, *, least_node=20):
    """Its folder. Skips the test where it can't be run."""
    if not (folder := CHECKOUT / "node_modules" / name).is_dir() or not shutil.which("node"):
        pytest.skip(f"the npm package {name} is not installed: run `make test`")
    if run_node("-p", "parseInt(process.versions.node)") < least_node:
        pytest.skip(f"{name} needs Node {least_node} or later on PATH")
    return folder


def run_node(*words, given=None):
    """JSON in, JSON out."""
    options = {"input": json.dumps(given), "capture_output": True, "text": True, "timeout": 120}
    done = subprocess.run(["node", *words], cwd=CHECKOUT, **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
