"""Make docs/view.png from an example store: the invented notes in benchmarks/data, with made-up ages."""

import random
import shutil
import sys
import tempfile
import time
from pathlib import Path

from playwright.sync_api import sync_playwright

sys.path.insert(0, str(PROJECT := Path(__file__).resolve().parents[1]))
from tests.support import browser
from tests.support.machine import Machine

DATA = PROJECT / "benchmarks/data/tuning/stores"
DOMAINS = ("shop", "firmware", "datos", "platform", "trainer")

with tempfile.TemporaryDirectory() as scratch, sync_playwright() as playwright:
    machine, chance = Machine(scratch, "laptop").adopt(), random.Random(1)
    for name in DOMAINS:
        shutil.copytree(DATA / name, machine.store / name)
    for note in sorted(machine.store.rglob("*.md")):
        machine.git("add", note)
        when = f"{int(time.time() - 86400 * 400 * chance.random() ** 2)} +0000"
        machine.git("commit", "-m", f"[{chance.choice(['laptop', 'desktop'])}]", "--date", when)
    machine.acc("check", "--fix")
    triggers = [
        "--cues",
        "order shipped twice; duplicate emails; stripe retries",
        "--paths",
        "payments/webhooks/**",
    ]
    machine.acc("edit", "webhook-event-dedup", *triggers, "--guard", "warn")
    machine.acc("view", "--output", file := machine.home / "view.html")
    page = browser.launch(playwright).new_page(
        viewport={"width": 1280, "height": 760}, color_scheme=(sys.argv[1:] or ["light"])[0]
    )
    page.goto(f"{file.as_uri()}#personal%3Ashop%2Fwebhook-event-dedup.md")
    page.screenshot(path=PROJECT / "docs/view.png")
