"""An old copy never passes for a current one."""

from datetime import timedelta

import pytest
from django.utils import timezone

from aicoven.errors import Forbidden, InvalidRequest, MissingScope, NotFound, RateLimited, ReconnectNeeded, Unreachable
from connections.sandbox import faults, sample
from figma_tools.store.models import Copy, KnownFile
from tests.agents import connect

FRAME = sample.MOBILE


def rename(figma, **how):
    return figma.edit(sample.KEY, FRAME, {"name": "Edited"}, **how)


@pytest.mark.parametrize("new_version", [True, False])
def test_an_edit_shows_in_the_next_read(read, figma, new_version):
    read(FRAME)
    rename(figma, new_version=new_version)
    snapshot = read(FRAME)
    assert (snapshot.layer().name, snapshot.warning) == ("Edited", "")


def test_every_answer_from_a_copy_is_confirmed(read, figma):
    for _ in range(3):
        assert read(FRAME).warning == ""
    assert figma.log.count("*/meta") == 3


@pytest.mark.parametrize("new_version", [True, False])
def test_content_that_trails_the_metadata_is_not_kept_as_current(read, figma, new_version):
    rename(figma, trailing=True, new_version=new_version)
    assert "may not show that edit" in read(FRAME).warning
    figma.sample.catch_up()
    snapshot = read(FRAME)
    assert (snapshot.layer().name, snapshot.warning) == ("Edited", "")


def test_content_that_always_differs_from_the_metadata_stops_costing_quota(read, figma):
    rename(figma, trailing=True)
    read(FRAME)
    KnownFile.objects.update(changed_at=timezone.now() - timedelta(minutes=2))
    for _ in range(3):
        read(FRAME)
    assert figma.log.count(tier=1) == 2


@pytest.mark.parametrize(("fault", "reason"), [(faults.rate_limit(60), "rate limit"), (faults.html(502), "502")])
def test_a_failed_check_gives_the_copy_with_its_age_and_the_reason(read, figma, fault, reason):
    read(FRAME)
    KnownFile.objects.update(checked_at=timezone.now() - timedelta(hours=3))
    figma.fail("*/meta", fault)
    warning = read(FRAME).warning
    assert "3 hours ago" in warning
    assert reason in warning
    assert figma.log.count(tier=1) == 1


def test_an_unconfirmed_copy_serves_for_a_day_at_most(read, figma):
    read(FRAME)
    KnownFile.objects.update(checked_at=timezone.now() - timedelta(hours=25))
    figma.fail("*/meta", faults.html(502))
    with pytest.raises(Unreachable):
        read(FRAME)


def test_a_changed_file_that_cannot_be_read_gives_the_copy_headed_by_that(read, figma):
    old = read(FRAME).version
    new = rename(figma)
    figma.fail("*/nodes", faults.rate_limit(3600))
    snapshot = read(FRAME)
    assert (snapshot.version, snapshot.current_version) == (old, new)
    assert "has changed" in snapshot.warning
    assert "1 hour" in snapshot.warning


def test_a_copy_known_to_be_old_is_not_given_in_an_outage(read, figma):
    read(FRAME)
    rename(figma)
    figma.fail("*/nodes", faults.html(502))
    with pytest.raises(Unreachable):
        read(FRAME)


def test_a_limit_with_no_copy_is_a_limit(read, figma):
    figma.fail("*/nodes", faults.rate_limit(3600))
    with pytest.raises(RateLimited):
        read(FRAME)


def test_lost_access_ends_service_and_deletes_the_copy(read, figma):
    read(FRAME)
    figma.sample.users = set()
    with pytest.raises(NotFound):
        read(FRAME)
    assert not Copy.objects.exists()


@pytest.mark.parametrize(
    ("status", "text", "error"),
    [
        (403, "Forbidden", Forbidden),
        (401, "Invalid token", ReconnectNeeded),
        (403, "Invalid scope(s): a. This endpoint requires the file_metadata:read scope", MissingScope),
    ],
)
def test_no_copy_answers_after_a_refusal_even_in_an_outage(read, figma, status, text, error):
    read(FRAME)
    figma.fail("*/meta", faults.error(status, text))
    with pytest.raises(error):
        read(FRAME)
    figma.fail("*/meta", faults.html(502))
    with pytest.raises((Unreachable, ReconnectNeeded)):
        read(FRAME)


def test_copies_are_never_shared_between_accounts(read, member, figma):
    read(FRAME)
    connect(member, figma.outsider.token)
    figma.fail("*/meta", faults.rate_limit(60))
    with pytest.raises(NotFound):
        read(FRAME, member=member)


def test_a_past_version_is_read_and_never_passes_for_the_current_one(read, figma):
    old = figma.sample.version
    new = rename(figma)
    past = read(FRAME, version=old)
    assert (past.version, past.current_version) == (old, new)
    assert past.layer().name != "Edited"
    assert read(FRAME).layer().name == "Edited"
    read(FRAME, version=old)
    assert figma.log.count(tier=1) == 2


def test_an_unknown_version_costs_no_copy(read, figma):
    read(FRAME)
    with pytest.raises((NotFound, InvalidRequest)):
        read(FRAME, version="404")
    assert Copy.objects.count() == 1


@pytest.mark.parametrize("new_version", [True, False])
def test_a_cursor_stays_on_the_content_where_it_began(read, figma, new_version):
    first = read(FRAME)
    rename(figma, new_version=new_version)
    read(FRAME)
    assert read(FRAME, version=first.version, mark=first.mark).layer() == first.layer()


def test_a_cursor_whose_content_is_gone_says_so(read, figma):
    first = read(FRAME)
    rename(figma, new_version=False)
    Copy.objects.all().delete()
    with pytest.raises(InvalidRequest, match="without a cursor"):
        read(FRAME, version=first.version, mark=first.mark)
