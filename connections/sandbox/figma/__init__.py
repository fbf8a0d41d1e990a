"""The stand-in Figma: its people, files, quotas and endpoints."""
