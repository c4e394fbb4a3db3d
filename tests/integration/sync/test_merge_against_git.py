"""Our merge, beside git's own."""

import itertools
import subprocess
import tempfile
from pathlib import Path

from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.unit.merge.test_safety import MACHINES, edited, merged, text_of


def by_git(base, first, second):
    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, name) for name in ("first", "base", "second")]
        for path, content in zip(paths, (first, base, second), strict=True):
            path.write_text(content)
        done = subprocess.run(["git", "merge-file", "-p", *paths], capture_output=True, text=True)
    return None if done.returncode else done.stdout


@st.composite
def prose_versions(draw):
    """Paragraphs of distinct sentences. Where lines repeat, two diffs may differ and both be right."""
    base = [draw(st.sampled_from([f"old {n}", f"old {n}", ""])) for n in range(draw(st.integers(4, 14)))]
    base = [each for each, _ in itertools.groupby(base)]  # one blank line between paragraphs
    sides = [draw(edited(base, [f"{name} {n}" for n in range(4)])) for name in MACHINES]
    return [text_of(lines) for lines in (base, *sides)]


@settings(suppress_health_check=["filter_too_much"], max_examples=settings().max_examples // 4)
@given(prose_versions())
def test_where_git_merges_prose_cleanly_we_agree(three):
    expected = by_git(*three)
    assume(expected is not None)
    assert merged(*three).split() == expected.split()
