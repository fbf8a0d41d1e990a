"""An agent that calls the tools over REST, as a user's program would."""

from django.test import Client

from aicoven.covens.keys import create_key
from connections import actions


def connect(member, token, vendor="figma"):
    account = actions.connect_token(member.user, vendor, token)
    actions.serve_in(member, account)
    return account


class Agent:
    def __init__(self, member, **key_options):
        self.key, self.secret = create_key(member, name="Agent", **key_options)
        self.run = None

    @property
    def headers(self):
        return {"Authorization": f"Bearer {self.secret}"} | ({"AICoven-Run": self.run} if self.run else {})

    def get(self, path):
        return Client().get(f"/api/v1/{path}", headers=self.headers)

    def post(self, path, body):
        return Client().post(f"/api/v1/{path}", body, content_type="application/json", headers=self.headers)

    def call(self, tool, **arguments):
        """The answer of a call that must succeed."""
        response = self.post(f"tools/{tool}", arguments)
        assert response.status_code == 200, response.json()
        return response.json()

    def fail(self, tool, **arguments):
        """The error of a call that must fail."""
        response = self.post(f"tools/{tool}", arguments)
        assert response.status_code != 200, response.json()["text"]
        return response.json()["error"]

    def pages(self, tool, **arguments):
        answers = [self.call(tool, **arguments)]
        while cursor := answers[-1]["next_cursor"]:
            answers.append(self.call(tool, **arguments, cursor=cursor))
        return answers

    def tool_names(self):
        return [tool["name"] for tool in self.get("tools").json()["tools"]]

    def start_run(self, **body):
        """Later calls are in it."""
        response = self.post("runs", body)
        assert response.status_code == 201, response.json()
        self.run = response.json()["id"]
        return response.json()
