from django.urls import URLPattern, URLResolver, include, path

urlpatterns: list[URLPattern | URLResolver] = [
    path("", include("figma_tools.api.urls")),
    path("", include("aicoven.covens.urls")),
    path("", include("connections.urls")),
    path("", include("figma_tools.views.urls")),
]
