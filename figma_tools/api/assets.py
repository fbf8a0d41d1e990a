from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request

from figma_tools import downloads, signed
from figma_tools.api.base import KeyView
from figma_tools.api.described import describe
from figma_tools.runner import recorded


class Download(KeyView):
    @extend_schema(auth=[])
    @describe("download", "Download an exported file", answers={200: "*/*"})
    def get(self, request: Request, token: str, name: str) -> HttpResponse:
        """A link from export_assets or design_tokens. It takes no key, and passes the gate as the call's maker."""
        caller, payload = signed.redeem(token, downloads.PURPOSE, uses=downloads.USES)
        with recorded(caller, "download") as gate:
            gate.admit()
            data = downloads.open_download(gate, payload, name)
        return signed.download_response(data, downloads.media_type_of(name), name)
