import io
from contextlib import suppress

import pytest
from django.contrib.auth.models import User
from django.core.management import CommandError, call_command
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from aicoven.covens.models import ApiKey, AuditEntry, Coven, Membership
from aicoven.errors import InvalidRequest
from connections import config
from connections.access import serving_accounts
from connections.models import Account, Choice, Connection, Credential
from connections.sandbox import sample
from tests.agents import Agent, connect
from tests.connections.signing_in import database_as_text

FILE = f"""\
secrets:
  acme_token: ${{ACME_TOKEN}}
design_sources:
  figma-acme:
    vendor: figma
    auth: acme_token
    owner: owner1
    display_name: Acme désign
covens:
  studio:
    name: Studio
    owners: [owner1]
    members: [member1]
    design_sources: [figma-acme]
    agents_can: comment
    choices:
      - https://www.figma.com/design/{sample.KEY}/Ferry-app
      - https://www.figma.com/files/folder/555
"""
SECOND = (
    FILE.replace("studio", "second")
    .replace("figma-acme", "figma-second")
    .replace("acme_token", "second_token")
    .replace("ACME_TOKEN", "SECOND_TOKEN")
)
SHARING = "  sharing:\n    owners: [owner1]\n    design_sources: [figma-acme]\n"
INLINE = "s3cret-written-inline"


@pytest.fixture(autouse=True)
def variables(db, monkeypatch, figma):
    monkeypatch.setenv("ACME_TOKEN", figma.owner.token)
    monkeypatch.setenv("SECOND_TOKEN", figma.member.token)


def apply(text, **options):
    return config.apply(text.encode(), **options)


def faults_of(text):
    before = database_as_text()
    with pytest.raises(config.FaultyFile) as failure:
        apply(text)
    assert database_as_text() == before
    return str(failure.value).splitlines()


def member_of(slug, username="owner1"):
    return Membership.objects.get(coven__slug=slug, user__username=username)


def test_the_file_becomes_a_coven_without_a_request_or_a_stored_token(figma):
    apply(FILE)
    coven = Coven.objects.get()
    assert (coven.slug, coven.name, coven.level, coven.declared) == ("studio", "Studio", "comment", True)
    assert set(coven.memberships.values_list("user__username", "role", "allows_comments")) == {
        ("owner1", "owner", True),
        ("member1", "member", False),
    }
    assert set(coven.choices.values_list("kind", "key", "name")) == {
        ("file", sample.KEY, "Ferry app"),
        ("project", "555", "555"),
    }
    assert Connection.objects.get().member == member_of("studio")
    assert not any(user.has_usable_password() for user in User.objects.all())
    assert len(figma.log) == 0
    assert figma.owner.token not in database_as_text()


def test_applying_again_changes_nothing():
    apply(FILE)
    before = database_as_text()
    assert apply(FILE) == []
    assert database_as_text() == before


def test_a_dry_run_lists_the_changes_that_it_does_not_make():
    planned = apply(FILE, dry_run=True)
    assert not User.objects.exists()
    assert not AuditEntry.objects.exists()
    assert planned == apply(FILE) != []


@pytest.mark.parametrize(
    "saved",
    [
        FILE.encode("utf-8-sig"),
        FILE.encode("utf-16"),
        FILE.replace("\n", "\r\n").encode(),
        FILE.replace("\n", "  \n").encode(),
        f"---\n{FILE}\n...\n".encode(),
        FILE.replace("[owner1]", "owner1").encode(),
        FILE.replace("[member1]", "[member1, owner1, member1]").encode(),
        FILE.replace("vendor: figma", "vendor: Figma").replace("${ACME_TOKEN}", '"${ACME_TOKEN}"').encode(),
        FILE.replace("    name: Studio", "    <<: {name: Studio, agents_can: read}").encode(),
        f"{FILE}      - <https://figma.com/file/{sample.KEY}?node-id=1-2>\n".encode(),
    ],
    ids=range(10),
)
def test_the_file_as_people_save_it_means_the_same(saved):
    apply(FILE)
    assert config.apply(saved) == []


def test_names_that_look_like_numbers_or_truth_values_stay_as_written():
    apply("covens:\n  007:\n    name: 1.10\n    owners: [no, 0x1F, 2024-01-01]\n")
    assert Coven.objects.values_list("slug", "name").get() == ("007", "1.10")
    assert set(User.objects.values_list("username", flat=True)) == {"no", "0x1F", "2024-01-01"}


