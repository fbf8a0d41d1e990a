from django import forms

from aicoven.covens.models import Level
from aicoven.logs import TOKEN_SHAPE

_VERBATIM = {"autocomplete": "off", "autocapitalize": "off", "spellcheck": "false"}


class TokenForm(forms.Form):
    # A password input is never filled in again when the form comes back with an error.
    token = forms.CharField(
        label="Personal access token",
        widget=forms.PasswordInput({**_VERBATIM, "autofocus": True, "data-1p-ignore": True}),
        error_messages={"required": "Paste the token here."},
    )


class LinkField(forms.CharField):
    def prepare_value(self, value: str | None) -> str | None:
        # Someone who has just connected may still have the token on their clipboard.
        return None if TOKEN_SHAPE.match((value or "").strip()) else value


class ChooseForm(forms.Form):
    link = LinkField(
        label="Link to a file or project",
        widget=forms.TextInput({**_VERBATIM, "inputmode": "url", "placeholder": "https://www.figma.com/design/…"}),
        error_messages={"required": "Paste a link. In Figma, use Share > Copy link."},
    )


class LevelForm(forms.Form):
    level = forms.ChoiceField(choices=Level.choices)


class SwitchForm(forms.Form):
    """Names the state wanted, so that a second click or a stale page can't flip it back."""

    on = forms.BooleanField(required=False)
