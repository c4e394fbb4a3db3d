import pytest

from acc_hooks.stores.plans.rich_text import markdown_of


def node(kind, *content, **attrs):
    children = [{"type": "text", "text": each} if isinstance(each, str) else each for each in content]
    return {"type": kind, "content": children, "attrs": attrs}


@pytest.mark.parametrize(
    "prose", [r"Run git checkout -- a.txt on \\server\share", "ok! fine! !important and !="]
)
def test_wiki_prose_is_not_reworded(prose):
    assert markdown_of(prose) == prose


def test_wiki_code_after_a_list_is_fenced():
    converted = markdown_of("# Run this\n{code:bash}\n# as root\nrm *.log\n{code}")
    assert converted.strip() == "1. Run this\n\n```\n# as root\nrm *.log\n```"


def test_a_cell_stays_in_its_row():
    cell = node("tableCell", node("paragraph", "x|y"), node("paragraph", "z"))
    assert markdown_of(node("doc", node("table", node("tableRow", cell)))).splitlines()[0] == r"| x\|y z |"


def test_a_nested_list_invents_no_task():
    tasks = node(
        "taskList", node("taskItem", "a", state="DONE"), node("taskList", node("taskItem", "b", state="TODO"))
    )
    assert markdown_of(node("doc", tasks)).splitlines() == ["- [x] a", "- [ ] b"]


@pytest.mark.parametrize("timestamp", [1700000000000, "1700000000000"])
def test_a_date_is_its_day(timestamp):
    assert (
        markdown_of(node("doc", node("paragraph", "By ", node("date", timestamp=timestamp))))
        == "By 2023-11-14"
    )
