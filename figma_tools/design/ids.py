"""What a layer's id says about where it is."""


def owner_of(node_id: str) -> str:
    """The outermost instance or FigJam table that holds a layer: `1:2` for `I1:2;3:4`. Any other id is its own."""
    first, nested, _ = node_id.partition(";")
    return first.lstrip("IT") if nested else node_id
