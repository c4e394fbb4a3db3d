"""The start and stop hooks, and that no hook can break the agent."""

import json
import random
import shutil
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
def test_the_index_is_injected_only_where_the_host_does_not_load_it(m, mode, settings, env, injected):
    m.learn("ports")
    m.acc("config", "set", "start.index", mode)
    m.change_settings(**settings)
    assert m.start(env=env).count("about ports") == injected


def test_the_projects_domain_comes_at_the_start_and_only_there(m):
    assert "| shop | [shop/MEMORY.md](shop/MEMORY.md) | repo:acme/shop |" in m.start()
    m.write("MEMORY.md", ROUTER)
    m.write("shop/MEMORY.md", line("carts"))
    assert "about carts" in m.start() and "router row" not in m.start()
    assert "about carts" not in m.start("resume") + m.start("fork", session="child")
    assert "about carts" in m.start("compact")
    m.project("blog", "git@example.com:acme/blog.git")
    assert "about carts" not in m.start() + m.prompt("go to the shop")


def test_an_oversized_start_stays_under_the_cap_and_keeps_the_router(m):
    m.change_settings(autoMemoryEnabled=False)
    m.write("MEMORY.md", "".join(line(f"n{n}", "🙂" * 40) for n in range(300)) + f"\n{ROUTER}")
    m.write("shop/MEMORY.md", "".join(line(f"s{n}") for n in range(900)))
    context = m.start()
    assert 9000 < units(context) <= 10_000 and "`repo:acme/shop`" in context and "about s0" in context
    assert context.count("lines left out") == 2 and all(
        x.endswith("🙂" * 40) for x in context.split("\n") if "[n" in x
    )


def test_tidy_is_suggested_once(m):
    m.write("MEMORY.md", "".join(line(f"n{n}") for n in range(180)))
    assert "acc tidy" in m.start() and "acc tidy" not in m.start(session="s2")


def test_a_project_cannot_redirect_the_sync(m):
    elsewhere = write(m.home / "private/diary.md", "dear diary").parent
    write(m.cwd / ".claude/settings.json", json.dumps({"autoMemoryDirectory": str(elsewhere)}))
    m.learn("ports")
    reply = m.hook("SessionStart", source="startup")
    assert "~/private, which is not synced" in reply["systemMessage"]
    assert "about ports" in reply["hookSpecificOutput"]["additionalContext"]
    m.hook("Stop")
    m.settle()
    assert [path.name for path in elsewhere.iterdir()] == ["diary.md"]


def test_a_secret_in_an_index_is_not_injected(m):
    m.change_settings(autoMemoryEnabled=False)
    m.append("MEMORY.md", line("leak", fake_token()))
    assert fake_token() not in m.start()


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
    assert not done.stderr and isinstance(json.loads(done.stdout or "{}"), dict)
    return done.stdout


@pytest.mark.parametrize("event", EVENTS)
def test_any_input_gets_status_0_and_json_or_nothing(m, event):
    m.learn("zebra", keywords="zebra", paths="*.py")
    for data in (
        b"",
        b"\xff\0\xfe",
        b"[]",
        b"[" * 10**5,
        b"x" * (17 * 2**20),
        b'{"hook_event_name": "Novel"}',
    ):
        assert fire(m, event, data) == ""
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
        fire(m, event, json.dumps({**fields, "hook_event_name": event, "tool_calls": [call]}))


@pytest.mark.parametrize("damage", ["store", "config", "settings", "git", "state", "cwd"])
def test_a_broken_set_up_breaks_no_hook(m, damage):
    m.learn("zebra", "ZEBRA", keywords="zebra")
    commands = {event: m.hook_command(event).partition(" 2>")[0] for event in EVENTS}
    if damage == "store":
        shutil.rmtree(m.store)
    if damage == "state":
        for folder in (".local/state", ".cache"):
            shutil.rmtree(m.home / folder, ignore_errors=True)
            write(m.home / folder, "a file")
    if damage in ("config", "settings"):
        write(
            m.settings_file if damage == "settings" else m.home / ".config/acc-hooks/config.toml", b"\xff{["
        )
    if damage == "git":
        (m.home / "bin").mkdir()
        (m.home / "bin/sh").symlink_to("/bin/sh")
    env = {"PATH": str(m.home / "bin")} if damage == "git" else None
    fields = {"cwd": "/gone"} if damage == "cwd" else {}
    replies = [m.hook(event, command=commands[event], env=env, prompt="zebra", **fields) for event in EVENTS]
    assert ("ZEBRA" in str(replies)) == (damage != "store")


