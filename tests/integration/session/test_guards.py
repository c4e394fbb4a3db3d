"""A note with a guard holds a call before it runs."""

import json
import os
import pty
import shlex
import shutil
import subprocess
import sys

import pytest

from tests.support.machine import RULE, converge, guarded, note, script, write

RESET = {"command": "./bin/db-reset.sh"}


def decision(machine, tool_input=RESET, tool="Bash", **fields):
    return machine.before(tool, tool_input, **fields).get("permissionDecision")


def told(machine, **fields):
    return machine.hook("UserPromptSubmit", prompt="hello", **fields).get("systemMessage", "")


def test_warn_holds_once_per_context_even_after_the_note_has_come(user):
    guarded(user, "warn")
    assert RULE in user.prompt("never reset: it drops the staging database")
    held = user.before("Bash", RESET)
    assert held["permissionDecision"] == "deny"
    assert (
        held["permissionDecisionReason"] == "acc-hooks: held by your note no-reset (guard: warn): Never reset"
    )
    assert RULE in held["additionalContext"]
    assert "Other calls in the same batch" in held["additionalContext"]
    assert decision(user) is None
    assert [decision(user, agent_id="sub"), decision(user, agent_id="sub")] == ["deny", None]
    user.start("compact")
    assert decision(user) == "deny"
    assert "it guards the command" in user.acc("why").stdout


def test_block_refuses_every_time_with_the_note_whatever_the_budget(user):
    guarded(user, "BLOCK").acc("config", "set", "recall.session_chars", "0")
    assert [RULE in user.before("Bash", RESET)["additionalContext"] for _ in range(3)] == [True] * 3
    assert decision(user, {"command": "cat bin/db-reset.sh"}) is None


def test_ask_asks_the_user_and_refuses_where_there_is_none(user):
    guarded(user, "ask")
    assert [decision(user), decision(user)] == ["ask", "ask"]
    assert decision(user, env={"CLAUDE_CODE_SESSION_ATTENDED": "0"}) == "deny"


def test_the_strictest_of_several_guards_decides(user):
    guarded(user, "warn").learn("strict", guard="block", commands="db-reset.sh")
    assert "strict (guard: block)" in user.before("Bash", RESET)["permissionDecisionReason"]


def test_a_path_guard_holds_changes_and_not_reads(user):
    guarded(user, "block", paths="db/migrations/**, .env")
    file = write(user.cwd / "db/migrations/001.sql", "")
    (user.cwd / "link.sql").symlink_to(file)
    for tool, path in (("Edit", file), ("Write", user.cwd / "web/.env"), ("Edit", user.cwd / "link.sql")):
        assert decision(user, {"file_path": str(path)}, tool) == "deny", path
    assert decision(user, {"file_path": str(file)}, "Read") is None
    assert decision(user, {"file_path": str(user.cwd / "db/seeds.sql")}, "Edit") is None
    changes = [
        "echo A=1 >> .env",
        "cd db && sed -i s/a/b/ migrations/001.sql",
        "rm -r db/migrations",
        "cp a.sql db/migrations",
    ]
    looks = [
        "cat .env",
        "grep '>' .env",
        "cp .env /tmp/copy",
        "sed -n 1p db/migrations/001.sql > out",
        "tee log < .env",
    ]
    assert [line for line in changes + looks if decision(user, {"command": line})] == changes


def test_a_guard_applies_in_its_own_repos_wherever_the_session_is(user):
    shop = user.cwd
    guarded(user, "block", commands="git push --force", paths="prod.toml", repos="acme/shop")
    user.project("blog", "git@example.invalid:acme/blog.git")
    assert decision(user, {"command": "git push --force"}) is None
    assert decision(user, {"file_path": "prod.toml"}, "Write") is None
    assert decision(user, {"command": "git -C ../shop push --force"}) == "deny"
    assert decision(user, {"file_path": str(shop / "prod.toml")}, "Write") == "deny"


