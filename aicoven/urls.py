from functools import partial

from django.urls import URLPattern, URLResolver, include, path

from aicoven.monitoring import observe_call
from figma_tools.registry import TOOLS
from figma_tools.runner import call_finished

call_finished.connect(partial(observe_call, tools=TOOLS), weak=False)

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("figma_tools.api.urls")),
    path("", include("figma_tools.oauth.urls")),
    path("", include("aicoven.covens.urls")),
    path("", include("connections.urls")),
    path("", include("figma_tools.views.urls")),
]
