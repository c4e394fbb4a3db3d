"""What install, doctor and the hooks do for one host in particular. No client runs here."""

import json
import re
from pathlib import Path

import pytest

from acc_hooks.hosts import commented_json
from tests.support.machine import note, script, write

COMMENTED = """\
// My Gemini settings
{
  "theme": "dark", // at night, too
  /* "hooks": "not these" */
  "context": {
    "includeDirectories": [
      "~/docs" // always
    ]
  },
  "telemetry": { "endpoint": "https://otel.invalid/*/v1" }
}
"""


COMMENTS = ("// My Gemini settings", "// at night, too", '/* "hooks": "not these" */', "// always")


def values_of(file):
    return json.loads(commented_json.without_comments(file.read_text("utf-8-sig")))


@pytest.mark.parametrize("saved", [COMMENTED, "\ufeff" + COMMENTED.replace("\n", "\r\n")])
def test_geminis_comments_survive_install_and_uninstall(user, saved):
    file = write(user.home / ".gemini/settings.json", saved)
    before = values_of(file)
    user.install("--host", "gemini")
    assert values_of(file)["context"]["includeDirectories"] == ["~/docs"]
    assert "Gemini CLI: 5 hooks" in user.acc("doctor").stdout
    assert "Nothing to change" in user.acc("install", "--host", "gemini").stdout
    user.acc("uninstall")
    assert values_of(file) == before
    assert [comment for comment in COMMENTS if comment not in file.read_text()] == []
    assert file.read_bytes().count(b"\r\n") in (0, file.read_bytes().count(b"\n"))


def test_comments_are_refused_where_the_host_refuses_them(fresh):
    write(fresh.settings_file, COMMENTED)
    assert "is not valid JSON" in fresh.refused("install")


@pytest.mark.parametrize("host", ["copilot", "opencode"])
def test_uninstall_leaves_no_file_of_ours(user, host):
    user.install("--host", host)
    folder = user.home / {"copilot": ".copilot", "opencode": ".config/opencode"}[host]
    assert list(folder.rglob("acc-hooks.json"))
    user.acc("uninstall", "--host", host)
    assert [path for path in folder.rglob("*") if path.is_file()] == []


def test_install_names_the_other_agents(user):
    assert "on this machine too" not in user.acc("install").stdout
    (user.home / ".codex").mkdir()
    found = script(user.home / "bin/opencode", "exit 1")
    path = {"PATH": f"{found.parent}:{user.env['PATH']}"}
    said = user.acc("install", env=path).stdout
    assert "`acc install --host codex`" in said
    assert "`acc install --host opencode`" in said
    assert "gemini" not in said
    user.install("--host", "codex")
    assert "codex" not in user.acc("install").stdout


def test_copilot_is_let_into_notes_and_nothing_else(user):
    user.install("--host", "copilot")
    user.acc("store", "add", "work", "--dir", user.home / "work", "--repos", "other/*")
    user.learn("zebra")
    write(user.home / "work/private.md", note("private"))
    (user.store / "link.md").symlink_to(write(user.home / "diary.md", "Dear diary"))
    command = user.hook_command("PreToolUse", user.home / ".copilot/hooks/acc-hooks.json")

    def decision(path, tool="Read"):
        reply = user.hook("PreToolUse", command=command, tool_name=tool, tool_input={"path": str(path)})
        return reply.get("permissionDecision")

    assert decision(user.store / "zebra.md") == "allow"
    assert decision(user.store / "zebra.md", "Edit") is None
    for path in ("memory/.git/config", "memory/link.md", "memory/../diary.md", "work/private.md"):
        assert decision(user.home / path) is None, path


def as_wired_by_0_2_0(user):
    """That release opened the stores to Gemini in every project, and kept no record of its wiring."""
    user.install("--host", "gemini")
    (user.home / ".local/share/acc-hooks/setup/hosts.json").unlink()
    file = user.home / ".gemini/settings.json"
    folders = '{"context": {\n// keep this\n"includeDirectories": ["~/docs", "~/memory" // "~/old"\n]},'
    return write(file, folders + file.read_text().removeprefix("{"))


def test_uninstall_leaves_a_store_that_the_user_opened_to_gemini(user):
    source = '{"context": {"includeDirectories": ["~/memory"]}}'
    file = write(user.home / ".gemini/settings.json", source)
    user.install("--host", "gemini").install("--host", "gemini").acc("uninstall")
    assert values_of(file) == json.loads(source)
    assert list((user.home / ".gemini").rglob("acc*")) == []


def test_uninstall_says_where_all_the_notes_are(user):
    user.acc("store", "add", "work", "--dir", user.home / "work", "--repos", "other/*")
    user.acc("plan", "init", "--dir", user.home / "plans")
    said = user.acc("uninstall").stdout
    assert [f"stay in ~/{folder}." in said for folder in ("memory", "work", "plans")] == [True] * 3


def test_a_store_that_an_earlier_release_opened_to_gemini_is_closed(user):
    file = as_wired_by_0_2_0(user)
    assert "in every project" in user.acc("doctor", check=False).stdout
    user.install("--host", "gemini")
    assert "in every project" not in user.acc("doctor").stdout
    assert values_of(file)["context"] == {"includeDirectories": ["~/docs"]}
    assert "// keep this" in file.read_text()
    assert '// "~/old"' in file.read_text()


@pytest.mark.parametrize(
    ("host", "file", "source"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}'),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}'),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n"),
    ],
)
def test_a_setting_that_turns_hooks_off_is_named(fresh, host, file, source):
    write(fresh.home / file, source)
    assert f"Warning: ~/{file} sets" in fresh.acc("install", "--host", host).stdout
    examined = fresh.acc("doctor", check=False)
    assert examined.returncode == 1
    assert f"~/{file} sets" in examined.stdout


def test_the_inbox_takes_a_correction_and_no_index(user):
    user.install("--host", "codex")
    file = user.home / ".codex/hooks.json"
    start = user.start(command=user.hook_command("SessionStart", file))
    inbox = Path(re.search(r"(/\S+/\.acc-inbox-\w+)/", start)[1])
    call = {
        "command": user.hook_command("PostToolUse", file),
        "tool_name": "Bash",
        "tool_input": {"command": "ls"},
    }
    write(inbox / "ports.md", note("ports", "Port OLD.", keywords="zebra"))
    user.hook("PostToolUse", **call)
    (inbox / "ports.md").write_text(note("ports", "Port NEW.", keywords="zebra", supersedes="ports"))
    (inbox / "MEMORY.md").write_text("# Memory\n- [Ports](ports.md) — the port\n")
    user.hook("PostToolUse", **call)
    user.hook("Stop", command=user.hook_command("Stop", file))
    recalled = user.prompt("zebra", session="s2")
    assert "Port NEW." in recalled
    assert "Port OLD." not in recalled
    assert not list(user.store.rglob("*memory*.md"))
    assert not inbox.exists()
