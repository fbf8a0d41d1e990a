import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection

from aicoven.covens.models import AuditEntry, Level, Membership, Role
from aicoven.crypto import generate_key
from aicoven.errors import (
    InvalidRequest,
    MissingScope,
    NotConnected,
    NotFound,
    ProjectsNeedToken,
    RateLimited,
    Unreachable,
)
from connections import actions, credentials, lookups
from connections.models import Account, Choice, Credential, CredentialKind
from connections.sandbox import faults
from connections.sandbox.zeplin.sample import SHORT_CODE
from tests.agents import connect
from tests.conftest import join
from tests.connections.signing_in import database_as_text, offer_sign_in, sign_in


@pytest.fixture(autouse=True)
def app(settings, figma):
    offer_sign_in(settings, figma)


@pytest.fixture
def account(owner, figma):
    return connect(owner, figma.owner.token)


@pytest.fixture
def co_owner(coven):
    return join(coven, "co-owner", Role.OWNER)


@pytest.mark.parametrize("pasted", ["{}", "  {}\r\n", '"{}"', "'{}'", "“{}”", "`{}`", "\ufeff{}\u200b", "\u00a0{}\t"])
def test_spaces_and_quotes_around_a_token_do_not_matter(owner, figma, pasted):
    account = actions.connect_token(owner.user, "figma", pasted.format(figma.owner.token))
    assert credentials.open_credential(account.credential).token == figma.owner.token
    assert (account.handle, account.email) == (figma.owner.handle, figma.owner.email)


@pytest.mark.parametrize("pasted", ["", '""', "two words", "figd_é", "figd_\x00", "x" * 5000])
def test_what_cannot_be_a_token_is_never_sent(owner, figma, pasted):
    with pytest.raises(InvalidRequest, match="doesn't look like a token"):
        actions.connect_token(owner.user, "figma", pasted)
    assert len(figma.log) == 0


def test_a_token_that_figma_does_not_accept_leaves_nothing_stored(owner, figma):
    expired = figma.issue_token()
    figma.expire(expired)
    nameless = figma.issue_token(without=["current_user:read"])
    for token, cause in (("figd_wrong", "invalid"), (expired, "expired"), (nameless, "current_user:read")):
        with pytest.raises(InvalidRequest, match=cause):
            actions.connect_token(owner.user, "figma", token)
    figma.fail("/v1/me", faults.html(200))
    with pytest.raises(Unreachable):
        actions.connect_token(owner.user, "figma", figma.owner.token)
    assert not Credential.objects.exists()


@pytest.mark.parametrize(
    ("status", "text"),
    [(403, "Invalid token"), (403, "Invalid scope(s): a"), (403, "Forbidden"), (400, "Not supported"), (404, "No")],
)
def test_however_figma_refuses_to_name_a_tokens_user_the_way_for_a_plan_token_is_told(owner, figma, status, text):
    figma.fail("/v1/me", faults.error(status, text))
    with pytest.raises(InvalidRequest, match=r"plan access token.*aicoven apply"):
        actions.connect_token(owner.user, "figma", figma.owner.token)


def test_no_column_holds_a_token_as_plain_text(account, member, figma):
    sign_in(member, figma, figma.member)
    stored = database_as_text()
    assert figma.member.handle in stored
    assert not [prefix for prefix in ("figd_", "figu_", "figur_") if prefix in stored]


def test_a_lost_encryption_key_is_named_and_connecting_again_mends_it(account, owner, figma, settings):
    settings.AICOVEN_ENCRYPTION_KEYS = [generate_key()]
    assert "AICOVEN_ENCRYPTION_KEYS" in credentials.problem_of(account.credential)
    assert credentials.problem_of(connect(owner, figma.owner.token).credential) == ""


def test_each_change_of_credential_keeps_the_choices_and_deletes_the_old_one(account, owner, figma):
    actions.choose(owner, figma.folder.link)
    for change, kind in (
        (lambda: sign_in(owner, figma, figma.owner), CredentialKind.SIGN_IN),
        (lambda: connect(owner, figma.issue_token()), CredentialKind.TOKEN),
        (lambda: connect(owner, figma.issue_token()), CredentialKind.TOKEN),
    ):
        before = Credential.objects.get().pk
        assert change() == account
        assert Credential.objects.get().kind == kind
        assert Credential.objects.get().pk != before
        assert Choice.objects.get().chosen_with == account


def test_a_replacement_from_another_login_is_refused(account, owner, figma):
    with pytest.raises(InvalidRequest, match="different Figma account"):
        actions.connect_token(owner.user, "figma", figma.member.token, replacing=account)
    assert credentials.open_credential(Credential.objects.get()).token == figma.owner.token


def test_a_shared_sign_in_goes_with_its_last_account(owner, member, figma):
    first, _ = sign_in(owner, figma, figma.owner), sign_in(member, figma, figma.owner)
    actions.disconnect_account(first)
    assert Credential.objects.count() == 1
    member.user.delete()
    assert not Credential.objects.exists()


def test_deleting_a_user_disconnects_their_accounts(account, owner, co_owner, figma):
    actions.choose(owner, figma.sample.link())
    owner.user.delete()
    assert not Choice.objects.exists()
    assert not Credential.objects.exists()
    assert AuditEntry.objects.get(action="choice.removed").actor == "owner"


def test_only_ones_own_account_can_serve(account, member):
    with pytest.raises(PermissionDenied):
        actions.serve_in(member, account)


