"""Other people's text, set apart so that it can't pass for ours."""

import json


def quote(text: str) -> str:
    return json.dumps(text.translate({0x85: "\n", 0x2028: "\n", 0x2029: "\n"}), ensure_ascii=False)
