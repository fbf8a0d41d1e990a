"""Figma's node JSON, read into the layer model."""

from figma_tools.design.figma.catalog import Catalog, parse_catalog
from figma_tools.design.figma.layers import MAX_NESTING, parse_layer

__all__ = ["MAX_NESTING", "Catalog", "parse_catalog", "parse_layer"]
