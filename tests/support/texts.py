"""Awkward Markdown for property tests."""

import random

from hypothesis import given, settings
from hypothesis import strategies as st

PIECES = [
    *(
        "---\n",
        "\n",
        "\r\n",
        "name: ",
        "metadata:\n  ",
        "paths: ",
        "scope: ",
        "node: a\n",
        "- ",
        "  ",
        "| ",
        "## Status\n",
        "# ",
    ),
    *(
        "[",
        "]",
        "(",
        ")",
        "[[",
        "]]",
        "a.md",
        "x-index.md",
        "](a.md)",
        "```\n",
        "`",
        "<!--",
        "-->",
        '"',
        "'",
        "\\",
        "{",
        "}",
        ",",
        "*",
    ),
    *(
        "**/",
        "&a ",
        "*a",
        ": ",
        " #",
        "%",
        "é",
        "笔记",
        "🙂",
        "\0",
        "\x1b",
        "2026-01-02",
        "repo:",
        "ext:",
        "<<EOF\n",
        "- [ ] ",
        "://",
        "@",
    ),
]


@st.composite
def any_text(draw):
    """Drawing one seed is quicker than drawing each piece."""
    return seeded_text(draw(st.integers(min_value=0)))[1]


def seeded_text(seed):
    chance = random.Random(seed)
    return chance, "---\nname: a\n" * (seed % 2) + "".join(chance.choices(PIECES, k=chance.randint(0, 40)))


def texts(count=1500):
    return map(seeded_text, range(count))


def for_any_text(test):
    return settings(max_examples=max(500, settings().max_examples))(given(source=any_text())(test))
