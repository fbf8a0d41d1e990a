"""Work that the worker does on a schedule."""

import logging
from datetime import timedelta

from django.utils import timezone

from aicoven.errors import AICovenError
from connections import credentials
from connections.models import Credential, CredentialKind

RENEW_AHEAD = timedelta(days=7)  # of 90, so that an outage at Figma leaves days to try again

logger = logging.getLogger(__name__)


def renew_sign_ins() -> int:
    """Renew each sign-in that is about to expire, and count them. One that fails doesn't hold up the others."""
    due = Credential.objects.filter(
        kind=CredentialKind.SIGN_IN, refusal="", expires_at__lt=timezone.now() + RENEW_AHEAD
    ).order_by("expires_at")
    renewed = 0
    for credential in due:
        try:
            credentials.renew_sign_in(credential, old=credentials.open_credential(credential))
            renewed += 1
        except AICovenError as exc:
            logger.warning("Could not renew the sign-in %s: %s", credential.pk, exc)
    return renewed
