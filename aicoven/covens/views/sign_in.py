"""The ways in: signing in, registering, and setting a password from a link."""

from typing import Any

from axes.utils import reset as lift_lockout
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.contrib.auth.views import LoginView, PasswordResetConfirmView
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from aicoven.covens import allowances, mail, password_links
from aicoven.covens.audit import record_change
from aicoven.covens.forms import ForgottenPasswordForm, RegistrationForm, SetPasswordForm, SignInForm
from aicoven.covens.leases import hold
from aicoven.covens.views.refusals import dead_link, refusal_as_message

FIRST_LINK_GONE = "It has been used or has expired. While nobody can sign in, the server prints one at each start."
HOUR = 3600
MAX_SIGN_UPS = 30  # an hour, from one address
MAX_RESET_REQUESTS = 60  # an hour, from one address


def sign_in_as(request: HttpRequest, user: User) -> None:
    login(request, user, backend="django.contrib.auth.backends.ModelBackend")


class SignIn(LoginView):
    template_name = "registration/sign_in.html"
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(
            open_signup=settings.AICOVEN_OPEN_SIGNUP, has_users=password_links.can_anyone_sign_in(), **kwargs
        )


@login_not_required
@never_cache
def first_user(request: HttpRequest, token: str) -> HttpResponse:
    if not password_links.can_create_first_user(token):
        return dead_link(request, FIRST_LINK_GONE)
    # The link's holder is the operator, who may take over a user that `aicoven apply` made without a password.
    typed = request.POST.get("username", "").strip()
    declared = next((user for user in User.objects.all() if user.username == typed), None)
    form = RegistrationForm(request.POST or None, instance=declared)
    if form.is_valid():
        with hold("first-user"):
            if not password_links.can_create_first_user(token):
                return dead_link(request, FIRST_LINK_GONE)
            if user := form.register():
                sign_in_as(request, user)
                return redirect("tools:home")
    return render(request, "registration/register.html", {"form": form, "first": True})


@login_not_required
def sign_up(request: HttpRequest) -> HttpResponse:
    if not settings.AICOVEN_OPEN_SIGNUP:
        raise Http404
    form = RegistrationForm(request.POST or None)
    if form.is_valid():
        with refusal_as_message(request):
            _throttle_address(request, "sign-ups", MAX_SIGN_UPS)
            if user := form.register():
                sign_in_as(request, user)
                return redirect("tools:home")
    return render(request, "registration/register.html", {"form": form})


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = ForgottenPasswordForm(request.POST or None)
    if mail.can_send_mail() and form.is_valid():
        with refusal_as_message(request):
            _throttle_address(request, "requests", MAX_RESET_REQUESTS)
            mail.send_password_links_soon(form.cleaned_data["email"])
            messages.success(request, "If a user has that address, a link is on its way. It works for a day.")
            return redirect("covens:sign_in")
    return render(request, "registration/forgot_password.html", {"form": form, "can_mail": mail.can_send_mail()})


class SetPassword(PasswordResetConfirmView):
    template_name = "registration/set_password.html"
    form_class = SetPasswordForm

    def form_valid(self, form: Any) -> HttpResponse:
        user = form.save()
        record_change("password.set", coven=None, user=user)
        lift_lockout(username=user.username)
        sign_in_as(self.request, user)
        messages.success(self.request, "Your password is set.")
        return redirect("tools:home")

    def render_to_response(self, context: dict[str, Any], **kwargs: Any) -> HttpResponse:
        if not context["validlink"]:
            return dead_link(self.request, "It has been used or has expired. Ask for a new one.")
        return super().render_to_response(context, **kwargs)


def _throttle_address(request: HttpRequest, what: str, limit: int) -> None:
    address = request.META.get("REMOTE_ADDR")
    allowances.throttle(f"{what}:{address}", limit=limit, seconds=HOUR, cause=f"Too many {what} from this address.")
