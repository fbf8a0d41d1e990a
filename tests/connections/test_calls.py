import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from django.db import connection
from django.utils import timezone

from aicoven.covens.models import Membership
from aicoven.errors import AICovenError, RateLimited, ReconnectNeeded, Unreachable
from connections import actions, credentials
from connections.calls import call_figma
from connections.jobs import renew_sign_ins
from connections.models import Account, Cooldown, Credential
from connections.sandbox import faults
from tests.agents import Agent, connect
from tests.connections.signing_in import offer_sign_in, sign_in

REFRESH = "*/oauth/refresh"


@pytest.fixture(autouse=True)
def app(settings, figma):
    offer_sign_in(settings, figma)


def name_of(key, account):
    account = Account.objects.select_related("credential").get(pk=account.pk)
    return call_figma(account, lambda figma: figma.meta(key), tier=3, subject=key).name


def refusal_of(account):
    return Credential.objects.get(accounts=account).refusal


def token_of(account):
    return credentials.open_credential(Credential.objects.get(accounts=account)).token


def at_once(jobs):
    start = threading.Barrier(len(jobs))

    def run(job):
        start.wait()
        try:
            return job()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(jobs)) as pool:
        return list(pool.map(run, jobs))


def test_four_kinds_of_403_get_four_messages_and_only_a_dead_token_marks_the_account(owner, figma):
    messages, marked = set(), []
    for text in ("Invalid token", "Token expired", "Invalid scope(s): a. Requires the b scope", "File not exportable"):
        account = connect(owner, figma.owner.token)
        figma.fail("*/meta", faults.error(403, text))
        with pytest.raises(AICovenError) as failure:
            name_of(figma.sample.key, account)
        messages.add(str(failure.value))
        marked.append(bool(refusal_of(account)))
    assert len(messages) == 4
    assert marked == [True, True, False, False]


@pytest.mark.parametrize(
    "fault",
    [faults.rate_limit(60), faults.error(500), faults.error(403, "Forbidden"), faults.html(403), faults.hang_up()],
)
def test_trouble_that_is_not_the_credentials_neither_marks_nor_refreshes_it(owner, figma, fault):
    account = sign_in(owner, figma, figma.owner)
    figma.fail("*/meta", fault, times=None)
    with pytest.raises(AICovenError):
        name_of(figma.sample.key, account)
    assert refusal_of(account) == ""
    assert figma.log.count(REFRESH) == 0


def test_a_dead_token_is_not_sent_again_until_it_is_replaced(owner, figma):
    token = figma.issue_token()
    account = connect(owner, token)
    figma.revoke(token)
    for _ in range(2):
        with pytest.raises(ReconnectNeeded, match="Replace Token"):
            name_of(figma.sample.key, account)
    assert figma.log.count("*/meta") == 1
    connect(owner, figma.owner.token)
    assert name_of(figma.sample.key, account) == figma.sample.name


def test_a_wait_of_four_days_holds_back_that_file_only(owner, figma):
    account, other = connect(owner, figma.owner.token), figma.add_file(name="Other")
    figma.fail("*/meta", faults.rate_limit(4 * 86400))
    for _ in range(2):
        with pytest.raises(RateLimited, match="4 days"):
            name_of(figma.sample.key, account)
    assert figma.log.count("*/meta") == 1
    assert name_of(other.key, account) == "Other"
    Cooldown.objects.update(until=timezone.now())
    assert name_of(figma.sample.key, account) == figma.sample.name


def test_a_refused_sign_in_is_refreshed_once_and_the_call_goes_on(owner, figma):
    account = sign_in(owner, figma, figma.owner)
    figma.expire(token_of(account))
    assert name_of(figma.sample.key, account) == figma.sample.name
    assert figma.log.count(REFRESH) == 1


def test_a_sign_in_known_to_have_expired_is_refreshed_before_the_request(owner, figma):
    account = sign_in(owner, figma, figma.owner)
    Credential.objects.update(expires_at=timezone.now())
    figma.log.clear()
    name_of(figma.sample.key, account)
    assert [request.path.rsplit("/")[-1] for request in figma.log] == ["refresh", "meta"]


def test_a_removed_app_asks_to_sign_in_again_and_doing_so_mends_it(owner, figma):
    account = sign_in(owner, figma, figma.owner)
    figma.remove_app(figma.owner)
    for _ in range(2):
        with pytest.raises(ReconnectNeeded, match="Sign In Again"):
            name_of(figma.sample.key, account)
    assert figma.log.count(REFRESH) == 1
    sign_in(owner, figma, figma.owner)
    assert name_of(figma.sample.key, account) == figma.sample.name


