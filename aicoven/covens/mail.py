"""The two mails that we send, where the operator has set EMAIL_URL."""

from django.conf import settings
from django.contrib.auth.models import User
from django.core.mail import send_mail
from django.template.loader import render_to_string

from aicoven.covens.models import Invitation
from aicoven.covens.password_links import password_link


def can_send_mail() -> bool:
    return bool(settings.EMAIL_URL)


def send_invitation(invitation: Invitation, link: str) -> None:
    body = render_to_string("mail/invitation.txt", {"invitation": invitation, "link": link})
    send_mail(" ".join(f"Join {invitation.coven.name} on AICoven".split()), body, None, [invitation.email])


def send_password_links(email: str) -> None:
    """A background job, so that the time a page takes doesn't tell whether the address is known."""
    for user in User.objects.filter(email__iexact=email, is_active=True):
        body = render_to_string("mail/password.txt", {"user": user, "link": password_link(user)})
        send_mail("Set a new AICoven password", body, None, [user.email])