@pytest.mark.parametrize(
    ("old", "new", "fault"),
    [
        ("auth: acme_token", "auth: other", "line 6: design_sources.figma-acme.auth: must be a name under secrets"),
        ("${ACME_TOKEN}", INLINE, "line 2: secrets.acme_token: A token can't be written inline"),
        ("ACME_TOKEN", "UNSET", "line 2: secrets.acme_token: The environment variable UNSET is not set"),
        ("vendor: figma", "vendor: sketch", "line 5: design_sources.figma-acme.vendor: 'sketch' is unknown"),
        ("[figma-acme]", "[nope]", "line 14: covens.studio.design_sources[0]: The source 'nope' is unknown"),
        ("owner: owner1", "owner: stranger", "line 14: covens.studio.design_sources[0]: The source figma-acme belongs"),
        ("[member1]", "[Owner1]", "line 10: covens.studio: The username Owner1 differs from owner1 only in case"),
        ("[member1]", "[two words]", "line 13: covens.studio.members[0]: A username is"),
        ("[owner1]\n    members: [member1]", "[]\n    members: [owner1]", "line 12: covens.studio.owners: A coven"),
        ("agents_can: comment", "agents_can: write", "line 15: covens.studio.agents_can: 'write' is unknown"),
        ("choices:", "choises:", "line 16: covens.studio.choises: is not a known setting. Did you mean choices?"),
        ("members: [member1]", "name: Again", "line 13: covens.studio.name: is given twice, first on line 11"),
        ("name: Studio", "name: [Studio]", "line 11: covens.studio.name: must be a single value"),
        ("name: Studio", 'name: "a\\0b"', "line 11: covens.studio.name: must be plain text"),
        ("  studio:", "  my studio:", "line 10: covens.my studio: A coven's slug is"),
        ("www.figma.com/files/folder/555", "example.com/", "line 18: covens.studio.choices[1]: This is not a Figma"),
        ("www.figma.com/files/folder/555", "zpl.io/abc123", "line 18: covens.studio.choices[1]: Only Zeplin can"),
        ("    vendor", "\tvendor", "line 5: This is not valid YAML"),
        (FILE, "# nothing\n", "line 1: The file is empty"),
        (FILE, "just words", "line 1: must be a mapping"),
    ],
    ids=range(20),
)
def test_each_fault_is_named_with_its_place(old, new, fault):
    [found] = faults_of(FILE.replace(old, new))
    assert found.startswith(fault)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("${ACME_TOKEN}", INLINE),
        ("${ACME_TOKEN}", f'"{INLINE}'),
        ("${ACME_TOKEN}", "${figd_s3cret}"),
        ("auth: acme_token", f"auth: {INLINE}"),
        ("auth: acme_token", f"token: {INLINE}"),
        ("auth: acme_token", f"auth: {{token: {INLINE}}}"),
        ("auth: acme_token", f"auth: {INLINE}: x"),
        ("[figma-acme]", "[figd_s3cret]"),
        ("[figma-acme]", "[acv_s3cret]"),
        ("[figma-acme]", "[eyJhbGci.eyJzdWIi.s3cret]"),
    ],
)
def test_a_token_written_in_the_file_is_never_repeated(old, new):
    assert "s3cret" not in "".join(faults_of(FILE.replace(old, new)))


def test_no_break_spaces_from_a_web_page_are_spaces():
    assert apply(FILE.replace(" ", "\u00a0"), dry_run=True) == apply(FILE)


def test_a_name_that_begins_with_figma_is_not_taken_for_a_token():
    [fault] = faults_of(FILE.replace("acme_token", "figma_access_token").replace("ACME_TOKEN", "figma_variable"))
    assert fault == "line 2: secrets.figma_access_token: The environment variable figma_variable is not set."


def test_all_faults_come_at_once_and_a_coven_made_in_the_browser_is_one(coven):
    broken = FILE.replace("studio", coven.slug).replace("ACME_TOKEN", "UNSET").replace("comment", "write")
    assert [fault.split(":")[0] for fault in faults_of(broken)] == ["line 2", "line 10", "line 15"]


def test_a_secret_removed_while_in_use_is_a_fault():
    apply(FILE)
    [fault] = faults_of(FILE.replace("  acme_token: ${ACME_TOKEN}\n", ""))
    assert "auth: The secret acme_token was removed while this source still uses it" in fault


