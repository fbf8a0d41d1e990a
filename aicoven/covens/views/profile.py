"""Settings > Profile."""

from django.contrib import messages
from django.contrib.auth import update_session_auth_hash
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST, require_safe

from aicoven.covens import users
from aicoven.covens.audit import record_change
from aicoven.covens.forms import ChangePasswordForm, EmailForm
from aicoven.covens.views.signed_in import SignedInRequest

EMAIL_IDS = "email_%s"  # both forms on the page have a password field


@require_safe
def show(request: SignedInRequest) -> HttpResponse:
    return _page(request)


@require_POST
def change_email(request: SignedInRequest) -> HttpResponse:
    form = EmailForm(request.user, request.POST, auto_id=EMAIL_IDS)
    if not form.is_valid():
        return _page(request, email=form)
    users.change_email(request.user, form.cleaned_data["email"])
    messages.success(request, "Saved your email address.")
    return redirect("covens:profile")


@require_POST
def change_password(request: SignedInRequest) -> HttpResponse:
    form = ChangePasswordForm(request.user, request.POST)
    if not form.is_valid():
        return _page(request, password=form)
    update_session_auth_hash(request, form.save())
    record_change("password.changed", coven=None, user=request.user)
    messages.success(request, "Changed your password, and signed you out everywhere else.")
    return redirect("covens:profile")


def _page(
    request: SignedInRequest, *, email: EmailForm | None = None, password: ChangePasswordForm | None = None
) -> HttpResponse:
    context = {
        "email_form": email or EmailForm(request.user, initial={"email": request.user.email}, auto_id=EMAIL_IDS),
        "password_form": password or ChangePasswordForm(request.user),
    }
    return render(request, "covens/profile.html", context)
