from django.urls import path
from oauth2_provider.views import OAuthServerMetadataView

from figma_tools.oauth import consent, endpoints, grants

# The toolkit finds the endpoints for its metadata under these names.
app_name = "oauth2_provider"
urlpatterns = [
    path(".well-known/oauth-authorization-server", OAuthServerMetadataView.as_view(), name="oauth-server-metadata"),
    *(path(grants.METADATA_PATH + ending, endpoints.ResourceMetadata.as_view()) for ending in ("", "/mcp", "/mcp/")),
    path("oauth/authorize", consent.authorize, name="authorize"),
    path("oauth/register", endpoints.register, name="dcr-register"),
    path("oauth/token", endpoints.token, name="token"),
    path("oauth/revoke", endpoints.revoke, name="revoke-token"),
]
