from django.urls import path

from figma_tools.views import activity, keys, library, model_settings, on_me, overview, people, try_it, usage

app_name = "tools"

urlpatterns = [
    path("", overview.home, name="home"),
    path("settings/profile/delete/", people.delete_user, name="delete_user"),
    path("covens/<uuid:coven_id>/", overview.overview, name="overview"),
    path("covens/<uuid:coven_id>/checklist/", overview.checklist, name="checklist"),
    path("covens/<uuid:coven_id>/try/", try_it.try_it, name="try_it"),
    path("covens/<uuid:coven_id>/keys/", keys.show, name="keys"),
    path("covens/<uuid:coven_id>/keys/new/", keys.create, name="new_key"),
    path("covens/<uuid:coven_id>/keys/loops/", keys.allow_loops, name="allow_loops"),
    path("covens/<uuid:coven_id>/keys/<uuid:key_id>/revoke/", keys.revoke, name="revoke_key"),
    path("covens/<uuid:coven_id>/keys/<uuid:key_id>/first-call/", overview.first_call, name="first_call"),
    path("covens/<uuid:coven_id>/members/", people.members, name="members"),
    path("covens/<uuid:coven_id>/activity/", activity.activity, name="activity"),
    path("covens/<uuid:coven_id>/activity/export/", activity.export, name="export_activity"),
    path("covens/<uuid:coven_id>/activity/runs/<uuid:run_id>/", activity.run, name="run"),
    path("covens/<uuid:coven_id>/usage/", usage.usage, name="usage"),
    path("covens/<uuid:coven_id>/on-me/", on_me.on_me, name="on_me"),
    path("settings/models/", model_settings.models, name="models"),
    path("settings/models/<int:declaration_id>/remove/", model_settings.remove_model, name="remove_model"),
    path("covens/<uuid:coven_id>/library/", library.library, name="library"),
    path("covens/<uuid:coven_id>/library/link/", library.add, {"tab": "designs"}, name="link_design"),
    path("covens/<uuid:coven_id>/library/upload/", library.upload, name="upload_design"),
    path("covens/<uuid:coven_id>/library/frames/", library.library, {"tab": "frames"}, name="saved_frames"),
    path("covens/<uuid:coven_id>/library/frames/save/", library.add, {"tab": "frames"}, name="save_frame"),
    path("covens/<uuid:coven_id>/library/thumbnails/", library.thumbnails, name="thumbnails"),
    path("covens/<uuid:coven_id>/library/<uuid:design_id>/", library.show, name="design"),
    path("covens/<uuid:coven_id>/library/<uuid:design_id>/progress/", library.progress, name="import_progress"),
    path("covens/<uuid:coven_id>/library/<uuid:design_id>/remove/", library.remove, name="remove_design"),
]
