"""`acc install`, `uninstall`, `doctor` and `config`."""

import json
import os
import pty
import stat
import subprocess

import pytest

from tests.support.machine import COMMANDS, line, note, snapshot, write

OTHER_HOOK = {"hooks": [{"type": "command", "command": "notify-send 'done ✓'"}]}


def settled_files(machine):
    return {
        path: data
        for path, data in snapshot(machine.home).items()
        if "/state/" not in path and ".cache" not in path
    }


def in_terminal(machine, typed, *args):
    ours, theirs = pty.openpty()
    os.write(ours, typed.encode())
    done = subprocess.run(
        [COMMANDS / "acc", *args], stdin=theirs, stderr=theirs, stdout=subprocess.PIPE, env=machine.env
    )
    return done.stdout.decode()


def test_with_no_options_it_makes_a_store_with_local_history(fresh):
    assert "local history" in fresh.acc("install").stdout
    fresh.store = fresh.home / ".local/share/acc-hooks/memory"
    assert fresh.settings["autoMemoryDirectory"] == "~/.local/share/acc-hooks/memory"
    assert str(fresh.home) not in fresh.settings_file.read_text()
    assert fresh.git("log", "--oneline")
    assert "failed" not in fresh.acc("doctor").stdout


def test_it_adopts_the_users_folder_and_joins_a_remote(fresh, pair, remote, machines):
    c = machines("gamma")
    c.change_settings(autoMemoryDirectory="~/memory")
    c.write("own.md", note("own"))
    c.write("MEMORY.md", line("own"))
    assert "private" in c.acc("install", "--remote", remote).stdout
    assert c.settings["autoMemoryDirectory"] == "~/memory"
    assert "(one.md)" in c.read()
    assert "(own.md)" in c.read()
    assert "own.md" in pair[0].sync().pulled


def test_other_settings_a_symlink_and_its_mode_survive(fresh):
    original = {
        "model": "x",
        "hooks": {"Stop": [OTHER_HOOK], "Notification": [OTHER_HOOK]},
        "env": {"A": "é"},
    }
    real = write(fresh.home / "dotfiles/settings.json", json.dumps(original, indent=4))
    real.chmod(0o640)
    fresh.settings_file.parent.mkdir()
    fresh.settings_file.symlink_to(real)
    fresh.install()
    assert fresh.settings_file.is_symlink()
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
    assert fresh.settings["hooks"]["Stop"][0] == OTHER_HOOK
    assert '\n    "model"' in real.read_text()
    (backup,) = (fresh.home / ".local/state/acc-hooks/backups").iterdir()
    assert json.loads(backup.read_text()) == original
    assert stat.S_IMODE(backup.stat().st_mode) == 0o600

    assert "~/memory" in fresh.acc("uninstall").stdout
    assert fresh.settings == {**original, "autoMemoryDirectory": "~/memory"}
    assert (fresh.store / "MEMORY.md").exists()
    assert not list(fresh.home.glob(".claude/skills/*"))


def test_a_second_run_and_a_dry_run_change_nothing(fresh, remote):
    before = settled_files(fresh)
    assert "Would wire" in fresh.acc("install", "--remote", remote, "--dry-run").stdout
    assert settled_files(fresh) == before
    assert not (fresh.home / ".local/share").exists()
    fresh.install("--remote", remote)
    before = settled_files(fresh), fresh.git("rev-parse", "HEAD"), fresh.settings_file.stat().st_mtime_ns
    assert "Nothing to change" in fresh.acc("install", "--remote", remote).stdout
    assert (
        settled_files(fresh),
        fresh.git("rev-parse", "HEAD"),
        fresh.settings_file.stat().st_mtime_ns,
    ) == before


@pytest.mark.parametrize(
    "broken", ['{"a": 1,}', "[]", '{"hooks": [1]}', '{"hooks": {"Stop": {}}}', '{"a": 1, "a": 2}']
)
def test_settings_that_cannot_be_edited_safely_are_refused_untouched(fresh, broken):
    write(fresh.settings_file, broken)
    before = settled_files(fresh)
    assert "settings.json" in fresh.refused("install")
    assert settled_files(fresh) == before


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_settings_as_windows_saves_them_keep_their_form(fresh, encoding):
    write(fresh.settings_file, '{\r\n  "autoMemoryDirectory": "~/memory"\r\n}\r\n'.encode(encoding))
    fresh.acc("install")
    saved = fresh.settings_file.read_bytes().decode(encoding)
    assert saved.count("\n") == saved.count("\r\n")
    assert "hooks" in json.loads(saved)
    assert fresh.store.is_dir()


def test_claude_config_dir_is_honoured(fresh):
    fresh.env["CLAUDE_CONFIG_DIR"] = str(fresh.home / "work config")
    fresh.settings_file = fresh.home / "work config/settings.json"
    fresh.install().learn("zebra", "ZEBRA", keywords="zebra")
    assert "ZEBRA" in fresh.prompt("zebra")
    assert not (fresh.home / ".claude").exists()


