"""The protocol's own clients and checks, against `aicoven serve` with two workers."""

import asyncio
import json
import shutil
import subprocess
from contextlib import asynccontextmanager, closing
from http.client import HTTPConnection
from pathlib import Path

import httpx2
import pytest
from mcp import Client
from mcp.client.auth import OAuthClientProvider
from mcp.client.streamable_http import streamable_http_client
from mcp.shared.auth import AuthorizationCodeResult, OAuthClientMetadata
from playwright.async_api import async_playwright

from benchmarks.harness import served
from tests.conftest import PASSWORD
from tests.figma_tools.api.calls import sample_calls
from tests.figma_tools.api.clients.loopback import listening
from tests.figma_tools.api.speakers import HANDSHAKE, STATELESS
from tests.figma_tools.oauth.flow import query_of
from tests.node import node_package, run_node

SCENARIOS = {
    HANDSHAKE: ["server-initialize", "ping", "tools-list", "dns-rebinding-protection"],
    STATELESS: ["server-stateless", "http-header-validation", "tools-list", "caching", "dns-rebinding-protection"],
}
# These need the suite's own diagnostic tools, or prompts and resources, which this server doesn't offer.
NOT_APPLICABLE = {
    "sep-2575-server-rejects-undeclared-capability",
    "sep-2575-missing-capability-http-400",
    "sep-2575-http-server-no-independent-requests-on-stream",
    "sep-2575-server-no-log-without-loglevel",
    "sep-2549-prompts-list-caching-hints",
    "sep-2549-resources-list-caching-hints",
    "sep-2549-resources-templates-list-caching-hints",
}


@pytest.fixture(scope="module")
def bench():
    with served("--workers", "2") as bench:
        yield bench


@pytest.fixture(scope="module")
def calls(bench):
    return sample_calls(bench.call("read_file", link=bench.figma.links["sample"]).json()["data"]["version"])


@asynccontextmanager
async def python_client(bench, mode="auto", **http):
    async with (
        httpx2.AsyncClient(timeout=60, **http) as session,
        Client(streamable_http_client(f"{bench.url}/mcp", http_client=session), mode=mode) as client,
    ):
        yield client


def check_results(results, refusal, calls):
    assert list(results) == list(calls)
    assert {name: result for name, result in results.items() if result["isError"]} == {}
    assert [block["type"] for block in results["render_frame"]["content"]] == ["text", "image"]
    assert refusal["isError"]


@pytest.mark.parametrize(("mode", "version"), [("auto", STATELESS), ("legacy", HANDSHAKE)])
def test_the_python_client_lists_and_calls_every_tool(bench, calls, mode, version):
    async def work():
        async with python_client(bench, mode, headers={"Authorization": f"Bearer {bench.key}"}) as client:

            async def call(name, arguments):
                return (await client.call_tool(name, arguments)).model_dump(by_alias=True)

            results = {tool.name: await call(tool.name, calls[tool.name]) for tool in (await client.list_tools()).tools}
            return client.protocol_version, results, await call("read_comments", {})

    spoken, results, refusal = asyncio.run(work())
    assert spoken == version
    check_results(results, refusal, calls)


@pytest.mark.parametrize(("client", "version"), [("sdk", HANDSHAKE), ("client", HANDSHAKE), ("negotiating", STATELESS)])
def test_the_typescript_clients_list_and_call_every_tool(bench, calls, client, version):
    node_package("@modelcontextprotocol/client")
    given = {"url": f"{bench.url}/mcp", "key": bench.key, "calls": calls}
    told = run_node(Path(__file__).with_name("call_every_tool.mjs"), client, given=given)
    assert told["version"] == version
    check_results(told["results"], told["refusal"], calls)


@pytest.mark.parametrize(("version", "scenario"), [(era, name) for era, names in SCENARIOS.items() for name in names])
def test_the_conformance_scenario_passes(bench, tmp_path, version, scenario):
    program = node_package("@modelcontextprotocol/conformance", least_node=22) / "dist/index.js"

    def add_key(request):  # the suite can't send one
        body = request.rfile.read(int(request.headers.get("Content-Length", 0)))
        with closing(HTTPConnection(bench.url.removeprefix("http://"))) as server:
            server.request(request.command, "/mcp", body, {**request.headers, "Authorization": f"Bearer {bench.key}"})
            answer = server.getresponse()
            return answer.status, answer.headers, answer.read()

    with listening(add_key) as url:
        options = ["--url", f"{url}/mcp", "--scenario", scenario, "--spec-version", version, "-o", tmp_path]
        subprocess.run(["node", program, "server", *options], capture_output=True, timeout=120)
    checks = json.loads(next(tmp_path.glob("*/checks.json")).read_text())
    assert any(check["status"] == "SUCCESS" for check in checks)
    assert [one for one in checks if one["status"] in ("FAILURE", "WARNING") and one["id"] not in NOT_APPLICABLE] == []


class Storage:
    tokens = client = None

    async def get_tokens(self):
        return self.tokens

    async def set_tokens(self, tokens):
        self.tokens = tokens

    async def get_client_info(self):
        return self.client

    async def set_client_info(self, client):
        self.client = client


async def consent_in_browser(password_link, address, callback):
    """Sets a password, signs out, then follows the client's link. Gives the address that the browser ends at."""
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = await browser.new_page()
        await page.goto(password_link)
        for field in await page.locator("input[type=password]").all():
            await field.fill(PASSWORD)
        async with page.expect_navigation():
            await field.press("Enter")
        await page.context.clear_cookies()

        await page.goto(address)
        await page.get_by_label("Username").fill("owner1")
        await page.get_by_label("Password").fill(PASSWORD)
        await page.get_by_role("button", name="Sign In").click()
        await page.get_by_role("radio", name="Acme").check()
        await page.get_by_role("button", name="Allow").click()
        await page.wait_for_url(f"{callback}?*")
        await browser.close()
        return page.url


@pytest.mark.skipif(not shutil.which("chromium"), reason="chromium is not on PATH")
def test_the_python_client_connects_through_oauth_in_a_browser_and_refreshes(bench):
    password_link, storage, answers = bench.installation.run("user", "link", "owner1"), Storage(), []

    async def work(callback):
        async def open_browser(address):
            answers.append(query_of(await consent_in_browser(password_link, address, callback)))

        async def read_answer():
            return AuthorizationCodeResult(**answers.pop())

        metadata = OAuthClientMetadata(client_name="Scribe", redirect_uris=[callback])
        auth = OAuthClientProvider(f"{bench.url}/mcp", metadata, storage, open_browser, read_answer)
        async with python_client(bench, auth=auth) as client:
            first, first_tokens = await client.call_tool("list_files"), storage.tokens
            auth.context.token_expiry_time = 1
            second = await client.call_tool("list_files")
        assert storage.tokens.refresh_token != first_tokens.refresh_token
        return first, second

    with listening(lambda request: (200, {}, b"Connected.")) as url:
        results = asyncio.run(work(f"{url}/callback"))
    assert [result.is_error for result in results] == [False, False]
