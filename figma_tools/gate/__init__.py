"""Every agent request, to a vendor or to a stored copy, passes here. A tool gets a Gate and nothing else."""

from figma_tools.gate.figma import FigmaFile, ReadVariables, VariablesNotServed
from figma_tools.gate.file import GatedFile
from figma_tools.gate.gate import Gate
from figma_tools.gate.posting import Draft
from figma_tools.gate.rights import Caller, NotAllowed, Rights
from figma_tools.gate.snapshot import Snapshot
from figma_tools.store.layers import NoSuchNode
from figma_tools.store.models import KnownFile

__all__ = [
    "Caller",
    "Draft",
    "FigmaFile",
    "Gate",
    "GatedFile",
    "KnownFile",
    "NoSuchNode",
    "NotAllowed",
    "ReadVariables",
    "Rights",
    "Snapshot",
    "VariablesNotServed",
]
