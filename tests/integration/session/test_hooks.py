"""The start and stop hooks, and that no hook can break the agent."""

import json
import random
import shutil
import subprocess
import sys
import time

import pytest

from tests.support.git_server import GitServer
from tests.support.machine import COMMANDS, PROJECT, fake_token, line, write

EVENTS = ["SessionStart", "UserPromptSubmit", "PostToolBatch", "Stop"]


ROUTER = "| Domain | Index | Load when |\n|---|---|---|\n"


ROUTER += "| shop | [shop/MEMORY.md](shop/MEMORY.md) | `repo:acme/shop` |\n"


def units(source):
    return len(source.encode("utf-16-le")) // 2


@pytest.mark.parametrize(
    ("mode", "settings", "env", "injected"),
    [
        ("auto", {}, {}, False),
        ("auto", {"autoMemoryEnabled": False}, {}, True),
        ("auto", {"autoMemoryEnabled": False}, {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "0"}, False),
        ("auto", {}, {"CLAUDE_CODE_DISABLE_AUTO_MEMORY": "true"}, True),
        ("auto", {}, {"CLAUDE_CODE_DISABLE_CLAUDE_MDS": "1"}, True),
        ("always", {}, {}, True),
        ("never", {"autoMemoryEnabled": False}, {}, False),
    ],
)
def test_the_index_is_injected_only_where_the_host_does_not_load_it(user, mode, settings, env, injected):
    user.learn("ports")
    user.acc("config", "set", "start.index", mode)
    user.change_settings(**settings)
    assert user.start(env=env).count("about ports") == injected


def test_the_projects_domain_comes_at_the_start_and_only_there(user):
    user.write("MEMORY.md", ROUTER)
    user.write("shop/MEMORY.md", line("carts"))
    assert "about carts" in user.start()
    assert "about carts" not in user.start("resume") + user.start("fork", session="child")
    assert "about carts" in user.start("compact")
    user.project("blog", "git@example.com:acme/blog.git")
    assert "about carts" not in user.start() + user.prompt("go to the shop")


def test_an_oversized_start_stays_under_the_cap_and_keeps_the_router(user):
    user.change_settings(autoMemoryEnabled=False)
    user.write("MEMORY.md", "".join(line(f"n{n}", "🙂" * 40) for n in range(300)) + f"\n{ROUTER}")
    user.write("shop/MEMORY.md", "".join(line(f"s{n}") for n in range(900)))
    context = user.start()
    assert 9000 < units(context) <= 10_000
    assert "`repo:acme/shop`" in context
    assert "about s899" in context
    assert context.count("lines left out") == 2
    shown = [x for x in context.split("\n") if "[n" in x]
    assert shown
    assert all(x.endswith("🙂" * 40) for x in shown)


def test_tidy_is_suggested_once(user):
    user.write("MEMORY.md", "".join(line(f"n{n}") for n in range(180)))
    told = [
        user.hook("SessionStart", source="startup", session=name).get("systemMessage", "") for name in "ab"
    ]
    assert ["acc tidy" in each for each in told] == [True, False]


def test_a_project_cannot_redirect_the_sync(user):
    elsewhere = write(user.home / "private/diary.md", "dear diary").parent
    write(user.cwd / ".claude/settings.json", json.dumps({"autoMemoryDirectory": str(elsewhere)}))
    user.learn("ports")
    reply = user.hook("SessionStart", source="startup")
    assert "~/private, which is not synced" in reply["systemMessage"]
    assert "about ports" in reply["hookSpecificOutput"]["additionalContext"]
    user.hook("Stop")
    user.settle()
    assert [path.name for path in elsewhere.iterdir()] == ["diary.md"]


def test_a_secret_in_an_index_is_not_injected(user):
    user.change_settings(autoMemoryEnabled=False)
    user.append("MEMORY.md", line("leak", fake_token()))
    assert fake_token() not in user.start()


def test_the_start_waits_for_the_other_machines_notes(pair):
    a, b = pair
    b.install().acc("config", "set", "start.wait_seconds", "30")
    a.learn("fresh")
    for machine in pair:
        machine.edit("one.md", "Middle", machine.name)
    a.sync()
    assert "has a conflict" in b.start()
    assert "(fresh.md)" in b.read()


