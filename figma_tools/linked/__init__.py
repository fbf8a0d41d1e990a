"""Designs linked to a coven's tasks. A link is the coven's; its document is built from each reader's own copy."""
