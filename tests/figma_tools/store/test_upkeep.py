"""When copies stay, and when they go."""

import errno
import os
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone

from aicoven.covens.models import Membership, Role
from connections import actions
from connections.models import Account, Choice
from connections.sandbox import sample
from figma_tools.store import memory
from figma_tools.store.models import Copy
from figma_tools.store.upkeep import make_room, prune_store

FRAME = sample.MOBILE


@pytest.fixture
def copy(read):
    read(FRAME)
    return Copy.objects.get()


def restart():
    memory._remembered.clear()


def is_gone(copy):
    return not Copy.objects.filter(pk=copy.pk).exists() and not default_storage.exists(copy.path)


def test_a_copy_survives_a_restart(read, copy, figma):
    restart()
    assert read(FRAME).layer().id == FRAME
    assert figma.log.count(tier=1) == 1


@pytest.mark.parametrize("remains", [None, b"cut"])
def test_a_copy_whose_bytes_are_lost_is_read_again(read, copy, remains):
    default_storage.delete(copy.path)
    if remains:
        default_storage.save(copy.path, ContentFile(remains))
    restart()
    assert read(FRAME).layer().id == FRAME
    assert is_gone(copy)


def test_a_full_disk_does_not_fail_a_read(read, monkeypatch):
    def refuse(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("django.core.files.storage.FileSystemStorage._save", refuse)
    assert read(FRAME).layer().id == FRAME
    assert not Copy.objects.exists()


def test_copies_go_with_the_account(copy):
    actions.disconnect_account(Account.objects.get())
    assert is_gone(copy)


def test_copies_go_when_the_account_stops_serving(copy, owner):
    actions.stop_serving(owner, Account.objects.get())
    assert is_gone(copy)


def test_copies_stay_until_no_coven_reaches_the_file(copy, owner, outsider, figma):
    elsewhere = Membership.objects.create(coven=outsider.coven, user=owner.user, role=Role.OWNER)
    actions.serve_in(elsewhere, Account.objects.get())
    actions.choose(elsewhere, figma.sample.link())
    Choice.objects.filter(coven=owner.coven).delete()
    assert not is_gone(copy)
    Choice.objects.all().delete()
    assert is_gone(copy)


def test_copies_go_with_the_project_that_held_their_file(read, owner, figma):
    Choice.objects.all().delete()
    actions.choose(owner, figma.folder.link)
    read(FRAME)
    copy = Copy.objects.get()
    prune_store()
    assert not is_gone(copy)
    Choice.objects.all().delete()
    assert is_gone(copy)


def test_copies_expire(read, copy, figma, settings):
    Copy.objects.update(created_at=timezone.now() - timedelta(days=settings.AICOVEN_STORE_DAYS, minutes=1))
    read(FRAME)
    assert figma.log.count(tier=1) == 2
    prune_store()
    assert is_gone(copy)


def test_the_copy_used_longest_ago_makes_room(read, copy, settings):
    read(sample.DESKTOP)
    settings.AICOVEN_STORE_MEGABYTES = 1
    assert make_room(2**20 - sum(one.size for one in Copy.objects.all()) + 1)
    assert is_gone(copy)
    assert Copy.objects.count() == 1


def test_bytes_left_by_a_crash_are_swept(copy):
    for name in ("copies/old", "copies/new"):
        default_storage.save(name, ContentFile(b"x"))
    os.utime(default_storage.path("copies/old"), (0, 0))
    os.utime(default_storage.path(copy.path), (0, 0))
    prune_store()
    assert [default_storage.exists(name) for name in ("copies/old", "copies/new", copy.path)] == [False, True, True]
