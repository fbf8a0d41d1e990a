from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.pages import add_rows, pages_of, signed_in


def query_counts(client, pages):
    counts = {}
    for name, address in pages.items():
        with CaptureQueriesContext(connection) as queries:
            assert client.get(address).status_code == 200
        counts[name] = len(queries)
    return counts


def test_no_page_makes_more_queries_for_more_rows(client, agent, owner, figma):
    add_rows(owner, figma, "ada")
    pages = pages_of(owner, signed_in(client, owner))
    few = query_counts(client, pages)

    for age, name in enumerate(["bo", "cy", "di"]):
        add_rows(owner, figma, name, days_ago=-age)

    assert {"tools:home", "tools:activity", "tools:run", "tools:keys", "connections:coven"} <= pages.keys()
    assert query_counts(client, pages_of(owner, client)) == few
