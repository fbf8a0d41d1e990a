import httpx
import pytest

from benchmarks.harness import installation
from connections.sandbox import sample

SET_UP = """
from django.contrib.auth.models import User
from aicoven.covens.actions import create_coven
from aicoven.covens.keys import create_key
from connections import actions
owner = create_coven("Acme", user=User.objects.create_user("ann"))
actions.serve_in(owner, actions.connect_token(owner.user, "figma", {token!r}))
actions.choose(owner, {link!r})
print(create_key(owner, name="Agent")[1])
"""


@pytest.fixture
def key(place, figma):
    """Of a coven whose token is stored encrypted."""
    return place.run("shell", "-v0", "-c", SET_UP.format(token=figma.owner.token, link=figma.sample.link()))


def read(server, key):
    headers = {"Authorization": f"Bearer {key}"}
    return httpx.post(f"{server.url}/api/v1/tools/read_file", json={"link": sample.KEY}, headers=headers, timeout=60)


def test_a_backup_made_while_serving_restores_keys_tokens_and_copies_elsewhere(place, figma, key):
    file = place.folder / "backup.tar"
    with place.serve("--workers", "1", "--only", "web") as server:
        before = read(server, key).json()["text"]
        place.run("backup", str(file))
    assert file.stat().st_mode & 0o777 == 0o600
    assert figma.owner.token.encode() not in file.read_bytes()
    assert "already exists" in place.attempt("backup", str(file)).stderr
    assert "has users" in place.attempt("restore", str(file)).stderr

    with installation(**place.settings) as elsewhere:
        cut = elsewhere.folder / "cut.tar"
        cut.write_bytes(file.read_bytes()[:5000])
        assert "Can't read" in elsewhere.attempt("restore", str(cut)).stderr
        elsewhere.run("restore", str(file))
        figma.log.clear()
        with elsewhere.serve("--workers", "1", "--only", "web") as server:
            assert read(server, key).json()["text"] == before
        assert figma.log.count(tier=1) == 0


def test_a_server_with_the_wrong_key_refuses_to_start_and_destroys_nothing(place, key):
    place.settings["AICOVEN_ENCRYPTION_KEYS"] = "w" * 32
    refused = place.attempt("serve", "--port", "0")
    assert refused.returncode == 1
    assert "1 of the stored tokens can't be decrypted" in refused.stderr
    with place.serve("--workers", "1", "--only", "web", "--accept-lost-keys") as server:
        assert read(server, key).json()["error"]["kind"] == "reconnect_needed"
    del place.settings["AICOVEN_ENCRYPTION_KEYS"]
    with place.serve("--workers", "1", "--only", "web") as server:
        assert read(server, key).status_code == 200
