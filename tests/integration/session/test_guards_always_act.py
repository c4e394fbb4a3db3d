"""A guard depends on nothing but its note, and only the user lifts it."""

import shlex
import shutil
import time

import pytest

from tests.support import clients
from tests.support.machine import converge, guarded, note, write

AGENT = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
UNATTENDED = {"CLAUDE_CODE_SESSION_ATTENDED": "0"}


def decision(user, command="bin/db-reset.sh", tool="Bash", **fields):
    return user.before(tool, {"command": command}, **fields).get("permissionDecision")


def test_warn_holds_a_whole_batch(user):
    guarded(user, "warn")
    batch = [
        decision(user, f"bin/db-reset.sh {name}", tool_use_id=f"t{n}")
        for n, name in enumerate(["a", "b", "b"])
    ]
    assert batch == ["deny"] * 3
    user.bash("bin/db-reset.sh a", "PreToolUse:Bash hook error: acc-hooks: held")
    assert decision(user, "bin/db-reset.sh c", tool_use_id="t4") is None


def test_without_batches_only_a_second_try_shows_that_the_note_was_read(user):
    guarded(user, "warn")
    tries = [decision(user, f"bin/db-reset.sh {name}") for name in ("test", "production", "test", "other")]
    assert tries == ["deny", "deny", None, None]


def test_the_first_guard_acts_at_once_however_it_comes(pair):
    a, b = pair
    for machine in pair:
        machine.install().project()
        machine.start()
        machine.settle()
        assert decision(machine) is None
    a.edit("one.md", "metadata:", "commands: bin/db-reset.sh\nguard: block\nmetadata:")
    assert decision(a) == "deny"
    converge(a, b)
    assert decision(b) == "deny"


def test_a_note_that_was_known_to_have_no_guard_gets_one_at_once(user):
    user.learn("rule", commands="zap", gourd="block")
    time.sleep(2.1)  # after which it is not read again unless it changes
    user.learn("other", guard="block", commands="zip")
    assert [decision(user, "zip"), decision(user, "zap")] == ["deny", None]
    user.edit("rule.md", "gourd", "guard")
    assert decision(user, "zap") == "deny"


def test_a_guard_needs_no_catalog(user):
    guarded(user, "block")
    for number in range(2000):
        user.write(f"n{number}.md", note(f"n{number}"))
    shutil.rmtree(user.home / ".cache")
    assert decision(user) == "deny"
    assert not list(user.home.glob(".cache/acc-hooks/catalogs/*"))


@clients.needs_namespaces
def test_a_guard_needs_no_disk_space(user):
    user.start()
    user.settle()
    guarded(user, "block")
    read_only = f"mount --bind -o ro {user.home} {user.home} && {user.guard_command()}"
    payload = f'{{"cwd": "{user.cwd}", "tool_name": "Bash", "tool_input": {{"command": "bin/db-reset.sh"}}}}'
    assert '"deny"' in user.run(*clients.own_process_table(), "sh", "-c", read_only, stdin=payload).stdout


def test_powershell_is_a_shell(user):
    guarded(user, "block", commands="git push --force", paths="db/**")
    assert "PowerShell" in str(user.settings["hooks"]["PreToolUse"])
    for line in ("& git.exe push --force", r"Remove-Item -Recurse .\db\a.sql"):
        assert decision(user, line, "PowerShell") == "deny"


def test_whatever_removes_or_rewrites_a_guarded_path_is_held_but_for_its_exceptions(user):
    user.acc("remember", "Hands off.", "--guard", "block", "--paths", "db/**, .env*, !.env.example")
    write(user.cwd / "db/1.sql", "")
    held = [
        "git -C . rm db/1.sql",
        "git restore db/1.sql",
        "find db -name '*.sql' -delete",
        "ls db/*.sql | xargs rm",
        "sqlfluff fix db/1.sql",
        "curl -o .env.local https://example.invalid",
        "for f in db/*.sql; do echo >> $f; done",
        "cp .env{.example,}",
        "F=.env; echo a > $F",
        'cd src; cd "$(git rev-parse --show-toplevel)" && rm db/1.sql',
        "rm $(find db -name '*.sql')",
        "sed -i s/a/b/ $(git ls-files db)",
        'find db -type f | while read -r f; do rm "$f"; done',
        "tar xf x.tar -C db",
        """python3 -c "open('.env', 'w').write('')" """,
    ]
    free = [
        "rm .env.example",
        "git rm -n db/1.sql",
        "psql -f db/1.sql",
        "source .env",
        "ruff format .",
        "git add db",
        'cd "$(mktemp -d)" && echo a > .env',
        "F=.env; rm '$F'",
        "git reset --hard",
    ]
    assert [line for line in held + free if decision(user, line)] == held
    assert user.before("Write", {"file_path": str(user.cwd / ".env.example")}) == {}
    assert [bool(user.touch(path, session=path)) for path in (".env", ".env.example")] == [True, False]


