import sys
from datetime import timedelta
from pydoc import locate

import pytest
from django.contrib.auth.models import User
from django.utils import timezone
from django_q.models import Schedule

from aicoven.cli import doctor, jobs, main, people, rotation
from aicoven.covens.keys import find_key
from aicoven.errors import OperatorError, UnreadableCredential
from connections import credentials, encryption_keys
from connections.encryption_keys import keyring, keys_path, tokens_by_key
from connections.models import Cooldown, Credential

OLD, NEW = "o" * 32, "n" * 32


@pytest.fixture(autouse=True)
def started(monkeypatch, settings, tmp_path, db):
    """Django is loaded already, and these tests get a keys file of their own."""
    settings.AICOVEN_DATA_DIR = tmp_path
    for module in (people, rotation):
        monkeypatch.setattr(module, "start", lambda: None)


def test_help_lists_our_commands(monkeypatch, capsys):
    monkeypatch.setattr(sys, "argv", ["aicoven"])
    monkeypatch.setattr("os.umask", lambda mask: None)
    monkeypatch.setenv("DJANGO_SETTINGS_MODULE", "tests.settings")
    with pytest.raises(SystemExit, match="0"):
        main()
    assert {"serve", "demo", "apply", "key", "user", "doctor"} < set(capsys.readouterr().out.split())


@pytest.mark.parametrize(("loop", "kind"), [(False, "member"), (True, "loop")])
def test_a_new_key_stands_alone_on_standard_output(owner, capsys, loop, kind):
    people.create_api_key(coven="acme", member="owner", loop=loop, name="CI")
    key = find_key(capsys.readouterr().out.removesuffix("\n"))
    assert (key.member, key.kind) == (owner, kind)


@pytest.mark.parametrize(
    ("coven_slug", "username", "hint"),
    [("acne", "owner", "The covens are: acme, other"), ("acme", "outsider", "Its members are: owner")],
)
def test_a_key_for_nobody_is_refused_with_what_there_is(owner, outsider, coven_slug, username, hint):
    with pytest.raises(OperatorError, match=hint):
        people.create_api_key(coven=coven_slug, member=username, loop=False, name="CI")


def test_a_user_link_creates_the_user_once_and_without_a_password(client, capsys):
    people.print_user_link(username="ann")
    people.print_user_link(username=" ann ")
    assert not User.objects.get().has_usable_password()
    assert b'type="password"' in client.get(capsys.readouterr().out.split()[0], follow=True).content


@pytest.mark.parametrize("username", ["", "ann smith", "a" * 151])
def test_a_name_that_nobody_could_sign_in_with_is_refused(username):
    with pytest.raises(OperatorError, match="can't be a username"):
        people.print_user_link(username=username)


def test_schedules_are_installed_once_and_each_names_a_function_that_runs():
    Schedule.objects.create(name="aicoven:gone", func="gone")
    jobs.install_schedules()
    jobs.install_schedules()
    assert sorted(Schedule.objects.values_list("func", flat=True)) == sorted(jobs.MINUTES_BETWEEN)
    for name in jobs.MINUTES_BETWEEN:
        locate(name)()


def test_pruning_keeps_what_has_not_expired():
    for subject, minutes in [("over", -1), ("running", 1)]:
        Cooldown.objects.create(subject=subject, tier=1, until=timezone.now() + timedelta(minutes=minutes))
    jobs.prune_expired()
    assert Cooldown.objects.get().subject == "running"


def token_of(credential):
    return credentials.reload_secret(credential).token


def test_rotation_moves_every_token_to_a_new_key_in_the_file():
    stored = credentials.store_token("figd_one")
    [old_id] = keyring().ids
    rotation.rotate_keys()
    assert keyring().ids[1:] == [old_id]
    keys_path().write_text(keys_path().read_text().split()[0])
    assert token_of(stored) == "figd_one"


def test_rotation_of_keys_in_the_environment_needs_a_new_one_first(settings):
    settings.AICOVEN_ENCRYPTION_KEYS = [OLD]
    stored = credentials.store_token("figd_one")
    with pytest.raises(OperatorError, match="holds one key"):
        rotation.rotate_keys()
    settings.AICOVEN_ENCRYPTION_KEYS = [NEW, OLD]
    assert "Run `aicoven rotate-keys`" in list(doctor._keys())[-1].text
    rotation.rotate_keys()
    settings.AICOVEN_ENCRYPTION_KEYS = [NEW]
    assert token_of(stored) == "figd_one"
    assert not keys_path().exists()


def test_rotation_never_writes_back_a_token_that_a_refresh_has_replaced():
    stored, old_ring = credentials.store_token("figu_dead"), keyring()
    encryption_keys.add_key()
    ring = keyring()

    def refresh_meanwhile(sealed):
        del ring.open
        Credential.objects.update(sealed_token=old_ring.seal("figu_live"))
        return ring.open(sealed)

    ring.open = refresh_meanwhile
    assert credentials.reseal_credentials() == 0
    assert credentials.reseal_credentials() == 1
    assert token_of(stored) == "figu_live"
    assert list(tokens_by_key()) == ring.ids[:1]


def test_a_missing_keys_file_is_not_replaced_and_putting_it_back_mends_everything():
    stored = credentials.store_token("figd_one")
    kept = keys_path().rename(keys_path().with_name("kept"))
    for attempt in (lambda: token_of(stored), lambda: credentials.store_token("figd_two")):
        with pytest.raises(UnreadableCredential, match="operator"):
            attempt()
    with pytest.raises(OperatorError, match="Nothing was changed"):
        rotation.rotate_keys()
    assert not keys_path().exists()
    kept.rename(keys_path())
    assert token_of(stored) == "figd_one"
