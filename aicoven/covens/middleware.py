from collections.abc import Callable
from http import HTTPStatus
from pathlib import PurePosixPath

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import is_valid_path


def back_to_the_form(get_response: Callable[[HttpRequest], HttpResponse]) -> Callable[[HttpRequest], HttpResponse]:
    """Leads a browser from an address that only takes a form to the page above it, in place of a blank 405.

    People land there when they reopen a tab that showed a form's errors, or must sign in again after pressing a button.
    """

    def answer(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        if response.status_code == HTTPStatus.METHOD_NOT_ALLOWED and _opens_a_page(request):
            above = (f"{folder}/" for folder in PurePosixPath(request.path).parents)
            return redirect(next(filter(is_valid_path, above), "/"))
        return response

    return answer


def _opens_a_page(request: HttpRequest) -> bool:
    is_for_programs = not request.resolver_match or getattr(request.resolver_match.func, "csrf_exempt", False)
    return request.method == "GET" and "text/html" in request.headers.get("Accept", "") and not is_for_programs
