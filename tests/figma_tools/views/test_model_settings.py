import pytest
from django.urls import reverse

from figma_tools import declarations
from figma_tools.declarations import declare_model

PAGE = "/settings/models/"


@pytest.fixture
def browser(client, owner):
    client.force_login(owner.user)
    return client


def save(browser, model, reads_images):
    return browser.post(PAGE, {"model": model, "reads_images": reads_images}, follow=True)


def test_saving_another_spelling_changes_the_same_model(browser, owner):
    save(browser, "gemma3:12b", "True")
    save(browser, ' "google/gemma-3-12b-it" ', "False")
    assert list(owner.user.declarations.values_list("model", "reads_images")) == [("google/gemma-3-12b-it", False)]


def test_a_model_that_is_not_set_shows_what_will_be_decided(browser):
    assert "Not set: reads images, as Gemma 4" in save(browser, "gemma4:12b", "").text
    assert "Not set: text only, being of no known family" in save(browser, "gemma3:4b", "").text
    assert "Not set: reads images, as gemma3" in save(browser, "gemma3", "True").text


@pytest.mark.parametrize("model", ["", "///", "GGUF", "x" * 201])
def test_what_names_no_model_is_refused_beside_the_field(browser, owner, model):
    assert list(save(browser, model, "True").context["form"].errors) == ["model"]
    assert not owner.user.declarations.exists()


def test_a_full_list_can_be_changed_but_not_lengthened(browser, monkeypatch):
    monkeypatch.setattr(declarations, "MAX_DECLARATIONS", 1)
    save(browser, "seer", "True")
    assert "Remove one first" in save(browser, "scribe", "True").text
    assert "Saved seer" in save(browser, "seer", "False").text


def test_a_user_sees_and_removes_only_their_own(browser, owner, member):
    declare_model(member.user, "seer", reads_images=True)
    assert "seer" not in save(browser, "scribe", "True").text
    assert browser.post(reverse("tools:remove_model", args=[member.user.declarations.get().pk])).status_code == 404
    browser.post(reverse("tools:remove_model", args=[owner.user.declarations.get().pk]))
    assert not owner.user.declarations.exists()
