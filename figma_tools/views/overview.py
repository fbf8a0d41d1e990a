from uuid import UUID

from django.http import HttpResponse
from django.shortcuts import render

from aicoven.covens.access import access_membership
from aicoven.covens.views.signed_in import SignedInRequest


def home(request: SignedInRequest) -> HttpResponse:
    return render(request, "tools/home.html", {"memberships": request.user.memberships.select_related("coven")})


def overview(request: SignedInRequest, coven_id: UUID) -> HttpResponse:
    return render(request, "tools/overview.html", {"member": access_membership(request.user, coven_id)})
