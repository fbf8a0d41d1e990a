"""An agent's key, used over MCP in either era."""

from django.test import Client

STATELESS, HANDSHAKE = "2026-07-28", "2025-11-25"
VERSION_KEY = "io.modelcontextprotocol/protocolVersion"
CAPABILITIES_KEY = "io.modelcontextprotocol/clientCapabilities"


def request_for(version, method, params):
    """The body and the headers of a well-formed request."""
    headers = {"MCP-Protocol-Version": version}
    if version >= STATELESS:
        params = {**params, "_meta": {VERSION_KEY: version, CAPABILITIES_KEY: {}}}
        headers |= {"Mcp-Method": method} | ({"Mcp-Name": params["name"]} if "name" in params else {})
    return {"jsonrpc": "2.0", "id": 7, "method": method, "params": params}, headers


class Speaker:
    def __init__(self, agent, version=STATELESS):
        self.agent, self.version = agent, version

    def post(self, body, headers=None):
        sent = {name: value for name, value in (self.agent.headers | (headers or {})).items() if value is not None}
        return Client(enforce_csrf_checks=True).post("/mcp", body, content_type="application/json", headers=sent)

    def ask(self, method, **params):
        return self.post(*request_for(self.version, method, params))

    def result(self, method, **params):
        response = self.ask(method, **params)
        assert response.status_code == 200, response.json()
        return response.json()["result"]

    def call(self, tool, **arguments):
        return self.result("tools/call", name=tool, arguments=arguments)

    def text(self, tool, **arguments):
        return self.call(tool, **arguments)["content"][0]["text"]

    def tool_names(self):
        return [tool["name"] for tool in self.result("tools/list")["tools"]]
