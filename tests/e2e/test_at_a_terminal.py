"""What only a person sees, in the real Claude Code under tmux."""

import pytest

from tests.support import clients
from tests.support.clients import call
from tests.support.machine import guarded, note

pytestmark = clients.needs_clients
DEFAULT = ("--permission-mode", "default")


@pytest.mark.parametrize(("key", "runs"), [("1", True), ("\x1b", False)], ids=["yes", "esc"])
def test_ask_shows_the_reason_and_follows_the_answer(user, key, runs):
    guarded(user, "ask", commands="touch reset")
    answers = [["Do you want to proceed", key], *([] if runs else [["Interrupted", "go on", "\r"]])]
    session = clients.claude_at_terminal(
        user, "hello", [call("Bash", command="touch reset")], answers, *DEFAULT
    )
    question = session.output.split("\f")[0]
    assert "held by your note no-reset (guard: ask): Never reset" in question
    assert "RULE-BODY" not in session.output
    assert (user.cwd / "reset").exists() == runs


def test_our_lines_are_one_each_and_the_extra_turn_shows_no_instructions(user):
    user.learn("quokka", "QUOKKA-BODY", keywords="quokka")
    steps = [
        {"text": "Noted."},
        call("Write", file_path=user.store / "tabs.md", content=note("tabs", type="user")),
    ]
    session = clients.claude_at_terminal(user, "Remember that the quokka likes tabs", steps, [], *DEFAULT)
    screen = session.output.split("\f")[0]
    assert [
        line.partition("acc-hooks: ")[2].strip() for line in screen.splitlines() if "acc-hooks" in line
    ] == [
        "Recalled quokka",
        "The user asked for something to be remembered. Save a note, unless one says it.",
        "Saved ~/memory/tabs.md",
    ]
    assert [word in screen for word in ("QUOKKA-BODY", "frontmatter", "problem")] == [False] * 3


def test_a_note_comes_again_after_clear_and_exit_pushes(user, remote):
    user.install("--remote", remote, "--repos", "acme/*")
    user.learn("quokka", "QUOKKA-BODY", keywords="quokka")
    steps = [{"text": "FIRST-ANSWER"}, call("Write", file_path=user.store / "tabs.md", content=note("tabs"))]
    keys = [["FIRST-ANSWER", "/clear", "\r", "", "the quokka again", "\r"]]
    last = clients.claude_at_terminal(user, "about the quokka", steps, keys, *DEFAULT).sent()
    assert [last.count(text) for text in ("FIRST-ANSWER", "QUOKKA-BODY", "Memory (acc-hooks).")] == [0, 1, 1]
    assert "tabs.md" in user.git("ls-tree", "-r", "main", cwd=remote)