def test_a_refusal_that_outlasts_a_refresh_stands(owner, figma):
    account = sign_in(owner, figma, figma.owner)
    figma.fail("*/meta", faults.error(401, "Invalid token"), times=None)
    with pytest.raises(ReconnectNeeded, match="Sign In Again"):
        name_of(figma.sample.key, account)
    assert figma.log.count(REFRESH) == 1
    assert refusal_of(account)


@pytest.mark.parametrize("fault", [faults.rate_limit(1), faults.error(503), faults.hang_up()])
def test_an_outage_during_a_refresh_does_not_end_the_sign_in(owner, figma, fault):
    account = sign_in(owner, figma, figma.owner)
    figma.expire(token_of(account))
    figma.fail(REFRESH, fault, times=None)
    with pytest.raises((RateLimited, Unreachable)):
        name_of(figma.sample.key, account)
    assert refusal_of(account) == ""


def test_the_operators_wrong_client_secret_does_not_end_the_sign_in(owner, figma, settings):
    account = sign_in(owner, figma, figma.owner)
    figma.expire(token_of(account))
    settings.FIGMA_CLIENT_SECRET = "mistyped"
    with pytest.raises(Unreachable, match="FIGMA_CLIENT_SECRET"):
        name_of(figma.sample.key, account)
    assert refusal_of(account) == ""


def test_a_late_refusal_of_an_old_token_does_not_mark_a_newer_sign_in(owner, figma):
    account = sign_in(owner, figma, figma.owner)
    stale = Credential.objects.get()
    sign_in(owner, figma, figma.owner)
    credentials.note_refusal(stale, credentials.SIGN_IN_AGAIN)
    assert refusal_of(account) == ""


def test_two_covens_calling_through_one_expired_sign_in_share_one_refresh(transactional_db, owner, outsider, figma):
    elsewhere = Membership.objects.create(coven=outsider.coven, user=owner.user, role="owner")
    account = sign_in(owner, figma, figma.owner)
    actions.serve_in(elsewhere, account)
    agents = []
    for member in (owner, elsewhere):
        actions.choose(member, figma.sample.link())
        agents += [Agent(member)] * 4
    figma.expire(token_of(account))
    figma.fail(REFRESH, faults.delay(0.1))
    answers = at_once([lambda agent=agent: agent.call("read_comments", link=figma.sample.key) for agent in agents])
    assert len(answers) == 8
    assert figma.log.count(REFRESH) == 1


def test_calls_made_while_the_schedule_renews_do_not_fail(transactional_db, owner, figma):
    account = sign_in(owner, figma, figma.owner)
    Credential.objects.update(expires_at=timezone.now() + timedelta(days=1))
    figma.fail(REFRESH, faults.delay(0.1))
    results = at_once([renew_sign_ins, *[lambda: {name_of(figma.sample.key, account) for _ in range(5)}] * 4])
    assert results == [1, *[{figma.sample.name}] * 4]
    assert figma.log.count(REFRESH) == 1


def test_two_users_signed_in_with_one_login_both_keep_working(transactional_db, owner, member, figma):
    accounts = [sign_in(owner, figma, figma.owner), sign_in(member, figma, figma.owner)]
    calls = [lambda account=account: name_of(figma.sample.key, account) for account in accounts * 3]
    assert set(at_once(calls)) == {figma.sample.name}
    assert figma.log.count(REFRESH) == 0
    figma.expire(token_of(accounts[0]))
    assert set(at_once(calls)) == {figma.sample.name}
    assert figma.log.count(REFRESH) == 1


def test_a_refresh_in_the_middle_of_a_second_users_sign_in_fails_neither(owner, member, figma):
    first = sign_in(owner, figma, figma.owner)
    grant = figma.sign_in(figma.owner)
    assert name_of(figma.sample.key, first) == figma.sample.name  # its refresh ends the token just granted
    late = credentials.SignIn(figma.owner.id, grant.access_token, grant.refresh_token, grant.expires_in)
    second = actions.connect_sign_in(member.user, late)
    assert {name_of(figma.sample.key, account) for account in (first, second)} == {figma.sample.name}


def test_the_schedule_renews_only_what_is_due_and_goes_on_past_a_failure(owner, member, outsider, figma):
    ended, due = sign_in(owner, figma, figma.owner), sign_in(member, figma, figma.member)
    sign_in(outsider, figma, figma.outsider)
    for days, account in enumerate((ended, due), start=1):
        Credential.objects.filter(accounts=account).update(expires_at=timezone.now() + timedelta(days=days))
    figma.remove_app(figma.owner)
    assert renew_sign_ins() == 1
    assert "Sign In Again" in refusal_of(ended)
    assert name_of(figma.sample.key, due) == figma.sample.name
    assert renew_sign_ins() == 0
    assert figma.log.count(REFRESH) == 2
