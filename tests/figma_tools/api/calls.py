"""Arguments with which each tool succeeds on the sample design. A tool that has none here fails the tests."""

from connections.sandbox import sample
from figma_tools.registry import TOOLS


def sample_calls(version):
    file = f"https://www.figma.com/design/{sample.KEY}/Sample"
    frame = f"{file}?node-id={sample.BUTTON}"
    arguments = {
        "list_files": {},
        "read_file": {"link": file},
        "design_read": {"link": frame},
        "search_design": {"link": file, "query": "button"},
        "diff_design": {"link": file, "since": version},
        "design_tokens": {"link": file},
        "render_frame": {"link": frame},
        "export_assets": {"link": file, "node_ids": [sample.ICON], "format": "svg"},
        "read_linked_design": {},
        "read_comments": {"link": file},
        "add_comment": {"link": file, "message": "Built."},
    }
    return {name: arguments[name] for name in TOOLS}
