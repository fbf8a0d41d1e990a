from playwright.sync_api import expect

from tests.browser.conftest import sign_in


def test_the_api_docs_call_a_tool_under_the_content_policy(page, agent, figma):
    page.goto("/api/v1/docs")
    page.get_by_role("button", name="Authorize").click()
    page.locator(".auth-container input").fill(agent.secret)
    page.get_by_role("button", name="Apply credentials").click()
    page.get_by_role("button", name="Close").last.click()
    page.get_by_text("/api/v1/tools/list_files").click()
    page.get_by_role("button", name="Try it out").click()
    page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text(figma.sample.key)


def test_a_model_is_declared_changed_and_removed(page, owner):
    sign_in(page, "owner")
    page.goto("/settings/models/")
    page.get_by_label("Model id").fill("gemma3:12b")
    page.get_by_role("button", name="Add Model").click()
    expect(page.get_by_label("What gemma3:12b reads")).to_have_value("True")
    page.get_by_label("What gemma3:12b reads").select_option("Not set")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Not set: text only", exact=False).first).to_be_visible()
    page.get_by_role("button", name="Remove gemma3:12b").click()
    expect(page.get_by_role("heading", name="No models yet")).to_be_visible()