def test_a_file_is_chosen_once_under_its_name_in_figma_without_a_tier_1_request(account, owner, figma):
    figma.log.clear()
    actions.choose(owner, f"https://www.figma.com/design/{figma.sample.key}/Another-name?node-id=1-2")
    choice = actions.choose(owner, figma.sample.key)
    assert Choice.objects.get() == choice
    assert (choice.kind, choice.key, choice.name) == ("file", figma.sample.key, figma.sample.name)
    assert figma.log.by_tier() == {3: 2}
    assert AuditEntry.objects.filter(action="choice.added", coven=owner.coven, user=owner.user).count() == 1


def test_a_branch_is_checked_and_chosen_by_its_own_key(account, owner, figma):
    branch = figma.add_branch(figma.sample.key)
    choice = actions.choose(owner, f"https://www.figma.com/proto/{figma.sample.key}/branch/{branch.key}/x?node-id=1-2")
    assert choice.key == branch.key
    assert figma.log.count(file=figma.sample.key) == 0


def test_a_key_with_punctuation_is_refused_before_any_request(account, owner, figma):
    figma.log.clear()
    with pytest.raises(InvalidRequest):
        actions.choose(owner, f"{figma.sample.key}/../other")
    assert len(figma.log) == 0


def test_a_colleagues_account_does_not_open_a_file_for_the_owner(owner, member, figma):
    connect(member, figma.member.token)
    with pytest.raises(NotConnected):
        actions.choose(owner, figma.sample.link())
    connect(owner, figma.outsider.token)
    with pytest.raises(NotFound):
        actions.choose(owner, figma.sample.link())
    assert figma.log.count("*/meta", user=figma.member.id) == 0
    assert not Choice.objects.exists()


def test_the_first_serving_account_that_opens_the_file_chooses_it(owner, figma):
    connect(owner, figma.outsider.token)
    second = connect(owner, figma.owner.token)
    assert actions.choose(owner, figma.sample.link()).chosen_with == second


def test_a_missing_scope_is_told_rather_than_another_accounts_not_found(owner, figma):
    connect(owner, figma.outsider.token)
    connect(owner, figma.issue_token(without=["file_metadata:read"]))
    with pytest.raises(MissingScope, match="file_metadata:read"):
        actions.choose(owner, figma.sample.link())


def test_a_project_needs_a_token(owner, figma):
    sign_in(owner, figma, figma.owner)
    with pytest.raises(ProjectsNeedToken):
        actions.choose(owner, figma.folder.link)
    assert figma.log.count("/v2/*") == 0
    connect(owner, figma.member.token)
    choice = actions.choose(owner, figma.folder.link)
    assert (choice.kind, choice.name) == ("project", figma.folder.name)


def test_an_owner_demoted_while_figma_answers_chooses_nothing(transactional_db, account, owner, figma):
    def demote():
        Membership.objects.filter(pk=owner.pk).update(role=Role.MEMBER)
        connection.close()  # this is the stand-in's thread

    figma.on_request("*/meta", demote)
    with pytest.raises(PermissionDenied):
        actions.choose(owner, figma.sample.link())
    assert not Choice.objects.exists()


def test_choices_and_lookups_have_limits(account, owner, figma, monkeypatch):
    monkeypatch.setattr(actions, "MAX_CHOICES", 1)
    actions.choose(owner, figma.sample.link())
    with pytest.raises(InvalidRequest, match="can have 1 choices"):
        actions.choose(owner, figma.folder.link)
    assert Choice.objects.count() == 1
    monkeypatch.setattr(lookups, "MAX_LOOKUPS_PER_MINUTE", 1)
    with pytest.raises(RateLimited):
        actions.choose(owner, figma.sample.link())


def test_any_zeplin_link_chooses_its_project(owner, zeplin):
    connect(owner, zeplin.owner.token, "zeplin")
    for link in (zeplin.sample.link, zeplin.sample.screens[0].link, f"https://zpl.io/{SHORT_CODE}"):
        actions.choose(owner, link)
    assert list(Choice.objects.values_list("vendor", "kind", "key", "name")) == [
        ("zeplin", "project", zeplin.sample.id, zeplin.sample.name)
    ]


def test_a_token_is_sent_only_to_the_vendor_it_was_given_for(owner, figma, zeplin):
    with pytest.raises(InvalidRequest, match="Zeplin says"):
        actions.connect_token(owner.user, "zeplin", "wrong")
    connect(owner, zeplin.owner.token, "zeplin")
    with pytest.raises(NotConnected, match="Figma"):
        actions.choose(owner, figma.sample.link())
    assert len(figma.log) == 0


def test_disconnecting_removes_its_choices_though_a_plain_member_still_serves(account, owner, member, figma):
    connect(member, figma.member.token)
    actions.choose(owner, figma.sample.link())
    actions.disconnect_account(account)
    assert not Choice.objects.exists()
    assert Account.objects.get().user == member.user
    assert Credential.objects.count() == 1


def test_choices_pass_to_another_owners_account_and_go_with_that(account, owner, co_owner, figma):
    heir = connect(co_owner, figma.member.token)
    actions.choose(owner, figma.sample.link())
    actions.disconnect_account(account)
    assert Choice.objects.get().chosen_with == heir
    actions.disconnect_account(heir)
    assert not Choice.objects.exists()


def test_another_owners_zeplin_account_keeps_no_figma_choice(account, owner, co_owner, figma, zeplin):
    connect(co_owner, zeplin.member.token, "zeplin")
    actions.choose(owner, figma.sample.link())
    actions.disconnect_account(account)
    assert not Choice.objects.exists()


def test_raising_the_level_is_the_agreement_of_that_owner_alone(owner, co_owner, member):
    def agreeing():
        return list(Membership.objects.filter(allows_comments=True))

    actions.set_level(owner, Level.COMMENT)
    actions.set_level(co_owner, Level.COMMENT)
    assert agreeing() == [owner]
    actions.set_level(owner, Level.READ)
    actions.set_level(co_owner, Level.COMMENT)
    assert agreeing() == [co_owner]
