from django.contrib.auth.views import LoginView, LogoutView
from django.urls import path

from aicoven.covens.views import covens

app_name = "covens"

urlpatterns = [
    path("sign-in/", LoginView.as_view(template_name="registration/sign_in.html"), name="sign_in"),
    path("sign-out/", LogoutView.as_view(), name="sign_out"),
    path("covens/new/", covens.create, name="create"),
]
