from django import template

from aicoven.covens.models import Membership
from figma_tools.views.attention import ailing_connections

register = template.Library()


@register.inclusion_tag("tools/partials/attention.html")
def attention(member: Membership, *, of_others: bool = False) -> dict[str, object]:
    """Flags the member's own accounts and, with `of_others`, tells an owner who else must reconnect."""
    ailing = ailing_connections([member])
    others = {connection.member.user.username for connection, _ in ailing if connection.member != member}
    return {
        "own": [(connection.account, problem) for connection, problem in ailing if connection.member == member],
        "others": sorted(others) if of_others else [],
        "member": member,
    }
