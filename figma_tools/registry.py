"""Every tool, in the order in which agents see them."""

from typing import Any

from figma_tools.tools.add_comment import ADD_COMMENT
from figma_tools.tools.design_read import DESIGN_READ
from figma_tools.tools.design_tokens import DESIGN_TOKENS
from figma_tools.tools.diff_design import DIFF_DESIGN
from figma_tools.tools.export_assets import EXPORT_ASSETS
from figma_tools.tools.list_files import LIST_FILES
from figma_tools.tools.read_comments import READ_COMMENTS
from figma_tools.tools.read_file import READ_FILE
from figma_tools.tools.read_linked_design import READ_LINKED_DESIGN
from figma_tools.tools.render_frame import RENDER_FRAME
from figma_tools.tools.search_design import SEARCH_DESIGN
from figma_tools.tools.tool import Tool

_ALL: list[Tool[Any]] = [
    LIST_FILES,
    READ_FILE,
    DESIGN_READ,
    SEARCH_DESIGN,
    DIFF_DESIGN,
    DESIGN_TOKENS,
    EXPORT_ASSETS,
    RENDER_FRAME,
    READ_LINKED_DESIGN,
    READ_COMMENTS,
    ADD_COMMENT,
]

TOOLS = {tool.name: tool for tool in _ALL}
