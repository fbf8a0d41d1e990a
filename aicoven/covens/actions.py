from django.contrib.auth.models import User
from django.db import transaction
from django.utils.crypto import get_random_string
from django.utils.text import slugify

from aicoven.covens.audit import record_change
from aicoven.covens.models import Coven, Membership, Role


@transaction.atomic
def create_coven(name: str, *, user: User) -> Membership:
    # The random end keeps plain slugs free for the operator's file, and reveals nothing of other people's covens.
    slug = f"{slugify(name)[:48] or 'coven'}-{get_random_string(8, 'abcdefghjkmnpqrstuvwxyz23456789')}"
    coven = Coven.objects.create(name=name, slug=slug)
    record_change("coven.created", coven=coven, user=user, name=name)
    return Membership.objects.create(coven=coven, user=user, role=Role.OWNER)
