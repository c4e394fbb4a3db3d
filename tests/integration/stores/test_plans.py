"""The plans repo."""

import json
import re

import pytest

from tests.support.git_server import GitServer
from tests.support.machine import bare_remote, fake_token, snapshot, wait_until, write

CRITERIA = "## Acceptance criteria\n\n- [x] one\n- [ ] two\n- [ ] three\n"


def ticket(body=CRITERIA, **fields):
    head = "".join(
        f"{key}: {value}\n" for key, value in {"summary": "Refunds", "type": "story", **fields}.items()
    )
    return f"---\n{head}---\n\n{body}"


def with_plans(machine, *args):
    machine.acc("plan", "init", *args)
    machine.plans = machine.home / "plans"
    return machine


@pytest.fixture
def p(user):
    return with_plans(user)


def keys(machine, *args):
    return [row["key"] for row in machine.json("plan", "list", *args)["result"]["tickets"]]


def test_two_machines_tick_different_boxes_and_the_hooks_sync_it(machines, remote):
    a, b = (with_plans(machines(name).install(), "--remote", remote) for name in ("alpha", "beta"))
    write(a.plans / "pay/PAY-1.md", ticket())
    a.acc("sync")
    b.acc("sync")
    for machine, box in ((a, "two"), (b, "three"), (a, None)):
        if box:
            write(machine.plans / "pay/PAY-1.md", ticket().replace(f"[ ] {box}", f"[x] {box}"))
        machine.hook("Stop" if box else "SessionStart")
        machine.settle()
    assert (a.plans / "pay/PAY-1.md").read_text() == ticket().replace("[ ]", "[x]")
    (a.plans / "pay/PAY-1.md").unlink()
    a.acc("restore", "PAY-1")
    assert "Plans store" in a.acc("status").stdout
    assert "beta" in a.acc("log").stdout
    assert keys(a) == ["PAY-1"]


def test_trouble_in_one_repo_does_not_hold_up_the_other(fresh, remote, tmp_path):
    user = with_plans(
        fresh.install("--remote", remote), "--remote", plans := bare_remote(fresh, tmp_path / "plans.git")
    )
    with GitServer(remote, user.env) as server:
        server.mood = "hang"
        user.git("remote", "set-url", "origin", server.url)
        user.learn("stuck")
        user.acc("plan", "new", "PAY-1")
        write(user.plans / "pay/PAY-2.md", ticket(fake_token()))
        user.hook("Stop")
        wait_until(lambda: user.git("rev-list", "--all", cwd=plans))
        assert user.workers()
        assert user.git("ls-tree", "-r", "--name-only", "main", cwd=plans) == "pay/PAY-1.md"


def test_new_show_and_set(p):
    file = p.plans / "pay/PAY-213.md"
    assert p.acc("plan", "new", "pay-213", "--summary", "Refunds: part #2").stdout == f"{file}\n"
    assert "exists" in p.refused("plan", "new", "PAY-213")
    assert p.codes() == []
    original = ticket(
        "## Implementation Plan\n\nSteps.\n\n## Notes\n\nOther.\n", jira="x  # theirs", status="todo"
    ).replace("\n", "\r\n")
    write(file, original)
    assert (
        p.acc("plan", "show", "PAY-213", "--section", "IMPL").stdout == "## Implementation Plan\n\nSteps.\n"
    )
    assert "Implementation Plan, Notes" in p.refused("plan", "show", "PAY-213", "--section", "zzz")
    p.acc("plan", "set", "PAY-213", "status=in progress", "blocked_by=pay-1,PAY-2")
    assert file.read_bytes().decode() == original.replace(
        "todo", "in progress\r\nblocked_by:\r\n  - PAY-1\r\n  - PAY-2"
    )
    assert p.json("search", "steps")["result"]["hits"][0]["store"] == "plans"


@pytest.mark.parametrize("key", ["../x-1", "/tmp/X-1", "PAY-1/../../X-1", ".git-1", "PAY", "OUT-1"])
def test_a_key_never_names_a_path_outside_the_repo(p, key):
    (p.plans / "out").symlink_to(write(p.home / "elsewhere/OUT-1.md", ticket()).parent)
    for args in (["new", key], ["show", key], ["set", key, "a=b"]):
        p.refused("plan", *args)
    assert p.prompt(key) == ""
    assert snapshot(p.home / "elsewhere") == {"OUT-1.md": ticket().encode()}


