"""The design system's tags, which every template has without loading them."""

from datetime import datetime

from django import template
from django.db.models.functions import Lower
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from aicoven.covens.models import Coven, Membership
from aicoven.covens.names import isolated
from aicoven.errors import duration_in_words

register = template.Library()
register.filter(isolated)


@register.simple_tag
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("icons.svg"), name)


@register.simple_tag(takes_context=True)
def nav(
    context: template.RequestContext, route: str, label: str, symbol: str, *args: object, exact: bool = False
) -> str:
    """A link that is marked as current on its own page and, unless `exact`, on the pages below it."""
    url, path = reverse(route, args=args), context.request.path
    current = path == url if exact else path.startswith(url)
    opening = '<a href="{}" aria-current="page">' if current else '<a href="{}">'
    return format_html(opening + "{}<span>{}</span></a>", url, icon(symbol), label)


@register.inclusion_tag("partials/switcher.html")
def switcher(member: Membership) -> dict[str, object]:
    return {"member": member, "covens": Coven.objects.filter(memberships__user=member.user_id).order_by(Lower("name"))}


@register.inclusion_tag("partials/snippet.html")
def snippet(text: str, label: str) -> dict[str, str]:
    """`label` tells a screen reader what the button copies."""
    return {"text": text, "label": label}


@register.simple_tag
def when(moment: datetime) -> str:
    """As in "3 hours ago", with the exact time on hover."""
    ahead = (moment - timezone.now()).total_seconds()
    unit = next((unit for unit in (86400, 3600, 60) if abs(ahead) >= unit), 1)
    span = duration_in_words(round(abs(ahead) / unit) * unit)
    words = f"in {span}" if ahead > 0 else "just now" if unit == 1 else f"{span} ago"
    exact = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)
