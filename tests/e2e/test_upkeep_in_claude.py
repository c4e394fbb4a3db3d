"""Notes are saved, corrected, merged and removed in the real Claude Code, and only what is true travels."""

import pytest

from tests.support import clients
from tests.support.clients import call
from tests.support.machine import note

pytestmark = clients.needs_clients


@pytest.mark.parametrize("project", ["blog", "shop"])
def test_a_second_machine_gets_only_what_is_true(office, machines, tmp_path, project):
    user = office.machine
    user.cwd = getattr(office, project)
    clients.claude(user, "hello")  # after which a claimed checkout writes to its own store
    folder = "@FOUND:/tmp/[^ `]*/alpha/[^ `]*(?=/MEMORY.md)@"
    facts = {
        "pool": "The pool has 25 connections.",
        "lint": "LINT-ONE",
        "linter": "LINT-TWO",
        "wrong": "UNTRUE",
    }
    saving = [
        call("Write", file_path=f"{folder}/{name}.md", content=note(name, fact, fact, keywords="quokka"))
        for name, fact in facts.items()
    ]
    clients.claude(user, "save these", saving)
    (pool,) = user.home.rglob("pool.md")
    upkeep = [
        call("Read", file_path=pool),
        call("Edit", file_path=pool, old_string="has 25", new_string="has 50", replace_all=True),
        call("Bash", command="acc edit lint --absorb linter"),
        call("Bash", command="acc forget wrong"),
    ]
    clients.claude(user, "/acc tidy", upkeep)

    second = machines("beta").install("--remote", tmp_path / "personal.git")
    second.acc("store", "add", "work", "--remote", tmp_path / "work.git")
    second.project(project, user.git("remote", "get-url", "origin", cwd=user.cwd))
    given = clients.claude(second, "about the quokka").sent()
    assert [fact in given for fact in ("has 50", "LINT-ONE", "LINT-TWO")] == [True] * 3
    assert [fact in given for fact in ("has 25", "UNTRUE", "linter.md")] == [False] * 3


@clients.needs_sandbox
def test_the_skill_works_in_the_sandbox(user):
    user.learn("wrong")
    user.learn("port", "It is 5432.")
    user.change_settings(
        sandbox={"enabled": True, "enableWeakerNestedSandbox": True, "failIfUnavailable": True}
    )
    lines = ["acc why", "acc status", "acc tidy", "acc forget wrong", "acc edit port --text 'It is 6543.'"]
    sent = clients.claude(user, "/acc forget that", [call("Bash", command=line) for line in lines]).sent()
    assert "`acc forget` has run outside the sandbox. Removed wrong.md" in sent
    assert "Without cues (2)" in sent
    assert "Error:" not in sent.partition("/acc")[2].partition("ARGUMENTS")[2]
    assert [(user.store / "wrong.md").exists(), "6543" in user.read("port.md")] == [False, True]


def test_the_graphs_skills_are_listed_only_where_there_is_a_graph(user):
    user.acc("node", "init")
    session = clients.claude(user, "hello", [call("Read", file_path=user.cwd / ".agents/memory/MEMORY.md")])
    assert ["acc-promote" in session.sent(turn) for turn in (0, -1)] == [False, True]


def test_a_plan_that_the_user_approves_is_saved(user):
    user.acc("plan", "init")
    user.acc("plan", "new", "PAY-1")
    steps = [
        call("Write", file_path="@FOUND:/tmp/[^ ]*/.claude/plans/[a-z0-9-]*.md@", content="THE-PLAN"),
        call("ExitPlanMode"),
    ]
    clients.claude_at_terminal(user, "plan PAY-1", steps, [["1. Yes", "\r"]], "--permission-mode", "plan")
    assert "THE-PLAN" in user.acc("plan", "show", "PAY-1").stdout