def test_list_filters_and_stays_small(p):
    write(p.plans / "pay/PAY-1.md", ticket(status="Done"))
    write(
        p.plans / "pay/PAY-2.md",
        ticket(status="In Progress", blocked_by="PAY-1", epic="OPS-1", summary="退款 " * 200),
    )
    write(p.plans / "pay/PAY-10.md", ticket(blocked_by="[PAY-2]"))
    write(p.plans / "ops/OPS-1.md", ticket(status="blocked"))
    assert keys(p) == ["OPS-1", "PAY-1", "PAY-2", "PAY-10"]
    assert keys(p, "--board", "OPS") == ["OPS-1"]
    assert keys(p, "--ready") == keys(p, "--status", "in-progress") == keys(p, "--epic", "ops-1") == ["PAY-2"]
    row = p.json("plan", "list", "--ready")["result"]["tickets"][0]
    assert (row["done"], row["total"]) == (1, 3)
    assert len(json.dumps(row, ensure_ascii=False, separators=(",", ":")).encode()) <= 200


def doc(kind, *content, **attrs):
    nodes = [{"type": "text", "text": item} if isinstance(item, str) else item for item in content]
    return {"type": kind, "attrs": attrs, "content": nodes}


def jira(status="To Do", category="new"):
    description = doc(
        "doc",
        doc("heading", "Why", level=1),
        doc(
            "paragraph",
            "Use ",
            {"type": "text", "text": "cents", "marks": [{"type": "code"}]},
            doc("mention", text=" @team"),
        ),
        doc(
            "bulletList",
            doc(
                "listItem",
                doc("paragraph", "outer"),
                doc("orderedList", doc("listItem", doc("paragraph", "inner"))),
            ),
        ),
        doc("taskList", doc("taskItem", "ticked", state="DONE")),
        doc("codeBlock", "x = 1", language="python"),
        doc("somethingNew", doc("paragraph", "kept")),
    )
    blocks = {"name": "Blocks", "inward": "is blocked by", "outward": "blocks"}
    fields = {
        "summary": "Partial refunds",
        "issuetype": {"name": "Story"},
        "status": {"name": status, "statusCategory": {"key": category}},
        "priority": None,
        "parent": {"key": "PAY-1"},
        "issuelinks": [
            {"type": blocks, "inwardIssue": {"key": "PAY-2"}},
            {"type": blocks, "outwardIssue": {"key": "PAY-3"}},
        ],
        "description": description,
    }
    return json.dumps({"issues": [{"id": "1", "key": "PAY-7", "fields": fields}], "isLast": True})


def test_a_jira_import_creates_tickets_and_later_refreshes_only_status(p):
    p.acc("plan", "import", "-", stdin=jira())
    shown = p.json("plan", "show", "PAY-7")["result"]
    assert shown["fields"] == {
        "summary": "Partial refunds",
        "type": "Story",
        "epic": "PAY-1",
        "blocked_by": ["PAY-2"],
        "status": "To Do",
    }
    assert (
        "### Why\n\nUse `cents` @team\n\n- outer\n  1. inner\n\n- [x] ticked\n\n```python\nx = 1\n```\n\nkept"
        in shown["contents"]
    )
    written = write(p.plans / "pay/PAY-7.md", ticket("My own plan.\n", status="To Do"))
    assert p.json("plan", "import", "-", stdin=jira())["result"]["unchanged"] == ["PAY-7"]
    p.acc("plan", "import", write(p.home / "jira.json", jira("Live", "done").encode("utf-16")))
    assert written.read_text() == ticket("My own plan.\n", status="Live", status_category="done")
    assert keys(p, "--ready") == []


def test_a_github_import(p):
    issue = {
        "number": 12,
        "title": "Crash",
        "state": "CLOSED",
        "labels": [{"name": "bug"}],
        "body": "## Steps\r\n```\r\nx",
    }
    p.acc(
        "plan",
        "import",
        "-",
        stdin=json.dumps([{**issue, "url": "https://example.com/acme/web-shop/issues/12"}]),
    )
    p.acc("plan", "import", "-", "--board", "gh", stdin=json.dumps([issue]))
    rows = p.json("plan", "list")["result"]["tickets"]
    assert [(row["key"], row["status"], row["type"]) for row in rows] == [
        ("GH-12", "closed", "bug"),
        ("WEBSHOP-12", "closed", "bug"),
    ]
    assert p.acc("plan", "show", "GH-12", "--section", "accept").stdout == "## Acceptance criteria\n"


