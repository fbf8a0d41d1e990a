"""`aicoven key create` and `aicoven user link`."""

from aicoven.cli.startup import start
from aicoven.errors import OperatorError


def create_api_key(*, coven: str, member: str, loop: bool, name: str) -> None:
    start()
    from aicoven.covens.keys import create_key
    from aicoven.covens.models import Coven, KeyKind, Membership

    if not 0 < len(name) <= 100:
        raise OperatorError("A key's name has 1 to 100 characters.")
    members = {each.user.username: each for each in Membership.objects.filter(coven__slug=coven).select_related()}
    if not members:
        slugs = ", ".join(Coven.objects.order_by("slug").values_list("slug", flat=True)) or "none yet"
        raise OperatorError(f"No coven has the slug {coven!r}. The covens are: {slugs}.")
    if member not in members:
        raise OperatorError(f"{member!r} is not a member of {coven}. Its members are: {', '.join(sorted(members))}.")
    _, secret = create_key(members[member], name=name, kind=KeyKind.LOOP if loop else KeyKind.MEMBER, by_operator=True)
    print(secret)


def print_user_link(*, username: str) -> None:
    start()
    from django.contrib.auth.models import User
    from django.core.exceptions import ValidationError

    from aicoven.covens.password_links import password_link

    name = User.normalize_username(username.strip())
    try:
        User._meta.get_field("username").clean(name, None)
    except ValidationError as exc:
        raise OperatorError(f"{username!r} can't be a username. {' '.join(exc.messages)}") from None
    print(password_link(User.objects.filter(username=name).first() or User.objects.create_user(name)))