def test_a_home_with_a_space_works_and_settings_are_the_same_on_every_machine(machines):
    a, b = machines("alpha").install(), machines("two words").install()
    assert a.settings == b.settings
    b.learn("zebra", "ZEBRA", keywords="zebra")
    assert "ZEBRA" in b.prompt("zebra")


@pytest.mark.parametrize("form", ["inline", "script", "args"])
def test_a_hand_written_sync_hook_is_found_replaced_and_put_back(fresh, form):
    syncing = 'cd "$HOME/memory" && git add -A && git commit -m x && git push'
    script = write(fresh.home / ".claude/sync.sh", syncing)
    handler = {
        "inline": {"command": syncing},
        "script": {"command": "bash ~/.claude/sync.sh"},
        "args": {"command": "sh", "args": [str(script)]},
    }
    rival = {"matcher": "", "hooks": [{"type": "command", **handler[form]}]}
    unrelated = {"hooks": [{"type": "command", "command": "git -C ~/memory-game push"}]}
    fresh.change_settings(hooks={"Stop": [unrelated, rival]})
    assert fresh.acc("install", "--store", fresh.store).stdout.count("--replace-hook") == 1
    assert rival in fresh.settings["hooks"]["Stop"]
    assert "--replace-hook" in fresh.acc("doctor").stdout
    fresh.install("--replace-hook")
    assert rival not in fresh.settings["hooks"]["Stop"]
    fresh.acc("uninstall")
    assert fresh.settings["hooks"] == {"Stop": [unrelated, rival]}


def test_a_skill_of_the_users_own_is_left_alone(fresh):
    own = write(fresh.home / ".claude/skills/acc-promote/SKILL.md", "mine")
    fresh.install()
    assert len(list(own.parents[1].iterdir())) == 3
    fresh.acc("uninstall")
    assert list(own.parents[1].rglob("*.md")) == [own]
    assert own.read_text() == "mine"


@pytest.mark.parametrize(
    ("host", "file"), [("codex", ".codex/hooks.json"), ("gemini", ".gemini/settings.json")]
)
def test_other_hosts_are_wired_checked_and_unwired_one_by_one(fresh, host, file):
    original = {"hooks": {"SessionStart": [OTHER_HOOK]}}
    settings = write(fresh.home / file, json.dumps(original))
    said = fresh.acc("install", "--host", host).stdout
    assert ("/hooks" in said and "trust" in said) == (host == "codex")
    assert not fresh.settings_file.exists()
    assert "fired and answered" in fresh.acc("doctor").stdout
    fresh.acc("install")
    fresh.acc("uninstall", "--host", host)
    assert json.loads(settings.read_text()) == original
    assert "Claude Code: 7 hooks" in fresh.acc("doctor").stdout


def test_moving_the_store_brings_the_notes_and_the_remote_along(user, remote):
    user.install("--remote", remote).learn("kept")
    user.store = user.home / "elsewhere"
    user.install()
    assert "(kept.md)" in user.read()
    assert (user.home / "memory/kept.md").exists()
    assert "kept.md" in user.git("ls-tree", "main", cwd=remote)


def test_doctor_gives_a_fix_for_each_problem(user, tmp_path):
    (user.home / ".local/share/acc-hooks/hook").unlink()
    user.git("remote", "add", "origin", tmp_path / "nowhere.git")
    write(user.home / ".config/acc-hooks/config.toml", "[start\n")
    user.acc("sync")
    report = user.json("doctor", check=False)["result"]
    failed = [check for check in report["checks"] if check["status"] == "failed"]
    assert len(failed) == 3
    assert all(check["fix"] for check in failed)
    assert any("not valid TOML" in entry for entry in report["log"])
    assert user.acc("doctor", check=False).returncode == 1


def test_config_lists_gets_and_sets(fresh):
    fresh.acc("config", "set", "start.wait_seconds", "0")
    assert fresh.acc("config", "get", "start.wait_seconds").stdout == "0\n"
    assert fresh.json("config")["result"]["sync.machine"] == "alpha"
    assert "auto, always, never" in fresh.refused("config", "set", "start.index", "sometimes")
    assert "no setting" in fresh.refused("config", "get", "nope")
    assert fresh.acc("config", "set", "start.index", check=False).returncode == 2


def test_help_shows_the_groups_and_completion_works(fresh):
    assert all(
        group in fresh.acc("--all").stdout for group in ("Set-up:", "Recall:", "Team graph:", "Plans:")
    )
    for words, wanted in (
        ("acc rem", "remember"),
        ("acc node rec", "recompact"),
        ("acc config start.i", "start.index"),
    ):
        env = {"_ACC_COMPLETE": "bash_complete", "COMP_WORDS": words, "COMP_CWORD": str(words.count(" "))}
        assert fresh.acc(env=env).stdout == f"plain,{wanted}\n"


def test_errors_and_results_share_one_envelope(fresh):
    for args in (["status"], ["node", "list"]):
        found = fresh.json(*args, check=False)
        assert list(found) == ["schema_version", "command", "result", "diagnostics", "truncated"]
        assert found["command"] == " ".join(args)
    assert "acc node init" in found["diagnostics"][0]["remedy"]
