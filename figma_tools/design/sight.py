"""What a person looking at a design can see of it. Words that nobody sees may be meant for the agent alone."""

import math

from msgspec.structs import replace

from figma_tools.design.backdrop import blends_in
from figma_tools.design.facts import MIN_VISIBLE_OPACITY, is_unreadable
from figma_tools.design.model import Box, Layer, Text, Value

MIN_LEGIBLE_BOX = 2


class Sight(Value, frozen=True):
    """The part of the page that a layer's ancestors leave in view, and the opacity they give it."""

    left: float = -math.inf
    top: float = -math.inf
    right: float = math.inf
    bottom: float = math.inf
    opacity: float = 1
    parents: tuple[Layer, ...] = ()  # the nearest first

    def within(self, bounds: Box) -> "Sight":
        return Sight(
            max(self.left, bounds.x),
            max(self.top, bounds.y),
            min(self.right, bounds.x + bounds.width),
            min(self.bottom, bounds.y + bounds.height),
            self.opacity,
            self.parents,
        )

    def inside(self, layer: Layer) -> "Sight":
        """What is left for the layer's children."""
        look, sight = layer.look, replace(self, parents=(layer, *self.parents))
        if layer.bounds and look.clips:
            sight = sight.within(layer.bounds)
        if look.scrolls and layer.bounds and not self.misses(layer.bounds):  # the rest can be scrolled to
            if "x" in look.scrolls:
                sight = replace(sight, left=-math.inf, right=math.inf)
            if "y" in look.scrolls:
                sight = replace(sight, top=-math.inf, bottom=math.inf)
        if look.opacity != 1 or layer.hidden:
            sight = replace(sight, opacity=0 if layer.hidden else sight.opacity * look.opacity)
        return sight

    def misses(self, bounds: Box) -> bool:
        x, y = bounds.x, bounds.y
        return x > self.right or y > self.bottom or x + bounds.width < self.left or y + bounds.height < self.top

    def hides(self, layer: Layer, text: Text) -> bool:
        look = layer.look
        if layer.hidden or self.opacity * look.opacity < MIN_VISIBLE_OPACITY:
            return True
        if (bounds := layer.bounds) and self._cuts(bounds):
            seen = self.within(bounds)
            if min(seen.right - seen.left, seen.bottom - seen.top) < MIN_LEGIBLE_BOX:
                return True
        if blends_in(layer, text, self.parents):
            return True
        stroked = look.stroke is not None
        if text.runs:
            return all(is_unreadable(run.font, run.fills, stroked=stroked) for run in text.runs)
        return is_unreadable(text.font, look.fills, stroked=stroked)

    def _cuts(self, bounds: Box) -> bool:
        """Text overflows a box that is too small for it, so a small box alone hides nothing."""
        x, y = bounds.x, bounds.y
        return x < self.left or y < self.top or x + bounds.width > self.right or y + bounds.height > self.bottom


EVERYTHING = Sight()
