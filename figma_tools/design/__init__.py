"""Vendor JSON to one typed layer model to text. Nothing here touches Django, the network, a disk or a clock."""
