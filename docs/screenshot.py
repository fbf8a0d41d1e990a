"""Makes the README's picture from `aicoven demo`. Needs `chromium` on PATH, and looks best with the font Inter.

python -m docs.screenshot
"""

import re
import secrets
import shutil
import sys
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.harness import installation
from connections.links import FileLink
from connections.sandbox import sample

PICTURE = Path(__file__).with_suffix(".png")


def try_the_sample(page: Page, password_link: str) -> None:
    page.goto(password_link)
    password = secrets.token_urlsafe()
    for label in ("New password", "Type it again"):
        page.get_by_label(label).fill(password)
    page.get_by_role("button", name="Set Password").click()
    page.get_by_role("heading", name="Demo").click()
    page.get_by_role("link", name="Try it").click()
    page.get_by_label("Frame link").fill(FileLink(sample.KEY, sample.DESKTOP).url)
    page.get_by_role("button", name="Read").click()
    page.get_by_role("img", name="Render of node").wait_for()
    page.wait_for_load_state()


def main() -> None:
    chromium = shutil.which("chromium") or sys.exit("chromium is not on PATH.")
    with installation() as place, place.serve(command="demo") as server, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium)
        page = browser.new_page(viewport={"width": 1440, "height": 780}, device_scale_factor=1.5)
        try_the_sample(page, re.findall(r"http\S+/password/\S+", server.log.read_text())[0])
        page.screenshot(path=PICTURE)
        browser.close()
    print(f"Wrote {PICTURE.name}")


if __name__ == "__main__":
    main()
