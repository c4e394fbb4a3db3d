"""Files as people really save them, and seeded fuzzing of our parsers."""

import pytest

from tests.support.machine import note

SAVINGS = {
    "CRLF": lambda s: s.replace("\n", "\r\n").encode(),
    "CR": lambda s: s.replace("\n", "\r").encode(),
    "BOM": lambda s: s.encode("utf-8-sig"),
    "UTF-16": lambda s: s.encode("utf-16"),
    "UTF-32": lambda s: s.encode("utf-32"),
    "Windows-1252": lambda s: s.encode("cp1252"),
    "trailing spaces": lambda s: s.replace("\n", "  \n").encode(),
    "stray NUL and colours": lambda s: s.replace("brûlée", "\x1b[32mbrûlée\x1b[0m\0").encode(),
    "no last newline": lambda s: s.rstrip().encode(),
}


@pytest.mark.parametrize("saving", SAVINGS)
def test_a_store_saved_another_way_gives_the_same_results(user, saving):
    user.write("MEMORY.md", SAVINGS[saving]("# Memory\n\n| cafés | [c](cafe-index.md) | espresso |\n"))
    user.write("cafe-index.md", SAVINGS[saving]("- [Crème](Creme.MD) — hook\n"))
    user.write("Creme.MD", SAVINGS[saving](note("creme", "Crème brûlée.", keywords="dessert")))
    is_guessed = saving == "Windows-1252"  # nothing in such a file names its encoding
    findings = ["ACC022"] if is_guessed else []
    assert user.codes() == findings
    context = user.prompt("espresso and dessert")
    assert "— hook" in context
    assert "Crème brûlée." in context
    user.acc("verify", "creme")
    assert "\nCrème brûlée." in user.acc("show", "creme").stdout
    assert user.codes() == findings


def test_a_store_past_the_note_limit_says_so(user, monkeypatch):
    from acc_hooks.stores.base import Store

    monkeypatch.setattr("acc_hooks.base.limits.NOTES_PER_STORE", 2)
    user.learn("a")
    user.learn("b")
    notes, skipped = Store(str(user.store)).read_all()
    assert len(notes) == 2
    assert "past the limit" in skipped["b.md"]
