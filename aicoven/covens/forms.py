from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.contrib.auth.models import User
from django.db import transaction

from aicoven.covens import allowances
from aicoven.covens.invitations import accept_invitation
from aicoven.covens.leases import hold
from aicoven.covens.models import Coven, Invitation, Role
from aicoven.covens.names import isolated

MAX_PASSWORD_GUESSES = 10  # by someone at a signed-in browser, in each quarter of an hour
PASSWORD_HELP = "At least 10 characters, and not a common password."
TAKEN = "That username is taken."


class CovenForm(forms.Form):
    name = forms.CharField(max_length=100, widget=forms.TextInput({"placeholder": "Acme", "autocomplete": "off"}))

    def clean_name(self) -> str:
        return " ".join(self.cleaned_data["name"].split())


class DeleteCovenForm(forms.Form):
    confirmation = forms.CharField(widget=forms.TextInput({"autocomplete": "off"}))

    def __init__(self, coven: Coven, data: Any = None) -> None:
        super().__init__(data)
        self.coven = coven
        self.fields["confirmation"].label = f"Type “{isolated(coven.name)}” to confirm"

    def clean_confirmation(self) -> None:
        if isolated(self.cleaned_data["confirmation"]).casefold() != isolated(self.coven.name).casefold():
            raise forms.ValidationError("That is not this coven’s name.")


class RoleForm(forms.Form):
    role = forms.TypedChoiceField(
        choices=[(Role.MEMBER, Role.MEMBER.label), (Role.OWNER, Role.OWNER.label)],
        coerce=Role,
        help_text="Members use the coven with their own accounts and keys. Owners also choose its files and people.",
    )


class InvitationForm(RoleForm):
    email = forms.EmailField(label="Email (optional)", required=False, max_length=254)


class SignInForm(auth_forms.AuthenticationForm):
    error_messages = {
        **auth_forms.AuthenticationForm.error_messages,
        "invalid_login": "That username and password don’t match. Both are case-sensitive.",
    }


class RegistrationForm(auth_forms.BaseUserCreationForm):  # type: ignore[type-arg]
    class Meta(auth_forms.BaseUserCreationForm.Meta):
        fields = ("username", "email")
        labels = {"email": "Email (optional)"}
        help_texts = {"username": "", "email": "Used only to reset your password."}

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word_new_password(self.fields["password1"], self.fields["password2"])

    def clean_username(self) -> str:
        username: str = self.cleaned_data["username"]
        if self._is_taken(username):
            raise forms.ValidationError(TAKEN)
        return username

    def register(self, invitation: Invitation | None = None) -> User | None:
        """None, with an error on the form, if somebody has taken the username since it was checked."""
        user: User = self.save(commit=False)  # hashing is slow, so it stays outside the lease
        # The unique index alone would let "Ada" in beside "ada".
        with hold("registration"), transaction.atomic():
            if self._is_taken(user.username):
                self.add_error("username", TAKEN)
                return None
            user.save()
            if invitation:
                accept_invitation(invitation, user)
        return user

    def _is_taken(self, username: str) -> bool:
        return User.objects.filter(username__iexact=username).exclude(pk=self.instance.pk).exists()


class SetPasswordForm(auth_forms.SetPasswordForm):  # type: ignore[type-arg]
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _word_new_password(self.fields["new_password1"], self.fields["new_password2"])


class AsksForPassword(forms.Form):
    """For each change that someone at an unattended browser must not be able to make."""

    user: User
    password = forms.CharField(
        label="Current password", strip=False, widget=forms.PasswordInput({"autocomplete": "current-password"})
    )

    def clean_password(self) -> None:
        guesses = f"password:{self.user.pk}"
        if not allowances.take(guesses, limit=MAX_PASSWORD_GUESSES, seconds=900):
            raise forms.ValidationError("Too many wrong passwords. Try again in 15 minutes.")
        if not self.user.check_password(self.cleaned_data["password"]):
            raise forms.ValidationError("That is not your current password.")
        allowances.give_back(guesses)


class CurrentPasswordForm(AsksForPassword):
    def __init__(self, user: User, *args: Any, **kwargs: Any) -> None:
        self.user = user
        super().__init__(*args, **kwargs)


class ChangePasswordForm(AsksForPassword, SetPasswordForm):
    field_order = ["password"]


class EmailForm(CurrentPasswordForm):
    email = forms.EmailField(required=False, max_length=254)
    field_order = ["email"]


class ForgottenPasswordForm(forms.Form):
    email = forms.EmailField(max_length=254, widget=forms.EmailInput({"autocomplete": "email", "autofocus": True}))


def _word_new_password(first: forms.Field, second: forms.Field) -> None:
    first.help_text = PASSWORD_HELP
    second.label, second.help_text = "Type it again", ""
