"""Fernway, the sample design that the stand-in Figma starts with."""

from connections.sandbox.sample.build import new_file
from connections.sandbox.sample.names import (
    BUTTON,
    BUTTON_SET,
    COMPONENTS_PAGE,
    DESKTOP,
    FOLDER_ID,
    FOLDER_NAME,
    HERO,
    HERO_IMAGE,
    ICON,
    KEY,
    MOBILE,
    NAME,
    SCREENS_PAGE,
    SECTION,
    TITLE,
    TITLE_TEXT,
)

__all__ = [
    "BUTTON",
    "BUTTON_SET",
    "COMPONENTS_PAGE",
    "DESKTOP",
    "FOLDER_ID",
    "FOLDER_NAME",
    "HERO",
    "HERO_IMAGE",
    "ICON",
    "KEY",
    "MOBILE",
    "NAME",
    "SCREENS_PAGE",
    "SECTION",
    "TITLE",
    "TITLE_TEXT",
    "new_file",
]
