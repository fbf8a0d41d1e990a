from django.urls import path

from figma_tools.api import mcp, rest

app_name = "api"
urlpatterns = [
    path("mcp", mcp.serve, name="mcp"),
    path("mcp/", mcp.serve),  # a redirect would lose the POST
    path("api/v1/tools", rest.ToolList.as_view(), name="tools"),
    path("api/v1/tools/<str:name>", rest.ToolCall.as_view(), name="tool"),
    path("api/v1/runs", rest.Runs.as_view(), name="runs"),
    path("api/v1/runs/<str:run_id>/events", rest.RunEvents.as_view(), name="run_events"),
]