@pytest.mark.parametrize(
    "bad",
    [
        3,
        "x",
        {"title": "no number"},
        {"number": "../1"},
        {"key": "PAY-1", "fields": {"summary": 3}},
        {"number": 2, "body": 3},
    ],
)
def test_malformed_input_changes_nothing(p, bad):
    for source in (json.dumps([{"number": 1, "title": "Fine"}, bad]), "{", '{"errorMessages": ["no"]}'):
        assert "Nothing was changed" in p.refused("plan", "import", "-", stdin=source)
    assert snapshot(p.plans) == {}


def test_a_key_in_a_prompt_or_branch_brings_its_plan_once(p):
    write(
        p.plans / "pay/PAY-21.md", ticket("## Plan\n\n" + "A long paragraph on refunds.\n\n" * 500 + CRITERIA)
    )
    start = p.start()
    assert start.count(str(p.plans)) == 1
    assert "Refunds" not in start
    assert p.prompt("PAY-2, PAY-213, REPAY-21, UTF-8 and a long paragraph on refunds") == ""
    context = p.prompt("pick up (PAY-21).")
    assert len(context) <= 6000
    assert "> - [ ] two\n> - [ ] three" in context
    assert "summary: Refunds" in context
    assert p.prompt("PAY-21") == ""
    p.git("checkout", "-qb", "feature/pay-21-refunds", cwd=p.cwd)
    assert "- [ ] three" in p.start(session="s2")
    assert p.prompt("PAY-21", session="s2") == ""


def test_check_reports_misplaced_files_missing_tickets_and_cycles(p):
    write(p.plans / "README.md", "About.\n")
    write(p.plans / "pay/assets/PAY-1/notes.md", "An asset.\n")
    write(p.plans / "PAY-1.md", ticket(epic="PAY-90", blocked_by="PAY-2, PAY-91"))
    write(p.plans / "pay/PAY-2.md", ticket(blocked_by="PAY-1", type=""))
    assert [found["code"] for found in p.findings()] == ["ACC201", "ACC202", "ACC203", "ACC204", "ACC205"]
    assert "ACC201" not in p.codes("--fix")
    assert (p.plans / "pay/PAY-1.md").exists()


def test_a_code_project_is_never_adopted(fresh, remote):
    root = fresh.project(origin=remote, files=["a.py", "README.md"])
    assert "--dir" in fresh.refused("plan", "init", "--dir", ".")
    assert not fresh.git("rev-list", "--all", cwd=root)


def test_issues_of_two_repos_with_one_name_are_not_mixed_up(p):
    body = "## Acceptance criteria\n- [ ] a\n## Tasks\n- [x] b"
    first, second = (
        json.dumps([{"number": 1, "body": body, "url": f"https://example.com/{o}/api/issues/1"}])
        for o in "ab"
    )
    p.acc("plan", "import", "-", stdin=first)
    assert "--board" in p.refused("plan", "import", "-", stdin=second)
    assert "0/1" in p.acc("plan", "list").stdout


def test_jiras_older_markup_keeps_its_lists(p):
    fields = {"description": "h2. Steps\n# first\n{code:sh}# comment{code}"}
    p.acc("plan", "import", "-", stdin=json.dumps({"issues": [{"key": "PAY-1", "fields": fields}]}))
    assert "### Steps\n1. first\n\n```\n# comment\n```" in p.acc("plan", "show", "PAY-1").stdout


def test_a_tickets_title_is_its_summary(user):
    user.acc("plan", "init")
    write(
        user.home / "plans/pay/PAY-1.md", "---\ntitle: Refunds\ntype: task\n---\n\n## Description\n\nText.\n"
    )
    assert "Refunds" in user.acc("plan", "list").stdout
    assert user.codes() == []
    assert "It is a ticket" in user.refused("forget", "PAY-1")


def test_trackers_give_what_they_give(user):
    user.acc("plan", "init")
    assert "fields=key,summary" in user.refused("plan", "import", "-", stdin='{"issues": [{"id": "10001"}]}')
    blockers = [
        {"number": 3, "url": f"https://example.invalid/acme/{repo}/issues/3"} for repo in ("shop", "api")
    ]
    issue = {
        "number": 7,
        "title": "T",
        "url": "https://example.invalid/acme/shop/issues/7",
        "blockedBy": blockers,
    }
    user.acc("plan", "import", "-", stdin=json.dumps([issue]))
    assert re.findall(r"\w+-3", (user.home / "plans/shop/SHOP-7.md").read_text()) == ["SHOP-3", "API-3"]
