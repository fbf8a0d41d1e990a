"""The two mails that we send, where the operator has set EMAIL_URL."""

import logging

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.template.loader import render_to_string
from django_q.tasks import async_task

from aicoven import crypto
from aicoven.covens import allowances
from aicoven.covens.models import Invitation
from aicoven.covens.names import isolated
from aicoven.covens.password_links import password_link

MAX_RESET_MAILS = 3  # an hour, to one mailbox

logger = logging.getLogger(__name__)


def can_send_mail() -> bool:
    return bool(settings.EMAIL_URL)


def send_invitation(invitation: Invitation, link: str) -> bool:
    """Whether the mail server took it."""
    body = render_to_string("mail/invitation.txt", {"invitation": invitation, "link": link})
    return _send(f"Join {isolated(invitation.coven.name)} on AICoven", body, invitation.email)


def send_password_links_soon(email: str) -> None:
    """In a job, so that the time a page takes doesn't tell whether the address is known."""
    if allowances.take(_resets_of(email), limit=MAX_RESET_MAILS, seconds=3600):
        async_task("aicoven.covens.mail.send_password_links", email, save=False)


def send_password_links(email: str) -> None:
    for user in User.objects.filter(email__iexact=email, is_active=True):
        body = render_to_string("mail/password.txt", {"user": user, "link": password_link(user)})
        if not _send("Set a new AICoven password", body, user.email):
            allowances.give_back(_resets_of(email))
            return


def _resets_of(email: str) -> str:
    return f"reset:{crypto.digest(email.lower())}"


def _send(subject: str, body: str, to: str) -> bool:
    try:
        send_mail(subject, body, None, [to])
    except OSError as exc:
        logger.warning("Could not send mail through EMAIL_URL: %s", exc)
        return False
    return True
