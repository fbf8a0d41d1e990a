"""What a user has said of their models: that one reads images, or only text."""

from django.contrib.auth.models import User

from aicoven.errors import InvalidRequest
from figma_tools.models import Declaration
from figma_tools.vision import plain_name

MAX_DECLARATIONS = 200


def declare_model(user: User, model: str, *, reads_images: bool | None) -> None:
    if not (name := plain_name(model, sized=True)):
        raise InvalidRequest("This names no model. Give the id that your agent sends, such as gemma3:12b.")
    if user.declarations.exclude(plain_name=name).count() >= MAX_DECLARATIONS:
        raise InvalidRequest(f"You can list {MAX_DECLARATIONS} models. Remove one first.")
    user.declarations.update_or_create(plain_name=name, defaults={"model": model, "reads_images": reads_images})


def find_declaration(user_id: int, model: str) -> Declaration | None:
    """The one for this size, or else one that names no size. Families vary by size, so no other size's counts."""
    names = [plain_name(model, sized=True), plain_name(model)]
    found = Declaration.objects.filter(user_id=user_id, plain_name__in=names, reads_images__isnull=False)
    return min(found, key=lambda declaration: names.index(declaration.plain_name), default=None)
