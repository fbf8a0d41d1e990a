"""One-time links at which someone sets a password. None is stored: each is signed over the state that using it ends."""

from django.conf import settings
from django.contrib.auth.hashers import UNUSABLE_PASSWORD_PREFIX
from django.contrib.auth.models import User
from django.contrib.auth.tokens import default_token_generator
from django.core.signing import BadSignature, TimestampSigner
from django.urls import reverse
from django.utils.http import urlsafe_base64_encode

from aicoven.covens.models import AuditEntry


def first_user_link() -> str | None:
    """None once somebody can sign in."""
    if can_anyone_sign_in():
        return None
    return settings.AICOVEN_URL + reverse("covens:first_user", args=[_first_user_signer().sign("first")])


def can_create_first_user(token: str) -> bool:
    try:
        _first_user_signer().unsign(token, max_age=settings.PASSWORD_RESET_TIMEOUT)
    except BadSignature:
        return False
    return not can_anyone_sign_in()


def can_anyone_sign_in() -> bool:
    with_password = User.objects.exclude(password="").exclude(password__startswith=UNUSABLE_PASSWORD_PREFIX)
    return with_password.filter(is_active=True).exists()


def password_link(user: User) -> str:
    """Ends when the user's password changes or they sign in. The user need not have a password yet."""
    args = [urlsafe_base64_encode(str(user.pk).encode()), default_token_generator.make_token(user)]
    # Among this app's routes alone, so that `aicoven user link` needn't import every tool and view.
    return settings.AICOVEN_URL + reverse("set_password", urlconf="aicoven.covens.urls", args=args)


def _first_user_signer() -> TimestampSigner:
    # Salted with the last deletion, or a used link would come back to life when the only user left.
    deletions = AuditEntry.objects.filter(coven=None, user=None, action="user.deleted")
    return TimestampSigner(salt=f"first-user:{deletions.order_by('-at').values_list('pk').first()}", sep=".")
