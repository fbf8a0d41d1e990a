from django.urls import path

from figma_tools.views import overview

app_name = "tools"

urlpatterns = [
    path("", overview.home, name="home"),
    path("covens/<uuid:coven_id>/", overview.overview, name="overview"),
]
