"""Files as people really save them, and seeded fuzzing of our parsers."""

import codecs
import random
import re

import pytest
import yaml
from hypothesis import assume, example, given, settings
from hypothesis import strategies as st

from acc_hooks import secrets
from acc_hooks.base import budget, encoding, limits, text
from acc_hooks.git import remotes
from acc_hooks.merge.three_way import merge_file
from acc_hooks.notes import excerpt, frontmatter, globs, markdown
from acc_hooks.notes.indexes import host_cap, index, router
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note, cited_files
from acc_hooks.notes.words import keywords, terms
from acc_hooks.recall.finding.command_files import CommandLine
from acc_hooks.stores.graph.check import findings
from acc_hooks.stores.graph.nodes import Graph
from acc_hooks.stores.local import entries
from tests.support.machine import note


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


@pytest.mark.parametrize(
    "entry",
    [
        *("- [T](a b.md) — hook", "* [T](a%20b.md): hook", "1. **[T](./a b.md)** - hook", "- [T](<a b.md>)"),
        *(
            "| [T](a b.md#part) | hook |",
            "- [T](a b.md) — wrapped\n  over two lines",
            "- [U](https://example.com/u.md), [T](a b.md)",
        ),
    ],
)
def test_every_kind_of_index_line_is_read(entry):
    assert index.targets(f"Prose.\n<!-- [X](x.md) -->\n```\n- [Y](y.md)\n```\n{entry}\n") == {"a b.md"}


@pytest.mark.parametrize(
    "link", ["A prose title", "feedback_use_tabs", "feedback_use_tabs.md", "Feedback-Use-Tabs", "use-tabs"]
)
def test_every_spelling_of_a_link_is_followed(link):
    assert (
        Names([("sub/feedback_use_tabs.md", "A prose title"), ("other.md", "")]).linked(link, "other.md")
        == "sub/feedback_use_tabs.md"
    )


@pytest.mark.parametrize(
    "url",
    [
        "git@Example.com:Acme/Shop.git",
        "https://me:pw@example.com/acme/shop/",
        "ssh://git@alias:22/acme/shop",
        "acme/shop",
    ],
)
def test_every_spelling_of_a_remote_is_one_repo(url):
    assert remotes.same_repo(remotes.identity(url), "example.com/acme/shop")
    assert not remotes.same_repo(remotes.identity(url), "example.com/other-acme/shop")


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


def seeded_text(seed):
    chance = random.Random(seed)
    return chance, "---\nname: a\n" * (seed % 2) + "".join(chance.choices(PIECES, k=chance.randint(0, 40)))


def texts(count=1500):
    return map(seeded_text, range(count))


@st.composite
def any_text(draw):
    """Drawing one seed is quicker than drawing each piece."""
    return seeded_text(draw(st.integers(min_value=0)))[1]


def for_any_text(test):
    return settings(max_examples=max(1500, settings().max_examples))(given(source=any_text())(test))


@for_any_text
def test_a_notes_body_is_the_end_of_its_text(source):
    assert source.rstrip("\n").endswith(Note("a.md", source).body)


@for_any_text
def test_index_entries_are_in_order_and_within_the_text(source):
    lines = ["- [First](first.md)", *Note("a.md", source).document.lines]
    found = index.entries(lines)
    assert found[0].target == "first.md"
    next_starts = [*(entry.start for entry in found[1:]), len(lines)]
    for entry, next_start in zip(found, next_starts, strict=True):
        assert entry.start < entry.end <= next_start


@for_any_text
def test_sections_hold_every_line_once_and_in_order(source):
    lines = Note("a.md", source).document.lines
    assert [line for part in markdown.sections(lines) for line in part.lines] == lines


@for_any_text
def test_a_text_without_secrets_is_not_redacted(source):
    has_url_with_login = re.search(r"://\S+@", source)  # by chance, and that can be a real secret
    assume(not has_url_with_login)
    assert secrets.redacted(source) == source


@for_any_text
def test_cited_files_are_taken_from_the_text(source):
    source = f"src/first.py\n{source}"
    found = cited_files(source)
    assert "src/first.py" in found
    assert [path for path in found if path not in source] == []


@for_any_text
def test_search_terms_are_safe_to_quote(source):
    found = terms.terms(f"{source} zebra")
    assert found[-1] == "zebra"
    assert [term for term in found if not term or '"' in term] == []


@for_any_text
def test_a_topics_keywords_come_from_it_and_have_no_blank_spelling(source):
    for keyword in keywords.from_topic(source):
        assert keyword in source
        spellings = keywords.spellings(keyword)
        assert [] not in spellings
        assert "" not in [form for forms in spellings for form in forms]