@pytest.mark.parametrize(
    "content", [b"[" * 5000, b"covens: &a {<<: *a}", b"#" * (config.MAX_FILE_BYTES + 1), b"\xe9"], ids=range(4)
)
def test_a_file_too_deep_too_large_or_not_text_is_refused(content):
    with pytest.raises(InvalidRequest):
        config.apply(content)


@settings(derandomize=True, max_examples=60, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.integers(0, len(FILE)), st.integers(0, 30), st.text(" \n:-[]{}&*!|>'\"#?~<a1é", max_size=6))
def test_a_mangled_file_is_applied_or_refused_but_never_crashes(start, length, inserted):
    with suppress(InvalidRequest):
        apply(FILE[:start] + inserted + FILE[start + length :], dry_run=True)
    assert not Coven.objects.exists()


def test_what_leaves_the_file_leaves_the_coven():
    apply(FILE)
    Agent(member_of("studio", "member1"))
    apply("covens:\n  studio:\n    owners: [owner1]\n")
    assert Membership.objects.values_list("user__username", "allows_comments").get() == ("owner1", False)
    assert not any(model.objects.exists() for model in (Choice, Account, Credential, ApiKey))


def test_an_owner_made_a_member_must_agree_to_posting_themselves():
    apply(FILE)
    apply(FILE.replace("owners: [owner1]", "owners: [member1]").replace("members: [member1]", "members: [owner1]"))
    assert Membership.objects.get(allows_comments=True).user.username == "member1"


def test_a_members_own_account_is_left_alone(figma):
    apply(FILE)
    own = connect(member_of("studio", "member1"), figma.member.token)
    assert apply(FILE) == []
    assert own.connections.exists()


def test_covens_outside_the_file_keep_their_sources_and_secrets():
    apply(FILE + SHARING)
    apply(SECOND)
    apply("covens:\n  studio:\n    owners: [owner1]\n")
    served = {slug: [a.label for a in serving_accounts(member_of(slug))] for slug in ("studio", "sharing", "second")}
    assert served == {"studio": [], "sharing": ["figma-acme"], "second": ["figma-second"]}


def test_a_source_cannot_be_redefined_under_a_coven_outside_the_file():
    apply(FILE + SHARING)
    changed = FILE.replace("ACME_TOKEN", "SECOND_TOKEN")
    [fault] = faults_of(changed)
    assert "also serves sharing" in fault
    apply(changed + SHARING)
    assert Credential.objects.get().variable == "SECOND_TOKEN"
    assert Connection.objects.count() == 2


def test_sources_are_tried_in_the_order_listed():
    both = FILE.replace("covens:", "  other: {vendor: figma, auth: acme_token, owner: owner1}\ncovens:")
    for order in (["figma-acme", "other"], ["other", "figma-acme"]):
        apply(both.replace("[figma-acme]", str(order)))
        assert [account.label for account in serving_accounts(member_of("studio"))] == order


def test_the_variable_is_read_at_each_use_and_a_missing_one_stops_only_its_covens(transactional_db, monkeypatch, figma):
    apply(FILE)
    apply(SECOND)
    studio, second = Agent(member_of("studio")), Agent(member_of("second"))
    assert config.sources_out_of_service() == []
    monkeypatch.delenv("ACME_TOKEN")
    [report] = config.sources_out_of_service()
    assert all(word in report for word in ("figma-acme", "ACME_TOKEN", "studio"))
    assert studio.fail("read_comments", link=sample.KEY)["kind"] == "reconnect_needed"
    second.call("read_comments", link=sample.KEY)
    monkeypatch.setenv("ACME_TOKEN", "figd_wrong")
    assert "ACME_TOKEN" in studio.fail("read_comments", link=sample.KEY)["message"]
    monkeypatch.setenv("ACME_TOKEN", figma.owner.token)
    studio.call("read_comments", link=sample.KEY)


def test_the_command_reports_changes_and_fails_on_faults(tmp_path):
    path, output = tmp_path / "covens.yaml", io.StringIO()
    with pytest.raises(CommandError, match="No such file"):
        call_command("apply", str(path))
    path.write_text(FILE.replace("comment", "write"))
    with pytest.raises(CommandError, match=r"has 1 fault, so nothing was changed\.\n  line 15"):
        call_command("apply", str(path))
    path.write_text(FILE)
    for arguments in (["--dry-run"], [], []):
        call_command("apply", str(path), *arguments, stdout=output)
    endings = [line for line in output.getvalue().splitlines() if line.endswith(".")]
    assert endings == ["Dry run: 10 changes would be made.", "Made 10 changes.", "Nothing to change."]
