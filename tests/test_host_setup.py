"""What install, doctor and the hooks do for one host in particular. No client runs here."""

import json
import re
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from acc_hooks.hosts import commented_json
from acc_hooks.hosts.clients import claude
from acc_hooks.hosts.clients.codex import Codex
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


KEYS = st.sampled_from(["a", "b", "c", "é", "//"])
VALUES = st.recursive(
    st.sampled_from([2, 3, None, "x", "/* y */", "日本"]),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=8,
)
OBJECTS = st.dictionaries(KEYS, VALUES, max_size=4)


@given(OBJECTS, OBJECTS, st.randoms(use_true_random=False))
def test_an_edit_of_commented_json_gives_the_wanted_values(old, new, chance):
    gaps = ["", "\n", " // c\n", " /* c */ ", "\n  // c\n  "]
    tokens = json.JSONEncoder(ensure_ascii=False, indent=0).iterencode(old)
    source = "// first\n" + "".join(token + chance.choice(gaps) for token in tokens) + "// last\n"
    result = commented_json.edited(source, new)
    assert json.loads(commented_json.without_comments(result)) == new
    assert result.startswith("// first\n")
    assert result.endswith("// last\n")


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


def test_managed_settings_that_stop_our_hooks_are_named(tmp_path, monkeypatch):
    monkeypatch.setattr(claude, "_MANAGED_FOLDERS", (str(tmp_path),))
    write(tmp_path / "managed-settings.json", '{"disableAllHooks": true}')
    write(tmp_path / "managed-settings.d/10-lift.json", '{"disableAllHooks": false}')
    assert claude.Claude().obstacles() == []
    strict = write(tmp_path / "managed-settings.d/20-strict.json", '{"allowManagedHooksOnly": true}')
    assert claude.Claude().obstacles() == [
        f"{strict} sets allowManagedHooksOnly, so your own hooks do not run."
    ]


@pytest.mark.parametrize(
    ("output", "has_failed"),
    [
        ("test result: ok. 5 passed; 0 failed; 0 ignored", False),
        ("Passed: 12, Failed: 0", False),
        ("Finished with no error", False),
        ("test result: 0 passed; 10 failed", True),
        ("0 failed\nerror: could not write the report", True),
        ("Failed: 03 of 12", True),
    ],
)
def test_codex_tells_a_failure_by_its_output(output, has_failed):
    assert bool(Codex().failed_output({"tool_response": output}, "make test")) == has_failed


def test_install_keeps_the_comments_in_what_it_empties(user):
    source = (
        '{\n  "context": {\n    // keep this\n    "includeDirectories": [\n"~/memory" // "~/old"\n]\n  }\n}\n'
    )
    file = write(user.home / ".gemini/settings.json", source)
    user.install("--host", "gemini").acc("uninstall")
    assert "// keep this" in file.read_text()
    assert '// "~/old"' in file.read_text()
    assert values_of(file) == {}


def test_doctor_finds_a_store_that_gemini_would_show_in_every_project(user):
    user.install("--host", "gemini")
    assert "in every project" not in user.acc("doctor").stdout
    file = user.home / ".gemini/settings.json"
    write(file, json.dumps({**values_of(file), "context": {"includeDirectories": ["~/docs", "~/memory"]}}))
    assert "in every project" in user.acc("doctor", check=False).stdout
    user.install("--host", "gemini")
    assert values_of(file)["context"] == {"includeDirectories": ["~/docs"]}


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
