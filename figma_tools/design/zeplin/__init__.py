"""Zeplin's screens and tokens, read into the layer model."""

from figma_tools.design.zeplin.layers import parse_layer
from figma_tools.design.zeplin.nodes import Node, Version, parse_version, project_node, screen_node, unread_screen
from figma_tools.design.zeplin.tokens import Tokens, parse_tokens

__all__ = [
    "Node",
    "Tokens",
    "Version",
    "parse_layer",
    "parse_tokens",
    "parse_version",
    "project_node",
    "screen_node",
    "unread_screen",
]
