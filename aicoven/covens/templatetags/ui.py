"""The design system's tags, which every template has without loading them."""

from datetime import datetime

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html

from aicoven.errors import duration_in_words

register = template.Library()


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


@register.inclusion_tag("partials/snippet.html")
def snippet(text: str, label: str) -> dict[str, str]:
    """`label` tells a screen reader what the button copies."""
    return {"text": text, "label": label}


@register.simple_tag
def when(moment: datetime) -> str:
    """As in "3 hours ago", with the exact time on hover."""
    # The extra half minute makes an expiry set to 30 days read as that, not as 29.
    distance = abs(timezone.now() - moment).total_seconds()
    span = " ".join(duration_in_words(distance + 30).split()[:2])
    words = f"in {span}" if moment > timezone.now() else "just now" if distance < 60 else f"{span} ago"
    exact = f"{moment:%Y-%m-%d %H:%M:%S} UTC"
    return format_html('<time datetime="{}" title="{}">{}</time>', moment.isoformat(), exact, words)
