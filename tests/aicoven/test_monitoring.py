import pytest
from django.db import OperationalError, connection

SCRAPER = {"Authorization": "Bearer scraper"}


def test_health_answers_under_any_host_name(client, db):
    assert client.get("/healthz", headers={"Host": "pod.internal"}).status_code == 200


def test_health_fails_with_the_database(client, db):
    def fail(*args):
        raise OperationalError

    with connection.execute_wrapper(fail):
        assert client.get("/healthz").status_code == 503


@pytest.mark.parametrize(("token", "sent"), [("", "Bearer "), ("scraper", ""), ("scraper", "Bearer guess")])
def test_metrics_are_closed_without_their_token(client, db, settings, token, sent):
    settings.AICOVEN_METRICS_TOKEN = token
    assert client.get("/metrics", headers={"Authorization": sent}).status_code == 404


def test_metrics_count_calls_and_hold_no_name_that_a_caller_made_up(client, settings, agent):
    settings.AICOVEN_METRICS_TOKEN = "scraper"
    agent.call("list_files")
    agent.fail("invented")
    text = client.get("/metrics", headers=SCRAPER).text
    assert 'aicoven_tool_calls_total{outcome="ok",tool="list_files"}' in text
    assert 'aicoven_tool_calls_total{outcome="not_found",tool="other"}' in text
    assert "invented" not in text
