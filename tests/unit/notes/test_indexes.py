import pytest

from acc_hooks.base import limits
from acc_hooks.notes.indexes import host_cap, index, router
from acc_hooks.notes.links import Names
from acc_hooks.notes.note import Note
from tests.support.texts import for_any_text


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


@for_any_text
def test_index_entries_are_in_order_and_within_the_text(source):
    lines = ["- [First](first.md)", *Note("a.md", source).document.lines]
    found = index.entries(lines)
    assert found[0].target == "first.md"
    next_starts = [*(entry.start for entry in found[1:]), len(lines)]
    for entry, next_start in zip(found, next_starts, strict=True):
        assert entry.start < entry.end <= next_start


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
