from django.http import HttpResponse
from django.shortcuts import redirect, render

from aicoven.covens import actions
from aicoven.covens.forms import CovenForm
from aicoven.covens.views.signed_in import SignedInRequest


def create(request: SignedInRequest) -> HttpResponse:
    form = CovenForm(request.POST or None)
    if form.is_valid():
        member = actions.create_coven(form.cleaned_data["name"], user=request.user)
        return redirect("tools:overview", member.coven_id)
    return render(request, "covens/create.html", {"form": form})
