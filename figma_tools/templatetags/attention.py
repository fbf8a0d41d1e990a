from django import template

from aicoven.covens.models import Membership
from figma_tools.views.attention import ailing_connections

register = template.Library()


@register.inclusion_tag("tools/partials/attention.html")
def attention(member: Membership) -> dict[str, object]:
    ailing = ailing_connections([member])
    return {
        "own": [(connection.account, problem) for connection, problem in ailing if connection.member == member],
        "others": sorted({connection.member.user.username for connection, _ in ailing if connection.member != member}),
        "member": member,
    }