@pytest.mark.parametrize("why", ["the wait is 0", "a sync has just failed"])
def test_the_start_and_the_stop_return_while_the_remote_hangs(pair, remote, why):
    a, _ = pair
    a.install().acc("config", "set", "start.wait_seconds", "0" if why == "the wait is 0" else "40")
    with GitServer(remote, a.env) as server:
        a.git("remote", "set-url", "origin", server.url)
        if why != "the wait is 0":
            server.mood = "401"
            a.sync()
        server.mood = "hang"
        a.learn("four")
        a.start()
        a.hook("Stop")
        assert a.workers()


def test_a_stop_with_nothing_to_do_starts_no_worker(pair):
    a, b = pair
    a.install()
    state = next(a.home.glob(".local/state/acc-hooks/sync/*/state.json"))
    before = state.read_bytes()
    a.hook("Stop")
    a.settle()
    assert state.read_bytes() == before
    b.learn("four")
    b.sync()
    write(state, json.dumps({**json.loads(before), "pulled_at": time.time() - 3600}))
    a.hook("SessionEnd")
    a.settle()
    assert "(four.md)" in a.read()


def fire(machine, event, data, **options):
    """Without the `|| true` of the installed command, so that the script's own status shows."""
    done = machine.run("sh", "-c", machine.hook_command(event).partition(" 2>")[0], stdin=data, **options)
    assert not done.stderr
    assert isinstance(json.loads(done.stdout or "{}"), dict)
    return done.stdout


@pytest.mark.parametrize("event", EVENTS)
def test_any_input_gets_status_0_and_json_or_nothing(user, event):
    user.learn("zebra", keywords="zebra", paths="*.py")
    for data in (
        b"",
        b"\xff\0\xfe",
        b"[]",
        b"[" * 10**5,
        b"x" * (17 * 2**20),
        b'{"hook_event_name": "Novel"}',
    ):
        assert fire(user, event, data) == ""
    chance = random.Random(event)
    odd = [
        None,
        3,
        [],
        {},
        [None],
        "",
        "\0",
        "\ud800 zebra",
        "../../x",
        "/nowhere/a.py",
        "'\"*(",
        {"file_path": 1, "command": "\0 '"},
    ]
    for _ in range(25):
        call = {key: chance.choice(odd) for key in ("tool_input", "tool_response", "tool_use_id")}
        call["tool_name"] = chance.choice(["Read", "Bash", "Write", "Agent", None])
        fields = {
            key: chance.choice(odd)
            for key in ("session_id", "cwd", "prompt", "agent_id", "source", "transcript_path")
        }
        fire(user, event, json.dumps({**fields, "hook_event_name": event, "tool_calls": [call]}))


@pytest.mark.parametrize("damage", ["store", "config", "settings", "git", "state", "cwd"])
def test_a_broken_set_up_breaks_no_hook(user, damage):
    user.learn("zebra", "ZEBRA", keywords="zebra")
    commands = {event: user.hook_command(event).partition(" 2>")[0] for event in EVENTS}
    if damage == "store":
        shutil.rmtree(user.store)
    if damage == "state":
        for folder in (".local/state", ".cache"):
            shutil.rmtree(user.home / folder, ignore_errors=True)
            write(user.home / folder, "a file")
    if damage in ("config", "settings"):
        write(
            user.settings_file if damage == "settings" else user.home / ".config/acc-hooks/config.toml",
            b"\xff{[",
        )
    if damage == "git":
        (user.home / "bin").mkdir()
        (user.home / "bin/sh").symlink_to("/bin/sh")
    env = {"PATH": str(user.home / "bin")} if damage == "git" else None
    fields = {"cwd": "/gone"} if damage == "cwd" else {}
    replies = [
        user.hook(event, command=commands[event], env=env, prompt="zebra", **fields) for event in EVENTS
    ]
    assert ("ZEBRA" in str(replies)) == (damage != "store")


def test_a_deleted_install_is_silent(user):
    shutil.rmtree(user.home / ".local/share/acc-hooks")
    assert [user.hook(event) for event in EVENTS] == [{}] * 4


def test_the_log_is_capped(scratch_home):
    from acc_hooks.system import log

    for number in range(400):
        log.write("test", f"{number} " + "x" * 1400)
    assert len(scratch_home.log) < 256 * 1024
    assert "399 x" in scratch_home.log


