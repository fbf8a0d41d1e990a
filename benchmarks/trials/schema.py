"""schemathesis on the OpenAPI description that the server publishes."""

import re
import subprocess
import sys
from pathlib import Path

from benchmarks.trials.stage import Stage, require

EXAMPLES = 100
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
MAX_SECONDS = 600


def generated_requests(stage: Stage) -> str:
    tenant, folder = stage.tenant(), stage.place.folder
    # Left to itself it would never hit on a chosen file, and every call would end at the gate.
    (folder / "schemathesis.toml").write_text(
        f'[dictionaries.links]\nvalues = ["{tenant.link}", "{tenant.file.key}"]\n'
        '[parameters]\n"body.link" = { dictionary = "links", probability = 0.7 }\n'
    )
    options = {
        "--url": stage.urls[0],
        "--header": f"Authorization: Bearer {tenant.key}",
        "--checks": CHECKS,
        "--max-examples": EXAMPLES,
        "--seed": stage.random.getrandbits(32),
    }
    command = [Path(sys.executable).with_name("schemathesis"), "--no-color", "run", f"{stage.urls[0]}/api/v1/schema"]
    command += [f"{name}={value}" for name, value in options.items()]
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=MAX_SECONDS)
    require(done.returncode == 0, done.stdout[-6000:] + done.stderr[-1000:])
    require(len(stage.figma.log) > EXAMPLES, "Hardly any request passed the gate.")
    generated = re.search(r"(\d+) generated", done.stdout)[1]
    operations = re.search(r"Tested: (\d+)", done.stdout)[1]
    return f"{int(generated):,} requests to {operations} operations: no 500, and every answer as documented."
