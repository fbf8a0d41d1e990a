"""Zeplin over HTTP, without Django."""

API_URL = "https://api.zeplin.dev"
SHORT_LINK_URL = "https://zpl.io"
IMAGE_ORIGINS = ("https://public-cdn.zeplin.dev", "https://img.zeplin.io", "https://cdn.zeplin.io")
