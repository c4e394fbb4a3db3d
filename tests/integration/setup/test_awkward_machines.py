"""Machines as people really have them: managed dotfiles, mounts, sandboxes, and every kind of git repo."""

import json
import shutil
import sys

import pytest

from tests.support import clients
from tests.support.machine import COMMANDS, everything_in, script, write
from tests.support.workplace import Workplace


def told(user, **fields):
    return user.hook("SessionStart", source="startup", **fields).get("systemMessage", "")


@pytest.mark.parametrize("fault", ["python is gone", "packages are gone", "scripts are gone"])
def test_a_broken_install_is_reported_at_every_start(user, fault):
    user.install("--host", "codex")
    bare = script(user.home / "bare-python", f'exec {sys.executable} -S "$@"')
    variable, value = {
        "python is gone": ("python", "/nowhere/python"),
        "packages are gone": ("python", bare),
        "scripts are gone": ("scripts", "/nowhere"),
    }[fault]
    user.set_in_launcher(variable, value)
    repair = "sh ~/.local/share/acc-hooks/source/install.sh"
    assert told(user).endswith(repair)
    assert repair in user.start()
    codex = user.hook_command("SessionStart", user.home / ".codex/hooks.json")
    assert told(user, command=codex).endswith(f"{repair} --host codex")
    assert user.hook("SubagentStart") == {}
    assert user.prompt("hello") == ""


def test_settings_that_lack_a_newer_hook_are_reported_until_mended(user):
    assert told(user) == ""
    hooks = user.settings["hooks"]
    hooks["PreToolUse"] = [group for group in hooks["PreToolUse"] if " guard " not in json.dumps(group)]
    user.change_settings(hooks=hooks)
    assert "Run `acc install`" in told(user)
    assert "Run `acc install`" in told(user, session="s2")
    user.install()
    assert told(user) == ""


def test_read_only_settings_get_a_block_to_paste_and_the_rest_is_set_up(fresh):
    managed = write(fresh.home / "nix/store/settings.json", '{"model": "opus"}')
    managed.chmod(0o444)
    fresh.settings_file.parent.mkdir()
    fresh.settings_file.symlink_to(managed)
    done = fresh.acc("install", "--store", fresh.store, check=False)
    assert done.returncode == 1
    assert "Wired" not in done.stdout
    assert "Still to do: change" in done.stdout
    assert managed.read_text() == '{"model": "opus"}'
    assert len(list(fresh.home.glob(".claude/skills/*/SKILL.md"))) == 3
    block = json.loads(done.stdout[done.stdout.index("{") : done.stdout.rindex("}") + 1])
    managed.unlink()
    write(managed, json.dumps({"model": "opus", **block})).chmod(0o444)
    assert "Nothing to change" in fresh.acc("install").stdout
    fresh.learn("zebra", "ZEBRA", keywords="zebra")
    assert "ZEBRA" in fresh.prompt("zebra")
    assert "Removed the hooks" not in fresh.acc("uninstall", check=False).stdout


def test_a_read_only_config_does_not_stop_the_install(fresh):
    (fresh.home / ".config/acc-hooks/config.toml").chmod(0o444)
    assert "under `[store]`" in fresh.acc("install", "--store", fresh.store, check=False).stdout
    assert fresh.acc("remember", "It works.").stdout.startswith("Wrote")


@clients.needs_namespaces
def test_mounted_settings_are_written_in_place(fresh):
    outside = write(fresh.home / "host/settings.json", '{"model": "opus"}')
    write(fresh.settings_file, "")
    inside = f"mount --bind {outside} {fresh.settings_file} && acc install"
    fresh.run(*clients.own_process_table(), "sh", "-c", inside)
    assert json.loads(outside.read_text()).keys() == {"model", "hooks", "autoMemoryDirectory"}
    assert [file.read_text() for file in fresh.home.glob(".local/state/*/backups/*")] == ['{"model": "opus"}']


def test_chezmoi_is_told_of(fresh):
    write(fresh.settings_file, "{}")
    write(fresh.home / ".local/share/chezmoi/private_dot_claude/settings.json.tmpl", "{}")
    assert "`chezmoi re-add ~/.claude/settings.json`" in fresh.acc("install").stdout


@pytest.mark.parametrize("linked", ["", "SKILL.md"])
def test_skills_that_are_links_into_a_pool_are_removed(user, linked):
    user.install("--host", "codex")
    for host in (".claude", ".codex"):
        for skill in list((user.home / host / "skills").iterdir()):
            shutil.copytree(skill, user.home / "pool" / skill.name, dirs_exist_ok=True)
            shutil.rmtree(skill)
            (skill / linked).parent.mkdir(exist_ok=True)
            (skill / linked).symlink_to(user.home / "pool" / skill.name / linked)
    user.acc("uninstall", "--host", "claude")
    assert not (user.home / ".claude/skills").exists()
    assert (user.home / ".codex/skills/acc/SKILL.md").exists()
    user.acc("uninstall")
    assert not (user.home / ".codex/skills").exists()
    assert list((user.home / "pool").rglob("SKILL.md")) == []


