"""Which endpoint needs which scope and counts in which tier."""

from collections.abc import Callable

from connections.sandbox.figma import comments, content, images, metadata, oauth
from connections.sandbox.figma.people import People
from connections.sandbox.figma.state import Call, State
from connections.sandbox.messages import Request, Response

Endpoint = Callable[[Call], Response]

API: list[tuple[str, str, str, int, Endpoint]] = [
    ("GET", "/v1/files/{key}/meta", "file_metadata:read", 3, metadata.get_meta),
    ("GET", "/v1/files/{key}/nodes", "file_content:read", 1, content.get_nodes),
    ("GET", "/v1/files/{key}", "file_content:read", 1, content.get_file),
    ("GET", "/v1/images/{key}", "file_content:read", 1, images.get_renders),
    ("GET", "/v1/files/{key}/images", "file_content:read", 2, images.get_fills),
    ("GET", "/v1/files/{key}/comments", "file_comments:read", 2, comments.get_comments),
    ("POST", "/v1/files/{key}/comments", "file_comments:write", 2, comments.post_comment),
    ("GET", "/v1/files/{key}/versions", "file_versions:read", 2, metadata.get_versions),
    ("GET", "/v1/files/{key}/variables/local", "file_variables:read", 2, metadata.get_variables),
    ("GET", "/v1/files/{key}/styles", "library_content:read", 3, metadata.get_styles),
    ("GET", "/v2/folders/{folder}/files", "folders:read", 2, metadata.get_folder_files),
    ("GET", "/v2/folders/{folder}/folders", "folders:read", 2, metadata.get_subfolders),
    ("GET", "/v1/me", "current_user:read", 3, metadata.get_me),
]

SIGN_IN: list[tuple[str, str, Callable[[People, Request], Response]]] = [
    ("GET", "/oauth", oauth.show_consent),
    ("POST", "/oauth", oauth.answer_consent),
    ("POST", "/v1/oauth/token", oauth.exchange),
    ("POST", "/v1/oauth/refresh", oauth.refresh),
]

DOWNLOADS: list[tuple[str, Callable[[State, Request], Response]]] = [
    ("/images/{name}", images.download),
    ("/img/{name}", images.download),
    ("/thumbnails/{name}", images.download_thumbnail),
]
