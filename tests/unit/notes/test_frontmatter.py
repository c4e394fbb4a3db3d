import pytest
import yaml

from acc_hooks.base import text
from acc_hooks.notes import frontmatter
from acc_hooks.notes.note import Note
from tests.support.machine import note
from tests.support.texts import for_any_text, texts


@pytest.mark.parametrize(
    ("value", "items"),
    [("[ci, flaky?]", ["ci", "flaky?"]), ("[https://x.invalid/p?id=3]", ["https://x.invalid/p?id=3"])],
)
def test_a_list_on_which_yaml_loaders_disagree_is_read(value, items):
    assert Note("a.md", f"---\ntags: {value}\n---\n").items("tags") == items


@pytest.mark.parametrize(
    ("head", "key", "value"),
    [
        ("type: rule", "type", "rule"),
        ("metadata:\n  type: user", "type", "user"),
        ("metadata: {type: user}", "type", "user"),
        ("Type : user", "type", "user"),
        ("description: rule: no colons", "description", "rule: no colons"),
        ('description: "broken', "description", "broken"),
        ('description: "a" and "b"', "description", '"a" and "b"'),
        ("description: [wip] first", "description", "[wip] first"),
        ("description: `code` first", "description", "`code` first"),
        ("description: see PR #12", "description", "see PR #12"),
        ("description: >\n  folded\n  text", "description", "folded text"),
        ("name: no", "name", "no"),
        ("name: 1.10", "name", "1.10"),
        ("verified: 2026-13-45", "verified", "2026-13-45"),
        ("a: &x [1]\nb: *x", "b", "*x"),
    ],
)
def test_sloppy_frontmatter_is_read_and_costs_no_other_key(head, key, value):
    found = Note("a.md", f"---\n{head}\nkeywords: [x, y]\n---\nbody\n")
    assert (found.text(key), found.items("keywords"), found.body, found.dated) == (
        value,
        ["x", "y"],
        "body",
        0,
    )


@pytest.mark.parametrize(
    "listed",
    ["a/{b,c}/**, *.py", '["a/{b,c}/**", "*.py"]', "[a/{b,c}/**, *.py]", '\n  - a/{b,c}/**\n  - "*.py"'],
)
def test_every_list_style_is_read(listed):
    assert Note("a.md", f"---\npaths: {listed}\n---\n").items("paths") == ["a/{b,c}/**", "*.py"]


@for_any_text
def test_a_notes_body_is_the_end_of_its_text(source):
    assert source.rstrip("\n").endswith(Note("a.md", source).body)


def test_a_written_value_is_read_back_by_us_and_by_yaml():
    for _, source in texts():
        value = text.printable(text.one_line(source)).strip()
        edited = frontmatter.with_field(note("a"), "description", value)
        if value and value != "2026-01-02":
            assert (
                Note("a.md", edited).text("description")
                == yaml.safe_load(Note("a.md", edited).document.block)["description"]
            )
        assert edited.splitlines()[3:] == note("a").splitlines()[3:]