def test_a_hook_is_not_replaced_without_a_record_of_it(fresh):
    own = {"type": "command", "command": "cd ~/memory && git commit -am x && git push"}
    fresh.change_settings(hooks={"Stop": [{"hooks": [own]}]})
    write(fresh.home / ".local/share/acc-hooks/setup", "a file, where a folder should be")
    done = fresh.acc("install", "--store", fresh.store, "--replace-hook", check=False)
    assert done.returncode == 1
    assert "Disabled" not in done.stdout
    assert fresh.settings["hooks"]["Stop"][0] == {"hooks": [own]}


@pytest.mark.parametrize(
    "command", ["acc-sync --strict", "acc status", "acc remember fact", "acc doctor", "hook"]
)
def test_commands_work_in_a_deleted_folder(user, command):
    user.learn("zebra", "ZEBRA", keywords="zebra")
    is_hook = command == "hook"
    line = user.hook_command("UserPromptSubmit") if is_hook else command
    done = user.run("bash", "-c", f"mkdir gone; cd gone; rmdir ../gone; {line}", stdin='{"prompt": "zebra"}')
    assert "ZEBRA" in done.stdout if is_hook else "runs in ~/code/shop" in done.stderr


@clients.needs_namespaces
def test_a_command_that_a_sandbox_keeps_from_the_store_is_run_by_the_next_hook(user):
    inside = f"mount --bind -o ro {user.store} {user.store} && acc remember 'A fact.'"
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    assert "A hook runs it" in user.run(*clients.own_process_table(), "sh", "-c", inside, env=agent).stdout
    assert "has run outside the sandbox. Wrote" in user.bash("true")
    assert "A fact." in user.read("shop/a-fact.md")


def test_the_start_asks_for_nothing_that_needs_approval(user):
    assert "write a Markdown file" in user.start()
    assert "acc remember" not in user.start(session="s2")


# An agent's environment is not always the installer's


def xdg_variables(machine):
    return {f"XDG_{kind}_HOME": str(machine.home / kind.lower()) for kind in ("CONFIG", "DATA", "STATE")}


def test_claims_hold_in_an_agent_that_lacks_the_xdg_variables(fresh, tmp_path):
    fresh.env |= xdg_variables(fresh)
    office = Workplace(fresh, tmp_path)
    for variable in xdg_variables(fresh):
        del fresh.env[variable]
    agent = office.at_work()
    agent.save("job-fact", "JOB fact.")
    agent.stop()
    assert "JOB fact." in everything_in(fresh, office.remotes["work"])
    assert "JOB fact." not in everything_in(fresh, office.remotes["personal"])


def test_the_repair_command_says_where_the_install_is(fresh):
    fresh.acc("install", env={"XDG_DATA_HOME": str(fresh.home / "data"), "CLAUDE_CONFIG_DIR": "~/c c"})
    launcher = fresh.home / "data/acc-hooks/hook"
    write(launcher, launcher.read_text().replace(sys.executable, "/nowhere/python"))
    said = told(fresh, command=fresh.hook_command("SessionStart", fresh.home / "c c/settings.json"))
    assert said.endswith(
        "XDG_DATA_HOME=~/data CLAUDE_CONFIG_DIR=~/'c c' sh ~/data/acc-hooks/source/install.sh"
    )


def test_a_state_folder_that_cannot_be_written_is_reported(user):
    user.settle()
    shutil.rmtree(user.home / ".local/state")
    write(user.home / ".local/state", "")
    assert "acc-hooks cannot be written" in told(user)
    for command in ("doctor", "install"):
        done = user.acc(command, check=False)
        assert done.returncode == 1
        assert "acc-hooks cannot be written" in done.stdout


def test_a_read_only_config_gets_the_lines_to_paste(user):
    file = user.home / ".config/acc-hooks/config.toml"
    for command in (["install", "--read-only"], ["store", "add", "work", "--repos", "acme/*"]):
        file.chmod(0o444)
        lines = user.refused(*command).partition("again:")[2]
        file.chmod(0o644)
        write(file, lines)
        file.chmod(0o444)
        assert "cannot be changed" not in user.acc(*command, check=False).stderr


def test_a_store_behind_a_dangling_link_names_the_target(user):
    user.settle()
    shutil.rmtree(user.store)
    user.store.symlink_to("/mnt/unplugged")
    assert "/mnt/unplugged" in told(user)
    assert "/mnt/unplugged" in user.refused("install")


def test_a_python_without_sqlite_is_named(fresh):
    blocker = write(fresh.home / "python/sitecustomize.py", "import sys\nsys.modules['_sqlite3'] = None\n")
    done = fresh.run(COMMANDS / "acc", "install", env={"PYTHONPATH": str(blocker.parent)}, check=False)
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert "This Python lacks `_sqlite3`" in done.stderr