def test_a_deleted_install_is_silent(m):
    shutil.rmtree(m.home / ".local/share/acc-hooks")
    assert [m.hook(event) for event in EVENTS] == [{}] * 4


def test_the_log_is_capped(scratch_home):
    from acc_hooks.base import log

    for number in range(400):
        log.write("test", f"{number} " + "x" * 1400)
    assert len(scratch_home.log) < 256 * 1024 and "399 x" in scratch_home.log


def test_cursor_is_answered_in_its_own_format(m):
    m.learn("tax", "BY-PATH", paths="billing/**", keywords="zebra")

    def cursor(ours, name, **fields):
        payload = {"hook_event_name": name, "conversation_id": "c", "workspace_roots": [str(m.cwd)], **fields}
        return json.loads(fire(m, ours, json.dumps(payload), cwd=m.home) or "{}")

    assert "about tax" in cursor("SessionStart", "sessionStart")["additional_context"]
    assert cursor("UserPromptSubmit", "beforeSubmitPrompt", prompt="zebra") == {}
    reply = cursor("PostToolBatch", "postToolUse", tool_name="Read", tool_input={"file_path": "billing/a.py"})
    assert list(reply) == ["additional_context"] and "BY-PATH" in reply["additional_context"]


def test_the_plugin_says_once_how_to_install_the_package(fresh):
    command = f"sh '{PROJECT}/hooks/plugin.sh' start"
    replies = [fresh.hook("SessionStart", command=command, env={"PATH": "/usr/bin:/bin"}) for _ in range(2)]
    assert "install.sh" in replies[0]["systemMessage"] and replies[1] == {}


def test_the_plugin_wires_what_install_wires(m):
    plugin = json.loads((PROJECT / "hooks/hooks.json").read_text())["hooks"]
    installed = m.settings["hooks"]
    for event, (group,) in installed.items():
        moment = group["hooks"][0].pop("command").split()[1]
        assert f'plugin.sh" {moment} ' in plugin[event][0]["hooks"][0].pop("command")
    assert plugin == installed
    manifest = json.loads((PROJECT / ".claude-plugin/plugin.json").read_text())
    assert m.run(COMMANDS / "acc-hooks", "--version").stdout.split()[-1] == manifest["version"]


@pytest.mark.parametrize("moment", ["prompt", "tools", "stop"])
def test_a_warm_hook_imports_nothing_slow(m, moment):
    m.learn("zebra", "The zebra exporter is in billing/tax.py.", keywords="zebra", paths="billing/**")
    write(m.cwd / "billing/.acc-memory.md", "A lesson.\n")
    m.acc("node", "init")
    m.acc("node", "add", "Rates are per line", "--path", "billing")
    m.acc("plan", "init")
    m.acc("plan", "new", "PAY-1")
    m.acc("sync")
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": "cat billing/tax.py"},
        "tool_response": "Exit code 1\nerror: no",
    }

    def imported(session, *program):
        payload = json.dumps(
            {"session_id": session, "cwd": str(m.cwd), "prompt": "zebra exporter PAY-1", "tool_calls": [call]}
        )
        done = m.run(sys.executable, "-I", "-X", "importtime", *program, stdin=payload)
        return {row.split("|")[-1].strip().partition(".")[0] for row in done.stderr.splitlines()}, done.stdout

    imported("cold", PROJECT / f"hooks/{moment}.py")
    modules, output = imported("warm", PROJECT / f"hooks/{moment}.py")
    allowed = imported(
        "",
        "-c",
        "import errno, json, sqlite3, signal, zlib, fcntl, math, mmap, shlex, unicodedata, __future__",
    )[0]
    assert modules - allowed == {"acc_hooks"} and bool(output) == (moment != "stop")
