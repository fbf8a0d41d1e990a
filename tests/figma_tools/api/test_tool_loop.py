import json
import re
import subprocess
import sys

from aicoven.covens.models import AuditEntry
from connections.sandbox import sample
from tests.figma_tools.api.clients.loopback import listening
from tests.node import CHECKOUT


def test_the_loop_in_the_docs_carries_a_model_through_a_design_and_a_refusal(agent, figma, live_server):
    calls = [("design_read", figma.sample.link(sample.BUTTON)), ("read_file", figma.add_file(None).link())]
    turns = [
        [{"type": "tool_use", "id": f"toolu_{name}", "name": name, "input": {"link": link}} for name, link in calls],
        [{"type": "text", "text": "It is a button."}],
    ]
    heard = []

    def model(request):
        heard.append(json.loads(request.rfile.read(int(request.headers["Content-Length"]))))
        reply = {"id": "msg_1", "type": "message", "role": "assistant", "content": turns[len(heard) - 1]}
        return 200, {"Content-Type": "application/json"}, json.dumps(reply).encode()

    program = re.search(r"```python\n(.+?)```", (CHECKOUT / "docs/tool-loop.md").read_text(), re.DOTALL)[1]
    with listening(model) as model_url:
        ours = {"AICOVEN_URL": live_server.url, "AICOVEN_KEY": agent.secret}
        env = {**ours, "ANTHROPIC_BASE_URL": model_url, "ANTHROPIC_API_KEY": "scripted"}
        done = subprocess.run(
            [sys.executable, "-c", program, "Look"], env=env, capture_output=True, text=True, timeout=120
        )

    assert done.stdout == "It is a button.\n", done.stderr
    assert [tool["name"] for tool in heard[0]["tools"]] == agent.tool_names()
    read, refused = heard[1]["messages"][-1]["content"]
    assert (read["tool_use_id"], [block["type"] for block in read["content"]]) == (
        "toolu_design_read",
        ["text", "image"],
    )
    assert (refused["tool_use_id"], refused["is_error"]) == ("toolu_read_file", True)
    assert AuditEntry.objects.filter(action=AuditEntry.CALL).values("run_id").distinct().count() == 1
