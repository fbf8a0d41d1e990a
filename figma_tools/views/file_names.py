from collections.abc import Collection

from aicoven.covens.models import Coven
from connections.models import ChoiceKind
from figma_tools.store.models import KnownFile


def file_names(coven: Coven, keys: Collection[str]) -> dict[str, str]:
    """The last known names of those keys that the coven reaches. It asks no vendor."""
    in_projects = KnownFile.objects.filter(
        account__connections__member__coven=coven,
        key__in=keys,
        project_key__in=coven.choices.filter(kind=ChoiceKind.PROJECT).values("key"),
    )
    chosen = coven.choices.filter(key__in=keys)
    return dict([*in_projects.values_list("key", "name"), *chosen.values_list("key", "name")])