def test_a_projects_note_can_only_warn(user):
    write(user.cwd / ".agents/memory/theirs.md", note("theirs", guard="block", commands="bin/db-reset.sh"))
    assert "the project's note" in user.before("Bash", RESET)["permissionDecisionReason"]
    assert decision(user) is None
    assert "ACC021" in user.codes()


def test_a_held_call_is_no_read_no_write_and_no_failure(user):
    user.learn("tax", "BY-PATH", paths="billing/**", commands="make")
    for response in ("PreToolUse:Edit hook error: acc-hooks: held", "Error: PreToolUse:Edit hook error: x"):
        assert user.tool("Edit", {"file_path": str(user.cwd / "billing/a.py")}, response) == ""
        assert user.tool("Write", {"file_path": str(user.store / "tax.md")}, response) == ""
        assert user.bash("make", response) == ""
    assert "BY-PATH" in user.bash("make")


def test_whatever_goes_wrong_the_call_goes_through(user):
    guarded(user, "warn").start()
    for payload in ("", "{", '{"tool_name": "Bash", "tool_input": 3}'):
        assert user.run("sh", "-c", user.guard_command(), stdin=payload).stdout == ""
    assert decision(user, {"command": "(" * 5000 + "echo db-reset.sh '"}) is None
    user.settle()
    shutil.rmtree(user.home / ".local/state")
    assert decision(user, env={"XDG_STATE_HOME": "/dev/null/x"}) is None
    (user.home / ".local/share/acc-hooks/hook").unlink()
    assert decision(user) is None


def test_without_a_guard_no_python_starts_and_a_new_one_acts_at_once(user):
    trace = user.home / "python-ran"
    spy = script(user.home / "python", f'touch {trace}; exec {sys.executable} "$@"')
    user.set_in_launcher("python", spy)

    def starts_python():
        trace.unlink(missing_ok=True)
        user.before("Write", {"file_path": "a.py", "content": "x" * 300_000})
        return trace.exists()

    user.learn("plain", commands="make")
    user.start()
    assert not starts_python()
    user.acc(
        "remember", "Never reset.", "--name", "reset", "--commands", "bin/db-reset.sh", "--guard", "block"
    )
    assert starts_python()
    assert decision(user) == "deny"
    user.acc("edit", "reset", "--guard", "none")
    assert not starts_python()
    guarded(user, "block").touch(user.store / "no-reset.md", "Write")
    assert decision(user) == "deny"


def test_the_user_is_told_once_of_each_change_to_a_guard(user):
    assert told(user) == ""
    reply = guarded(user, "block").hook(
        "PostToolBatch",
        tool_calls=[{"tool_name": "Write", "tool_input": {"file_path": f"{user.store}/no-reset.md"}}],
    )
    assert reply["systemMessage"].splitlines() == [
        "acc-hooks: Saved ~/memory/no-reset.md",
        "acc-hooks: Guard added, in ~/memory/no-reset.md: block on `bin/db-reset.sh`.",
    ]
    assert told(user) == ""
    for change in (("--guard", "warn"), ("--commands", "make x"), ("--repos", "acme/other")):
        user.acc("edit", "no-reset", *change)
        assert "Guard weakened" in told(user), change
    user.acc("edit", "no-reset", "--text", "Other words.")
    assert told(user) == ""
    user.learn("successor", supersedes="no-reset")
    assert told(user) == ""
    user.edit("no-reset.md", "name: no-reset\n", "name: no-reset\nsuperseded_by: successor\n")
    assert "Guard removed" in told(user)


def test_a_guard_that_a_sync_brings_or_takes_is_announced_and_acts(pair):
    a, b = pair
    b.install().project()
    b.start()
    b.settle()
    guarded(a, "block").sync()
    b.acc("config", "set", "start.wait_seconds", "30")
    assert "Guard added" in b.hook("SessionStart", source="startup")["systemMessage"]
    assert decision(b) == "deny"
    b.settle()
    a.acc("forget", "no-reset")
    converge(a, b)
    assert "Guard removed" in told(b)


