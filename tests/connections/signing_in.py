"""Signing in to the stand-in Figma, and looking for tokens where none may be."""

from django.db import connection

from connections import actions
from connections.credentials import SignIn


def offer_sign_in(settings, figma):
    settings.FIGMA_CLIENT_ID, settings.FIGMA_CLIENT_SECRET = figma.app.client_id, figma.app.client_secret


def sign_in(member, figma, login):
    """An account signed in as `login`, serving for `member`."""
    grant = figma.sign_in(login)
    account = actions.connect_sign_in(
        member.user, SignIn(login.id, grant.access_token, grant.refresh_token, grant.expires_in)
    )
    actions.serve_in(member, account)
    return account


def database_as_text():
    with connection.cursor() as cursor:
        tables = connection.introspection.table_names(cursor)
        return "\n".join(str(cursor.execute(f'SELECT * FROM "{table}"').fetchall()) for table in tables)
