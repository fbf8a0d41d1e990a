"""Settings > Models: which of the user's models are sent pictures."""

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_http_methods, require_POST

from aicoven.covens.names import isolated
from aicoven.covens.views.signed_in import SignedInRequest
from aicoven.errors import InvalidRequest
from figma_tools import vision
from figma_tools.declarations import declare_model, find_declaration
from figma_tools.models import MAX_MODEL_CHARS, Declaration


class DeclarationForm(forms.Form):
    model = forms.CharField(
        label="Model id",
        max_length=MAX_MODEL_CHARS,
        help_text="As your agent names it, such as gemma3:12b. Leave the size out to cover every size.",
    )
    reads_images = forms.NullBooleanField(
        label="This model",
        initial=True,
        widget=forms.Select(choices=[(True, "Reads images"), (False, "Text only"), ("", "Not set")]),
    )


@require_http_methods(["GET", "HEAD", "POST"])
def models(request: SignedInRequest) -> HttpResponse:
    form = DeclarationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        model = form.cleaned_data["model"].strip("\"'`")
        try:
            declare_model(request.user, model, reads_images=form.cleaned_data["reads_images"])
        except InvalidRequest as error:
            form.add_error("model", str(error))
        else:
            messages.success(request, f"Saved {isolated(model)}. It applies to runs started from now on.")
            return redirect("tools:models")
    rows = [(declaration, _fallback(declaration)) for declaration in request.user.declarations.order_by("plain_name")]
    return render(request, "tools/models.html", {"form": form, "rows": rows, "families": vision.FAMILIES})


@require_POST
def remove_model(request: SignedInRequest, declaration_id: int) -> HttpResponse:
    get_object_or_404(request.user.declarations, pk=declaration_id).delete()
    return redirect("tools:models")


def _fallback(declaration: Declaration) -> str:
    """What is decided while this one is not set."""
    if declaration.reads_images is None and (wider := find_declaration(declaration.user_id, declaration.model)):
        return f"{'reads images' if wider.reads_images else 'text only'}, as {wider.model}"
    family = vision.family_of(declaration.model)
    return f"reads images, as {family.name}" if family else "text only, being of no known family"
