"""What comes in from elsewhere arrives once, in its place, and whole."""

import json
import re

import pytest

from tests.integration.upkeep.test_correcting import after
from tests.support.machine import note, old_memory, write


def notes_of(user):
    return sorted(
        str(file.relative_to(user.store)) for file in user.store.rglob("*.md") if file.name != "MEMORY.md"
    )


def test_a_removed_worktrees_twins_become_one_note_of_its_repo(user):
    for session, folder in (("s1", user.cwd), ("s2", user.cwd / ".claude/worktrees/feat")):
        write(old_memory(user, folder, {}) / "port.md", note("port", originSessionId=session))
    assert "Imported 1 note." in user.acc("import").stdout
    assert notes_of(user) == ["shop/port.md"]


def test_the_home_folder_gives_no_keyword_and_a_projects_folder_its_repo(user):
    old_memory(user, user.home, {"shell": "Uses zsh."})
    write(user.cwd / "pyproject.toml", "")
    write(user.cwd / "docs/notes/port.md", note("port"))
    user.acc("import")
    user.acc("import", user.cwd / "docs/notes")
    assert notes_of(user) == ["shell.md", "shop/port.md"]
    assert "repo:acme/shop" in user.read()
    assert "| home" not in user.read()


def test_an_import_counts_only_notes_and_tells_of_an_overflow(user):
    write(user.home / "rules/a.mdc", "A rule.")
    assert "has no `.md` file" in user.acc("import", user.home / "rules").stdout
    old_memory(user, user.cwd, {f"n{number}": "" for number in range(230)})
    assert re.search(r"shop/MEMORY.md is too long.*acc tidy", user.acc("import").stdout)


def test_geminis_own_memory_is_imported_and_then_collected_without_twins(user):
    own = user.home / ".gemini/tmp/shop"
    write(own / ".project_root", str(user.cwd))
    write(own / "memory/port.md", note("port"))
    write(own / "memory/MEMORY.md", "- Builds need 8 GB.\n")
    user.install("--host", "gemini")
    assert notes_of(user) == ["shop/port.md"]
    write(own / "memory/cache.md", "The cache is on tmpfs.")
    command = user.hook_command("AfterAgent", user.home / ".gemini/settings.json")
    user.hook("AfterAgent", command=command, transcript_path=str(own / "chats/session.jsonl"))
    assert notes_of(user) == ["shop/cache.md", "shop/port.md"]
    assert user.read("shop/MEMORY.md").count("8 GB") == 1


@pytest.fixture
def planner(user):
    user.acc("plan", "init")
    user.acc("plan", "new", "PAY-1")
    return user


def approve(user, plan):
    return after(
        user, "ExitPlanMode", f"User has approved your plan.\n\n## Approved Plan:\n{plan}", plan="draft"
    )


def test_an_approved_plan_joins_the_ticket_that_the_prompt_names(planner):
    planner.prompt("how is PAY-1?")
    planner.prompt("now plan something else")
    assert approve(planner, "NO TICKET") == ("", "")
    planner.prompt("plan pay-1, in UTF-8")
    after(planner, "ExitPlanMode", "The user doesn't want to proceed", plan="REJECTED")
    for plan in ("# First\n1. one", "SECOND", "SECOND"):
        approve(planner, plan)
    section = planner.acc("plan", "show", "PAY-1", "--section", "Impl").stdout
    assert [section.count(part) for part in ("#### First", "SECOND", "REJECTED", "NO TICKET")] == [1, 1, 0, 0]


def test_a_branch_names_a_new_ticket_or_the_repos_own_issue(planner):
    planner.git("switch", "-c", "feature/OPS-7-logs", cwd=planner.cwd)
    approve(planner, "ROTATE")
    assert "ROTATE" in planner.acc("plan", "show", "OPS-7").stdout
    planner.acc("plan", "new", "SHOP-42", "--summary", "Fix the cart")
    planner.git("switch", "-c", "42-fix-the-cart", cwd=planner.cwd)
    assert "SHOP-42.md" in planner.start()


JIRA = {
    "key": "PAY-2",
    "fields": {"issuelinks": [{"type": {"inward": "Is Blocked By"}, "inwardIssue": {"key": "PAY-1"}}]},
}


@pytest.mark.parametrize(
    ("answer", "is_partial"),
    [
        ({"issues": [JIRA], "isLast": False}, True),
        ({"issues": [JIRA], "total": 80}, True),
        ({"issues": [JIRA], "isLast": True}, False),
        ([{"number": number} for number in range(30)], True),
    ],
)
def test_a_partial_answer_is_called_one(planner, answer, is_partial):
    assert planner.json("plan", "import", "-", stdin=json.dumps(answer))["truncated"] == is_partial


def test_other_shapes_are_read_rightly_or_refused(planner):
    rest = [
        {"number": 1, "url": "https://api.example.invalid/repos/acme/shop/issues/1"},
        {"number": 2, "pull_request": {}},
    ]
    assert planner.json("plan", "import", "-", stdin=json.dumps([*rest, JIRA]))["result"]["created"] == [
        "SHOP-1",
        "PAY-2",
    ]
    assert "PAY-1" in planner.acc("plan", "show", "PAY-2").stdout
    assert "Linear" in planner.refused("plan", "import", "-", stdin='[{"identifier": "ENG-1", "number": 1}]')
