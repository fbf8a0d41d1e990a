from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LogoutView
from django.urls import include, path

from aicoven.covens.views import covens, invitations, members, profile, sign_in

app_name = "covens"

in_a_coven = [
    path("settings/", covens.show_settings, name="settings"),
    path("settings/rename/", covens.rename, name="rename"),
    path("settings/delete/", covens.delete, name="delete"),
    path("settings/leave/", covens.leave, name="leave"),
    path("members/invite/", invitations.invite, name="invite"),
    path("members/invitations/<uuid:invitation_id>/withdraw/", invitations.withdraw, name="withdraw_invitation"),
    path("members/<uuid:member_id>/", members.manage, name="member"),
    path("members/<uuid:member_id>/hand-over/", members.hand_over, name="hand_over"),
    path("members/<uuid:member_id>/remove/", members.remove, name="remove_member"),
]

urlpatterns = [
    path("sign-in/", sign_in.SignIn.as_view(), name="sign_in"),
    path("sign-out/", login_not_required(LogoutView.as_view()), name="sign_out"),
    path("sign-up/", sign_in.sign_up, name="sign_up"),
    path("welcome/<str:token>/", sign_in.first_user, name="first_user"),
    path("join/<str:token>/", invitations.join, name="join"),
    path("password/", sign_in.forgot_password, name="forgot_password"),
    path("password/<str:uidb64>/<str:token>/", sign_in.SetPassword.as_view(), name="set_password"),
    path("settings/profile/", profile.show, name="profile"),
    path("settings/profile/email/", profile.change_email, name="change_email"),
    path("settings/profile/password/", profile.change_password, name="change_password"),
    path("covens/new/", covens.create, name="create"),
    path("covens/<uuid:coven_id>/", include(in_a_coven)),
]
