import re
from pathlib import Path

from aicoven.cli.words import COMMANDS

ROOT = Path(__file__).parents[2]


def test_the_page_of_settings_names_every_setting_and_command_and_no_other_setting():
    page = (ROOT / "docs/settings.md").read_text()
    read = set(re.findall(r'env\.\w+\(\s*"(\w+)"', (ROOT / "aicoven/settings.py").read_text()))
    first_cells = " ".join(re.findall(r"^\| ([^|]+)", page, re.MULTILINE))
    assert set(re.findall(r"`([A-Z]+_[A-Z_]+)`", first_cells)) == read
    assert set(re.findall(r"`aicoven ([\w-]+)", first_cells)) >= COMMANDS
