import pytest

from acc_hooks.base import budget
from acc_hooks.notes import excerpt, markdown
from acc_hooks.notes.note import Note, cited_files
from acc_hooks.stores.local import entries
from tests.support.texts import for_any_text, texts


@for_any_text
def test_sections_hold_every_line_once_and_in_order(source):
    lines = Note("a.md", source).document.lines
    assert [line for part in markdown.sections(lines) for line in part.lines] == lines


@for_any_text
def test_cited_files_are_taken_from_the_text(source):
    source = f"src/first.py\n{source}"
    found = cited_files(source)
    assert "src/first.py" in found
    assert [path for path in found if path not in source] == []


def test_a_cut_text_always_fits():
    for chance, source in texts():
        room = chance.randint(0, 60)
        assert budget.utf8_size(excerpt.opening(source, room, budget.utf8_size)) <= room
        assert budget.utf8_size(entries.fitted(source, room, budget.utf8_size)[0]) <= room


@pytest.mark.parametrize(
    "path",
    [
        "app/(shop)/cart/page.tsx",
        "app/[id]/[slug].tsx",
        "app/users.$id.tsx",
        "src/+page.svelte",
        "bin/deploy",
    ],
)
def test_a_cited_path_is_found_whole(path):
    assert cited_files(
        f"See `{path}`, and/or (also {path}). Not $HOME/a.py or https://example.com/a.py."
    ) == [path]