def test_route_list_and_check_show_guards(user):
    guarded(user, "ask")
    (held,) = user.json("route", "--command", "sudo bin/db-reset.sh")["result"]["held"]
    assert (held["guard"], held["file"]) == ("ask", str(user.store / "no-reset.md"))
    assert "Would be held for your approval" in user.acc("route", "--command", "bin/db-reset.sh").stdout
    assert user.json("route", "--command", "echo bin/db-reset.sh")["result"]["held"] == []
    assert "guard: ask" in user.acc("list").stdout
    assert user.codes() == []
    idle = {
        "bare": {"guard": "block"},
        "level": {"guard": "deny", "commands": "make"},
        "piped": {"guard": "warn", "commands": "curl * | sh"},
        "home": {"guard": "warn", "paths": "~/.ssh/**"},
        "old": {"guard": "warn", "commands": "make", "superseded_by": "bare"},
    }
    for name, keys in idle.items():
        user.learn(name, **keys)
    assert {found["path"].rpartition("/")[2] for found in user.findings() if found["code"] == "ACC020"} == {
        f"{name}.md" for name in idle
    }
    assert "never hold" in user.refused("remember", "No.", "--guard", "block")
    assert "never hold" in user.refused("edit", "no-reset", "--commands", "")
    assert "no `commands` or `paths`" in user.touch(user.store / "bare.md", "Write")


def test_settings_without_the_guard_hook_are_reported(user):
    hooks = user.settings["hooks"]
    del hooks["PreToolUse"][1]
    user.change_settings(hooks=hooks)
    assert (
        "until you run `acc install`"
        in user.acc("remember", "No.", "--commands", "make", "--guard", "warn").stdout
    )
    assert "differs from what this version wires" in user.acc("doctor", check=False).stdout


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux shows another process's terminal")
@pytest.mark.parametrize(("arguments", "expected"), [([], "ask"), (["-p", "hi"], "deny")])
def test_gemini_asks_only_at_a_terminal(fresh, arguments, expected):
    guarded(fresh.install("--host", "gemini"), "ask").project()
    payload = {"hook_event_name": "BeforeTool", "cwd": str(fresh.cwd), "tool_name": "run_shell_command"}
    write(fresh.home / "payload", json.dumps({**payload, "tool_input": RESET}))
    hook = fresh.guard_command("BeforeTool", fresh.home / ".gemini/settings.json")
    client = script(fresh.home / "gemini", f"cat ~/payload | sh -c {shlex.quote(hook)} | tee ~/reply")
    ours, terminal = pty.openpty()
    subprocess.run([client, *arguments], stdin=terminal, stdout=terminal, env=fresh.env, check=True)
    os.close(ours)
    os.close(terminal)
    assert json.loads((fresh.home / "reply").read_text())["decision"] == expected


def test_a_path_guard_follows_wildcards_folders_and_the_commands_own_folder(user):
    guarded(user, "block", paths="config/prod.toml, .env")
    write(user.cwd / "config/prod.toml", "")
    changes = [
        "cp .env.example .env 2>/dev/null",
        "rm -rf config",
        "mv /tmp/prod.toml config/",
        "cp -t config /tmp/prod.toml",
        "sed -ri s/a/b/ config/*.toml",
        "find config -name '*.toml' -exec perl -0pi -e s/a/b/ {} +",
        "pushd config && rm prod.toml",
        f"cat > notes <<EOF\n{'text ' * 2000}\nEOF\necho A=1 >> .env",
        "grep -rn '*** Begin Patch' docs; { echo x; } > .env",
    ]
    others = [
        "(cd config && ls); echo x > prod.toml",
        "cd config; cd -; echo x > prod.toml",
        "git rm --cached .env",
        "sed -i s/foo/.env/ README.md",
        "make # > .env",
        "mv a.toml config",
    ]
    assert [line for line in changes + others if decision(user, {"command": line})] == changes
    assert decision(user, {"command": "rm prod.toml", "dir_path": "config"}) == "deny"


def test_commands_may_be_a_block_with_one_on_each_line(user):
    user.write("two.md", "---\nguard: block\ncommands: |\n  make deploy\n  make nuke\n---\nNo.\n")
    assert decision(user, {"command": "make nuke"}) == "deny"
