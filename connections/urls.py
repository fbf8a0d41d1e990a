from django.urls import include, path, re_path

from connections.views import apps, choices, coven, sign_in

app_name = "connections"

_apps = [
    path("", apps.connected_apps, name="apps"),
    re_path(r"^(?P<vendor>figma|zeplin)/token/$", apps.add_token, name="token"),
    path("figma/sign-in/", sign_in.begin_sign_in, name="begin_sign_in"),
    path("figma/callback/", sign_in.finish_sign_in, name="finish_sign_in"),
    path("<uuid:account_id>/token/", apps.replace_token, name="replace_token"),
    path("<uuid:account_id>/sign-in/", sign_in.begin_sign_in, name="sign_in_again"),
    path("<uuid:account_id>/disconnect/", apps.disconnect, name="disconnect"),
]
_coven = [
    path("", coven.coven_connections, name="coven"),
    path("accounts/<uuid:account_id>/", coven.switch_account, name="switch_account"),
    path("level/", coven.set_level, name="set_level"),
    path("agreement/", coven.switch_agreement, name="switch_agreement"),
    path("signing/", coven.switch_signing, name="switch_signing"),
    path("choices/", choices.choose, name="choose"),
    path("choices/confirm/", choices.choose_confirm, name="choose_confirm"),
    path("choices/<uuid:choice_id>/remove/", choices.remove_choice, name="remove_choice"),
]

urlpatterns = [
    path("settings/apps/", include(_apps)),
    path("covens/<uuid:coven_id>/connections/", include(_coven)),
]
