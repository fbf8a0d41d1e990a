"""Where the tokens of a description come from."""

from dataclasses import dataclass

from aicoven.errors import InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable
from figma_tools.design.names import NOT_ASKED, NOT_SERVED, READ_FAILED, TokenSource
from figma_tools.gate.figma import FigmaFile, VariablesNotServed
from figma_tools.gate.file import GatedFile
from figma_tools.gate.rights import NotAllowed
from figma_tools.gate.zeplin import ZeplinFile


@dataclass(frozen=True)
class Tokens:
    source: TokenSource
    identity: str  # the same for the same source, as a key for what is derived from it
    warning: str = ""


UNASKED = Tokens(NOT_ASKED, "")


def read_tokens(file: GatedFile) -> Tokens:
    """A failed read of variables costs an answer its variable names and nothing else. A refusal by the gate stands."""
    if isinstance(file, ZeplinFile):
        source = file.token_source()
        return Tokens(source, source.reason)
    if not isinstance(file, FigmaFile):
        return UNASKED
    try:
        read = file.variables()
    except NotAllowed:
        raise
    except VariablesNotServed:
        return Tokens(NOT_SERVED, "not served")
    except (InvalidRequest, NotFound, RateLimited, TooLarge, Unreachable):
        return Tokens(READ_FAILED, "failed")
    return Tokens(read.variables, read.identity, read.warning)