@for_any_text
def test_a_keyword_is_named_by_a_prompt_that_quotes_it(source):
    keyword = f"{source} zebra"
    said = keywords.forms_in(f"look at {keyword} please")
    assert any("zebra" in forms and said.issuperset(forms) for forms in keywords.spellings(keyword))


@for_any_text
def test_the_host_cuts_only_a_long_index(source):
    assert host_cap.first_cut_line(source) is None
    assert (
        host_cap.first_cut_line("- filler\n" * limits.INDEX_LINES + f"- over\n{source}") == limits.INDEX_LINES
    )


@for_any_text
def test_a_router_leads_only_to_indexes_that_exist(source):
    known = {"MEMORY.md", "x-index.md"}
    assert {domain.index for domain in router.domains(known, lambda _: source)} <= {"x-index.md"}
    routed = f"| x | [x](x-index.md) | zebra |\n{source}"
    assert {domain.index for domain in router.domains(known, lambda _: routed)} == {"x-index.md"}


@for_any_text
def test_graph_findings_point_into_the_graphs_files(source):
    notes = {path: Note(path, source) for path in ("a.md", "MEMORY.md")}
    found = list(findings(Graph(notes)))
    assert found, "no text here is a valid node"
    for finding in found:
        assert 1 <= finding.line <= max(1, len(notes[finding.path].document.lines))


@for_any_text
def test_a_command_lines_files_are_absolute(source):
    assert [
        file for file in CommandLine(text.printable(source), "/a").files if not file.startswith("/")
    ] == []
    assert "/a/first.py" in CommandLine(f"cat first.py ; {text.printable(source)}", "/a").files


@for_any_text
@example(source="a/*.md")
@example(source="**/")
@example(source="[a\nb].md")
def test_a_glob_matches_only_paths_with_its_needle(source):
    glob = source[:30]
    regex = globs.to_regex(glob)
    if regex is None:
        return
    matched = [path for path in ("a/b.md", "a.md", "x-index.md", "é/笔记") if globs.matches(regex, path)]
    assert [path for path in matched if globs.needle(glob) not in path] == []


def test_no_three_texts_break_the_merge():
    sources = [source.replace("\0", "").encode() for _, source in texts(900)]
    for base, first, second in zip(sources[::3], sources[1::3], sources[2::3], strict=True):
        for path in ("MEMORY.md", "a.md"):
            merged = merge_file(path, base, first + b"\n\nFIRST\n", second + b"\n\nSECOND\n", ("a", "b"))
            assert b"FIRST" in merged
            assert b"SECOND" in merged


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


def test_reading_and_writing_back_changes_no_byte():
    for chance, source in texts():
        data = chance.choice(
            [source.encode(), source.encode("utf-8-sig"), source.encode("utf-16"), source.encode() + b"\xff"]
        )
        mixed_ends = "\r\n" in source and source.count("\r\n") != source.count("\n")
        if mixed_ends or data.startswith(codecs.BOM_UTF32_LE):  # as UTF-16 does, if it opens with a NUL
            continue
        assert encoding.encode_like(data, encoding.to_text(data)) == data


def test_a_cut_text_always_fits():
    for chance, source in texts():
        room = chance.randint(0, 60)
        assert budget.utf8_size(excerpt.opening(source, room, budget.utf8_size)) <= room
        assert budget.utf8_size(entries.fitted(source, room, budget.utf8_size)[0]) <= room


def test_no_entry_can_forge_or_swallow_a_heading():
    for _, source in texts():
        memory = entries.with_entry(
            entries.with_entry("", "2026-01-01", f"x\n{source}"), "2026-01-02", "last"
        )
        assert [part.title for part in entries.parts_of(memory)] == ["2026-01-01", "2026-01-02"]


def test_a_store_past_the_note_limit_says_so(user, monkeypatch):
    from acc_hooks.stores.base import Store

    monkeypatch.setattr("acc_hooks.base.limits.NOTES_PER_STORE", 2)
    user.learn("a")
    user.learn("b")
    notes, skipped = Store(str(user.store)).read_all()
    assert len(notes) == 2
    assert "past the limit" in skipped["b.md"]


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


@pytest.mark.parametrize(
    "forms",
    [
        "deploy deploys deployed deployment",
        "база базы базе базой базах",
        "пакет пакеты пакетом пакетов",
        "падать падает падают",
        "δεδομένα δεδομένων",
    ],
)
def test_the_forms_of_a_word_are_one_term(forms):
    found = terms.terms(forms)
    assert len(found) == len(forms.split())
    assert len(set(found)) == 1
