"""Pictures drawn from node JSON. They resemble Figma's; they are no measure of what Figma would draw."""

from connections.sandbox.drawing.exports import Export, export, size
from connections.sandbox.drawing.landscapes import placeholder
from connections.sandbox.drawing.paints import Assets

__all__ = ["Assets", "Export", "export", "placeholder", "size"]