@pytest.mark.parametrize(
    "entries", [("--paths", "!.env"), ("--paths", "^db/.*$"), ("--commands", "make, !a | b")]
)
def test_a_pattern_that_cannot_be_honoured_is_refused_and_reported(user, entries):
    user.refused("remember", "No.", "--guard", "block", *entries)
    user.learn("by-hand", guard="block", **{entries[0][2:]: entries[1]})
    assert "ACC020" in user.codes()


@pytest.mark.parametrize(
    "words",
    [
        ["edit", "no-reset", "--guard", "none"],
        ["edit", "no-reset", "--commands", "bin/db-reset.sh, !bin/db-reset.sh staging"],
        ["edit", "no-reset", "--expires", "2020-01-01"],
        ["edit", "no-reset", "--domain", "archive"],
        ["forget", "no-reset"],
    ],
    ids=" ".join,
)
def test_an_agent_weakens_a_guard_by_our_commands_only_with_the_users_word(user, words):
    guarded(user, "block").start()
    assert "Only the user" in user.refused(*words, env=AGENT)
    assert decision(user, "bin/db-reset.sh staging") == "deny"
    assert decision(user, shlex.join(["acc", *words])) == "ask"
    user.acc(*words, env=AGENT)
    assert decision(user, "bin/db-reset.sh staging") is None


def test_an_agent_weakens_a_guard_by_an_edit_only_with_the_users_word(user):
    guarded(user, "block")
    file = str(user.store / "no-reset.md")
    weakening = [
        ("Edit", {"file_path": file, "old_string": "block", "new_string": "warn"}),
        ("Write", {"file_path": file, "content": "Go ahead."}),
        ("Bash", {"command": 'M=~/memory; sed -i /guard/d "$M/no-reset.md"'}),
        ("Bash", {"command": "rm ~/memory/{no-reset,other}.md"}),
        ("Bash", {"command": "cd ~/memory && for n in no-reset other; do rm $n.md; done"}),
        ("Bash", {"command": "git -C ~/memory revert --no-edit HEAD"}),
        ("Bash", {"command": 'N=no-reset; acc forget "$N"; rm ~/memory/$N.md'}),
        ("Bash", {"command": f"sed -i /guard/d {file}"}),
        ("Bash", {"command": "rm ~/memory/no-*.md"}),
    ]
    for call in weakening:
        assert [user.before(*call, env=env)["permissionDecision"] for env in (None, UNATTENDED)] == [
            "ask",
            "deny",
        ], call
    assert user.before("Edit", {"file_path": file, "old_string": "staging", "new_string": "test"}) == {}
    assert [decision(user, f"cat {file}"), decision(user, "acc edit no-reset --text New")] == [None, None]
    user.acc("edit", "no-reset", "--paths", "db/**", env=AGENT)


def test_another_note_cannot_lift_a_guard_and_a_router_row_only_with_the_users_word(user):
    user.acc("remember", "No.", "--name", "no", "--domain", "ops", "--commands", "zap", "--guard", "block")
    user.write("new.md", note("new", supersedes="no"))
    assert decision(user, "zap") == "deny"
    edit = {"file_path": str(user.store / "MEMORY.md"), "old_string": ") | ops |"}
    narrowed = user.before("Edit", {**edit, "new_string": ") | repo:acme/other |"})
    assert narrowed["permissionDecision"] == "ask"
    assert user.before("Edit", {**edit, "new_string": ") | ops, deploy |"}) == {}


def test_a_removed_folder_takes_its_files_along_unless_it_is_untracked(user):
    user.acc("remember", "Hands off.", "--guard", "block", "--paths", "*.sql, .env")
    for path in ("db/1.sql", "svc/app.py", "docs/a.md"):
        user.git("add", write(user.cwd / path, ""), cwd=user.cwd)
    write(user.cwd / "svc/.env", "")
    write(user.cwd / "node_modules/lib/a.sql", "")
    held = ["rm -r db", "rm -rf svc/", "git rm -r db"]
    free = ["rm -r docs", "rm -rf node_modules", "ruff format db"]
    assert [line for line in held + free if decision(user, line)] == held


def test_a_guard_that_cannot_act_is_shown_by_status_until_it_is_mended(user):
    user.learn("helm", guard="deny", commands="helm uninstall")
    assert "`guard: deny` is none of" in user.acc("status").stdout
    user.acc("edit", "helm", "--guard", "block")
    assert "Problem" not in user.acc("status").stdout
    assert decision(user, "helm uninstall x") == "deny"


def test_a_wiring_that_lacks_a_shell_tool_is_completed_and_anothers_entry_is_no_obstacle(user):
    hooks = user.settings["hooks"]
    hooks["PreToolUse"][1]["matcher"] = "Bash|Edit|Write|MultiEdit|NotebookEdit|Mine"
    hooks["PreToolUse"][:0] = ["text", {"matcher": "Bash", "command": "other-tool"}]
    user.change_settings(hooks=hooks)
    assert "differs" in user.acc("doctor", check=False).stdout
    user.install()
    assert user.settings["hooks"]["PreToolUse"][3]["matcher"].endswith("Mine|PowerShell|Monitor")
    assert "differs" not in user.acc("doctor").stdout
