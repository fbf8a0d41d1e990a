"""Linking as a pipeline does, and small designs to link."""

from django.db import connection
from django.test import Client
from django.utils.module_loading import import_string
from django_q.models import OrmQ

from connections import actions

BLUE = [{"type": "SOLID", "color": {"r": 0, "g": 0.4, "b": 1, "a": 1}}]


def link(agent, url, **body):
    response = agent.post("designs", {"link": url, **body})
    assert response.status_code in (200, 201), response.json()
    return response.json()["id"]


def read(agent, design):
    response = agent.get(f"designs/{design}")
    assert response.status_code == 200, response.json()
    return response.json()


def listed(agent):
    return agent.get("designs").json()["designs"]


def unlink(agent, design):
    return Client().delete(f"/api/v1/designs/{design}", headers=agent.headers)


def work():
    """Runs what is in the queue, as the job worker would."""
    for queued in OrmQ.objects.order_by("id"):
        import_string(queued.func())(*queued.args())
        queued.delete()


def during(figma, pattern, action):
    """`action()` while the stand-in holds such a request. Its thread's connection would outlive the test database."""

    def act(*_):
        action()
        connection.close()

    figma.on_request(pattern, act)


def node(id, type="FRAME", children=(), *, size=400, **fields):
    box = {"x": 0, "y": 0, "width": size, "height": size}
    own = {"id": id, "type": type, "name": f"Layer {id}", "absoluteBoundingBox": box, "fills": BLUE}
    return own | {"children": list(children)} | fields


def text(id, characters):
    return node(id, "TEXT", characters=characters, style={"fontFamily": "Inter", "fontSize": 14})


def page(id, name, children):
    return {"id": id, "type": "CANVAS", "name": name, "children": children}


def chosen_file(figma, owner, *pages, **catalog):
    document = {"id": "0:0", "type": "DOCUMENT", "name": "Document", "children": list(pages)}
    file = figma.add_file({"name": "Shop", "document": document, **catalog})
    actions.choose(owner, file.link())
    figma.log.clear()
    return file
