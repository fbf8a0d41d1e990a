"""When the server's own machine fails, a caller is still told what happened."""

import errno

import pytest
from django.db import OperationalError, connection

from connections import transport

LISTING = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}


def fail(*args):
    raise OperationalError("connection refused")


@pytest.mark.parametrize("path", ["/api/v1/tools/list_files", "/mcp"])
def test_a_database_that_is_down_is_a_named_failure(client, agent, path):
    with connection.execute_wrapper(fail):
        error = client.post(path, LISTING, content_type="application/json", headers=agent.headers).json()["error"]
    assert error.get("data", error)["kind"] == "unreachable"
    assert "database is down" in error["message"]


def test_a_models_call_is_answered_while_the_database_is_down(agent):
    with connection.execute_wrapper(fail):
        (message,) = agent.post("tools/list_files?format=openai", {}).json()["messages"]
    assert message["content"].startswith("unreachable: ")


def test_a_full_temporary_folder_is_a_named_failure(agent, figma, monkeypatch):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(transport, "MAX_BYTES_IN_MEMORY", 1)
    monkeypatch.setattr(transport.tempfile, "TemporaryFile", full)
    assert "No space left" in agent.fail("read_comments", link=figma.sample.key)["message"]
