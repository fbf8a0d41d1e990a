from django.urls import path, re_path

from figma_tools.api import assets, designs, mcp, openapi, rest

app_name = "api"
urlpatterns = [
    path("mcp", mcp.serve, name="mcp"),
    path("mcp/", mcp.serve),  # a redirect would lose the POST
    path("api/v1/tools", rest.ToolList.as_view(), name="tools"),
    path("api/v1/tools/<str:name>", rest.ToolCall.as_view(), name="tool"),
    path("api/v1/runs", rest.Runs.as_view(), name="runs"),
    path("api/v1/runs/<str:run_id>/events", rest.RunEvents.as_view(), name="run_events"),
    path("api/v1/references", designs.References.as_view(), name="references"),
    path("api/v1/designs", designs.Designs.as_view(), name="designs"),
    path("api/v1/designs/<str:design_id>", designs.OneDesign.as_view(), name="design"),
    path("api/v1/tasks/<path:task>/archive", designs.TaskArchive.as_view(), name="task_archive"),
    path("api/v1/links/preview/<str:token>", designs.PreviewLink.as_view(), name="preview"),
    path("api/v1/links/files/<str:token>/<str:name>", assets.Download.as_view(), name="download"),
    path("api/v1/schema", openapi.Schema.as_view(), name="schema"),
    path("api/v1/docs", openapi.Docs.as_view(), name="docs"),
    re_path(r"^api(?:/|$)", openapi.no_such_route),
]
