"""Headless Chromium."""

import os
import shutil

_MACOS_CHROME = "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome"
_NAMES = ("chromium", "chromium-browser", "google-chrome", _MACOS_CHROME)
CHROMIUM = next(filter(None, map(shutil.which, _NAMES)), None)


def launch(playwright):
    quiet = [
        "--disable-gpu",
        "--disable-quic",
        "--disable-background-networking",
        "--disable-component-update",
    ]
    return playwright.chromium.launch(
        executable_path=CHROMIUM, args=quiet, chromium_sandbox=os.geteuid() != 0
    )
