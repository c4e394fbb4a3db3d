"""The running agent is reminded to save a lesson, and the user is told when it has."""

import pytest

from tests.support.machine import snapshot

ASKED = "Remember that staging is behind pgbouncer on port 6543."


def another_turn(machine, **fields):
    return machine.context("Stop", **fields)


def batch(machine, tool, tool_input):
    return machine.hook("PostToolBatch", tool_calls=[{"tool_name": tool, "tool_input": tool_input}])


def test_a_request_gets_one_line_that_says_where_and_how(user):
    before = snapshot(user.store)
    (line,) = user.prompt(ASKED).splitlines()
    assert f"in {user.store}/," in line
    assert "`cues`" in line
    assert "guard" not in line
    assert "`guard: warn`" in user.prompt("Never run bin/db-reset.sh again.")
    assert snapshot(user.store) == before


def test_a_close_note_is_named_even_if_it_has_come_already(user):
    user.learn("staging", "Staging is behind pgbouncer on port 5432.")
    for _ in range(2):
        assert f"{user.store}/staging.md is close" in user.prompt(ASKED)


def test_a_turn_that_saves_nothing_gets_one_more(user):
    user.prompt(ASKED)
    user.prompt("<task-notification>done")
    assert "Save a note, unless" in another_turn(user)
    assert another_turn(user) == ""


@pytest.mark.parametrize(
    "fields",
    [
        {"env": {"CLAUDE_CODE_SESSION_ATTENDED": "0"}},
        {"env": {"CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}},
        {"stop_hook_active": True},
        {"permission_mode": "plan"},
    ],
)
def test_there_is_no_extra_turn_where_it_would_do_harm(user, fields):
    user.prompt(ASKED)
    assert another_turn(user, **fields) == ""


def test_there_is_no_extra_turn_once_nothing_is_owed(user):
    ways = [
        lambda: user.learn("staging"),
        lambda: user.prompt("never mind, fix the typo"),
        lambda: user.prompt("From now on, be brief."),
        lambda: user.touch("AGENTS.md", "Edit"),
    ]
    for way in ways:
        user.prompt(ASKED)
        way()
        assert another_turn(user) == ""
        user.settle()


def test_repeated_failures_and_then_a_success_get_one_remark(user):
    def run(command, *, fails):
        return user.bash(command, "Exit code 2\nerror: linker returned 1" if fails else "ok")

    assert [run("make build", fails=fails) for fails in (True, False, True, True)] == [""] * 4
    assert run("make clean", fails=False) == ""
    assert "`make build` failed repeatedly" in run("cd app && CC=clang make build -j1", fails=False)
    assert [run("make build", fails=fails) for fails in (True, True, False)] == [""] * 3
    assert [run("grep x y.txt", fails=fails) for fails in (True, True, False)] == [""] * 3
    assert "make" not in "".join(
        file.read_text() for file in user.home.glob(".local/state/acc-hooks/sessions/*")
    )


def test_a_failure_that_a_note_covers_gets_no_remark(user):
    user.learn("lock", "`could not obtain advisory lock for migrations` means a dead runner.")
    for _ in range(2):
        user.bash("make db", "Exit code 1\nerror: could not obtain advisory lock for migrations")
    assert user.bash("make db") == ""


def test_the_nudges_can_be_turned_off(user):
    user.acc("config", "set", "capture.nudge", "false")
    said = [user.prompt(ASKED), another_turn(user)]
    said += [user.bash("make", response) for response in ("Exit code 1", "Exit code 1", "")]
    assert said == [""] * 5


def test_the_user_is_told_when_a_note_is_saved(user):
    user.learn("ports", type="reference")
    assert batch(user, "Write", {"file_path": f"{user.store}/ports.md"}) == {
        "systemMessage": "acc-hooks: Saved ~/memory/ports.md"
    }
    assert batch(user, "Edit", {"file_path": f"{user.store}/MEMORY.md"}) == {}
    user.acc("node", "init")
    for words, file in (
        (("remember", "Tuesdays.", "--name", "deploys"), "~/memory/deploys.md"),
        (
            ("node", "add", "Rates are per line", "--node", "tax", "--hook", "tax", "--scope", "tax/**"),
            "~/code/shop/.agents/memory/tax.md",
        ),
        (("memory", "add", ".", "Slow."), "~/code/shop/.acc-memory.md"),
    ):
        user.acc(*words)
        assert batch(user, "Bash", {"command": "acc save"})["systemMessage"] == f"acc-hooks: Saved {file}"
    assert batch(user, "Bash", {"command": "acc list"}) == {}


def test_another_command_or_a_hidden_status_is_no_success(user):
    for _ in range(2):
        user.bash("git pull && npm run build", "Exit code 1")
    assert [
        user.bash(line)
        for line in ("git pull", "npm run lint", "npm run build | tail", "npm run build --help")
    ] == [""] * 4
    assert "failed repeatedly" in user.bash("npm run build")


def test_an_edit_that_failed_saves_nothing(user):
    user.learn("staging")
    user.prompt(ASKED)
    call = {"tool_name": "Edit", "tool_input": {"file_path": f"{user.store}/staging.md"}}
    assert (
        user.hook("PostToolBatch", tool_calls=[{**call, "tool_response": "<tool_use_error>Not found"}]) == {}
    )
    assert another_turn(user)
