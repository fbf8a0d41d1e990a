"""Zeplin's screens and tokens, read into the layer model: `wire`, then `nodes` as they are stored, then `layers`."""
