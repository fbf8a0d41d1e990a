"""Figma over HTTP, without Django."""

API_URL = "https://api.figma.com"
IMAGE_ORIGINS = (
    "https://figma-alpha-api.s3.us-west-2.amazonaws.com",
    "https://s3-alpha-sig.figma.com",
    "https://s3-alpha.figma.com",
)
