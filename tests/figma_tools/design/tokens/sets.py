"""Small replies about variables, and the files that they become."""

import json

from figma_tools.design.tokens.from_variables import tokens_of_variables
from figma_tools.design.variables import parse_variables
from figma_tools.tools.design_tokens import SHEETS
from tests.figma_tools.design.nodes import alias, rgb

RED, BLUE = rgb("FF0000"), rgb("0000FF")
HOSTILE = [
    '"; } body { display: none } :root { --x: "',
    "*/ body { display: none } /*",
    "</style><script>alert(1)</script>",
    "back\\slash\\",
    "line\nbreak\u2028and\x0cfeed",
    '", "$value": "forged',
    "url(",
    "__proto__/constructor/prototype",
    "$value/a.b/{c}",
]


def variable(name, *values, kind="COLOR", key=None, **fields):
    return {"id": key or name, "name": name, "resolvedType": kind, "values": values, **fields}


def collection(name, *variables, modes=("Value",), **fields):
    return name, modes, variables, fields


def meta(*collections):
    """A variable's id is its name, and a mode's is its collection's number and its name."""
    reply = {"variables": {}, "variableCollections": {}}
    for number, (name, modes, variables, fields) in enumerate(collections):
        ids = [f"{number}:{mode}" for mode in modes]
        listed = [{"modeId": key, "name": mode} for key, mode in zip(ids, modes, strict=True)]
        entry = {"name": name, "modes": listed, "defaultModeId": ids[0], **fields}
        reply["variableCollections"][f"C{number}"] = entry
        for each in variables:
            values = dict(zip(ids, each["values"], strict=False))
            reply["variables"][each["id"]] = each | {"variableCollectionId": f"C{number}", "valuesByMode": values}
    return reply


def sheet_of(format, reply):
    return SHEETS[format](tokens_of_variables(parse_variables(json.dumps({"meta": reply}).encode())))


def written(format, *collections):
    sheet = sheet_of(format, meta(*collections))
    return sheet.write(sheet.entries, sheet.notes)


def awkward():
    """Everything at once that could stop a build."""
    return meta(
        collection(
            "Theme",
            variable("brand", RED, BLUE),
            variable("brand/soft", alias("brand"), {"color": alias("brand"), "opacity": 50}),
            variable("Brand", BLUE, RED),
            variable("half", RED, alias("gone")),
            variable("late", alias("gone"), RED),
            variable("ping", alias("pong"), alias("pong")),
            variable("pong", alias("ping"), alias("ping")),
            variable("Цвет/фон", RED, BLUE),
            variable("😀", RED, BLUE),
            modes=("Light", "Dark"),
        ),
        collection("Parts", variable("button", alias("brand")), variable("hello", "Hi {name}", kind="STRING")),
        *(collection(text, variable(text, text, kind="STRING", description=text), modes=[text]) for text in HOSTILE),
    )


def dtcg_tokens(group, path=()):
    """Each token by its dotted path."""
    if "$value" in group:
        assert all(name.startswith("$") for name in group), "a token is also a group"
        return {".".join(path): group}
    inner = (dtcg_tokens(member, (*path, name)) for name, member in group.items() if not name.startswith("$"))
    return {name: token for tokens in inner for name, token in tokens.items()}