def test_cursor_is_answered_in_its_own_format(user):
    user.learn("tax", "BY-PATH", paths="billing/**", keywords="zebra")

    def cursor(ours, name, **fields):
        payload = {
            "hook_event_name": name,
            "conversation_id": "c",
            "workspace_roots": [str(user.cwd)],
            **fields,
        }
        return json.loads(fire(user, ours, json.dumps(payload), cwd=user.home) or "{}")

    assert "about tax" in cursor("SessionStart", "sessionStart")["additional_context"]
    assert cursor("UserPromptSubmit", "beforeSubmitPrompt", prompt="zebra") == {}
    reply = cursor("PostToolBatch", "postToolUse", tool_name="Read", tool_input={"file_path": "billing/a.py"})
    assert list(reply) == ["additional_context"]
    assert "BY-PATH" in reply["additional_context"]
    user.acc("remember", "It drops staging.", "--commands", "dropdb", "--guard", "block")
    held = user.hook(
        "preToolUse",
        command=user.guard_command(),
        conversation_id="c",
        tool_name="Shell",
        tool_input={"command": "dropdb staging"},
    )
    assert held["permission"] == "deny"
    assert "It drops staging." in held["agent_message"]


def test_the_plugin_says_once_how_to_install_the_package(fresh):
    command = f"sh '{PROJECT}/hooks/plugin.sh' start"
    replies = [fresh.hook("SessionStart", command=command, env={"PATH": "/usr/bin:/bin"}) for _ in range(2)]
    assert "install.sh" in replies[0]["systemMessage"]
    assert replies[1] == {}


def test_the_plugin_wires_what_install_wires(user):
    plugin = json.loads((PROJECT / "hooks/hooks.json").read_text())["hooks"]
    installed = user.settings["hooks"]
    for event, groups in installed.items():
        for group, in_plugin in zip(groups, plugin[event], strict=True):
            for ours, theirs in zip(group["hooks"], in_plugin["hooks"], strict=True):
                _, _, arguments = ours.pop("command").partition(" ")
                assert theirs.pop("command").endswith(f'plugin.sh" {arguments}')
    assert plugin == installed
    manifest = json.loads((PROJECT / ".claude-plugin/plugin.json").read_text())
    assert user.run(COMMANDS / "acc-hooks", "--version").stdout.split()[-1] == manifest["version"]


@pytest.mark.parametrize("moment", ["prompt", "tools", "stop"])
def test_a_warm_hook_imports_nothing_slow(user, moment):
    user.learn("zebra", "The zebra exporter is in billing/tax.py.", keywords="zebra", paths="billing/**")
    write(user.cwd / "billing/.acc-memory.md", "A lesson.\n")
    user.acc("node", "init")
    user.acc("node", "add", "Rates are per line", "--path", "billing")
    user.acc("plan", "init")
    user.acc("plan", "new", "PAY-1")
    user.acc("sync")
    user.acc("search", "warm")  # a hook on a busy machine would leave part of the catalog to the next one
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": "cat billing/tax.py"},
        "tool_response": "Exit code 1\nerror: no",
    }

    homes = {"CONFIG": ".config", "DATA": ".local/share", "STATE": ".local/state", "CACHE": ".cache"}
    folders = {
        f"ACC_HOOKS_{kind}_HOME": str(user.home / path) for kind, path in homes.items()
    }  # as the launcher

    def imported(session, *program):
        payload = json.dumps(
            {
                "session_id": session,
                "cwd": str(user.cwd),
                "prompt": "zebra exporter PAY-1",
                "tool_calls": [call],
            }
        )
        done = user.run(sys.executable, "-I", "-X", "importtime", *program, stdin=payload, env=folders)
        return {row.split("|")[-1].strip().partition(".")[0] for row in done.stderr.splitlines()}, done.stdout

    imported("cold", PROJECT / f"hooks/{moment}.py")
    modules, output = imported("warm", PROJECT / f"hooks/{moment}.py")
    allowed = imported(
        "",
        "-c",
        "import contextlib, fnmatch, typing, snowballstemmer, "
        "errno, gc, json, sqlite3, signal, zlib, fcntl, math, mmap, shlex, unicodedata, __future__\n"
        # From Python 3.14 on, a typed record loads modules of its own.
        "class Record(typing.NamedTuple): field: int",
    )[0]
    assert modules - allowed == {"acc_hooks"}
    assert bool(output) == (moment != "stop")


def test_the_secret_scan_imports_nothing_slow():
    program = "import sys, acc_hooks.secrets; print(*sys.modules)"
    done = subprocess.run([sys.executable, "-S", "-c", program], cwd=PROJECT, capture_output=True, check=True)
    assert not {"dataclasses", "pathlib"} & set(done.stdout.decode().split())
