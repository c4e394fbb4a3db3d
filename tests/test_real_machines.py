"""Machines as people really have them: managed dotfiles, mounts, sandboxes, and every kind of git repo."""

import json
import os
import shutil
import sys

import pytest

from acc_hooks.git import remotes
from tests.support import clients
from tests.support.machine import everything_in, note, script, snapshot, write
from tests.support.workplace import Workplace
from tests.test_import import old_memory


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
    assert os.listdir(user.home / ".claude/skills") == []
    assert (user.home / ".codex/skills/acc-remember/SKILL.md").exists()
    user.acc("uninstall")
    assert os.listdir(user.home / ".codex/skills") == []
    assert os.listdir(user.home / "pool") == []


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
def test_a_sandbox_that_refuses_a_note_is_answered_with_the_inbox(user):
    inside = f"mount --bind -o ro {user.store} {user.store} && acc remember 'A fact.'"
    agent = {"CLAUDECODE": "1", "CLAUDE_CODE_SESSION_ID": "s1"}
    said = user.run(*clients.own_process_table(), "sh", "-c", inside, env=agent, check=False).stderr
    inbox = said.partition("the inbox, ")[2].partition("/. ")[0]
    user.run("sh", "-c", f"mkdir {inbox} && echo 'A fact.' >{inbox}/fact.md")
    assert "was saved to memory" in user.bash("true")


def test_the_start_asks_for_nothing_that_needs_approval(user):
    assert "with your file tools" in user.start()
    assert "acc remember" not in user.start(session="s2")


def test_uninstall_can_write_the_notes_back(fresh):
    old_memory(fresh, fresh.project(), {"ports": "Port 1.", "kept": "Kept."})
    folder = next(fresh.home.glob(".claude/projects/*/memory"))
    fresh.install()
    fresh.acc("edit", "ports", "--text", "Port 2.")
    fresh.acc("remember", "Deploys need a ticket.", "--name", "deploys", "--domain", "shop")
    fresh.acc("remember", "Prefers tabs.", "--name", "tabs")
    fresh.acc(
        "remember",
        "Elsewhere.",
        "--name",
        "other",
        "--domain",
        "blog",
        cwd=fresh.project("blog", "x.invalid:me/blog"),
    )
    assert "uninstall --write-back" in fresh.acc("uninstall").stdout
    before = snapshot(fresh.store)
    fresh.acc("uninstall", "--write-back")
    listing = (folder / "MEMORY.md").read_text()
    assert [listing.count(f"({name}.md)") for name in ("ports", "kept", "deploys", fresh.store / "tabs")] == [
        1
    ] * 4
    assert "blog" not in listing
    assert "Port 2." in (folder / "ports.md").read_text()
    assert "Port 1." in (folder / "ports.md.old").read_text()
    assert "autoMemoryDirectory" not in fresh.settings
    assert snapshot(fresh.store) == before


# A project is seen as git sees it


@pytest.fixture
def shopper(user):
    user.write("zebra.md", note("zebra", "ZEBRA", keywords="zebra", repos="acme/shop"))
    return user


@pytest.mark.parametrize(
    "config",
    [
        '[remote "origin"]\n\turl = git@example.invalid:acme/shop.git # the main one\n',
        '[Remote "origin"] URL = "git@example.invalid:acme/shop.git" ; on one line\n',
        '[url "git@example.invalid:acme/"]\n\tinsteadOf = work:\n[remote "origin"]\n\turl = work:shop\n',
        '[url "/mirror/"]\n\tinsteadOf = git@example.invalid:acme/\n'
        '[remote "origin"]\n\turl = git@example.invalid:acme/shop\n',
        "[include]\n\tpath = more\n",
    ],
)
def test_the_origin_is_read_as_git_reads_it(shopper, config):
    project = shopper.project("other", origin=None)
    assert shopper.prompt("zebra") == ""
    write(project / ".git/more", '[remote "origin"]\n\turl = https://example.invalid/acme/shop\n')
    with open(project / ".git/config", "a") as file:
        file.write(config)
    assert "ZEBRA" in shopper.prompt("zebra")


def test_a_warm_hook_runs_no_git_and_a_new_alias_is_seen(shopper):
    shopper.project("other", origin="work:shop")
    shopper.acc("search", "warm")
    assert shopper.prompt("zebra") == ""
    shopper.git("config", "--global", "url.git@example.invalid:acme/.insteadOf", "work:")
    assert "ZEBRA" in shopper.prompt("zebra")
    shopper.settle()
    spy = script(shopper.home / "spy/git", f"touch {shopper.home}/git-ran")
    assert "ZEBRA" in shopper.prompt("zebra", session="s2", env={"PATH": f"{spy.parent}:/usr/bin:/bin"})
    assert not (shopper.home / "git-ran").exists()


def test_cited_files_are_judged_by_gits_own_list(user):
    user.project(
        "mono", files=["packages/api/src/server/auth.py", "packages/api/src/server/a.py", "old/job.py"]
    )
    user.git("add", "-A", cwd=user.cwd)
    user.git("commit", "-m", "start", cwd=user.cwd)
    user.git("rm", "old/job.py", cwd=user.cwd)
    user.git("commit", "-m", "drop", cwd=user.cwd)
    user.git("update-index", "--index-version", "4", cwd=user.cwd)
    user.learn("zebra", "See src/server/auth.py, sys/types.h and old/job.py.", keywords="zebra")
    assert "gone from this checkout: old/job.py." in user.prompt("zebra")
    assert user.json("stale")["result"]["notes"][0]["reasons"] == ["cites files that are gone: old/job.py"]


@pytest.mark.parametrize(
    "urls",
    [
        [
            "https://acme@dev.azure.com/acme/pay/_git/shop",
            "git@ssh.dev.azure.com:v3/acme/pay/shop",
            "https://acme.visualstudio.com/DefaultCollection/pay/_git/shop",
            "acme@vs-ssh.visualstudio.com:v3/acme/pay/shop",
        ],
        ["https://dev.azure.com/acme/_git/shop", "git@ssh.dev.azure.com:v3/acme/shop/shop"],
        [
            "https://git.acme.invalid/scm/pay/shop.git",
            "https://git.acme.invalid/bitbucket/scm/PAY/shop.git",
            "ssh://git@git.acme.invalid:7999/pay/shop.git",
        ],
    ],
)
def test_a_forges_spellings_are_one_repo(urls):
    assert len({remotes.identity(url) for url in urls}) == 1
    assert not remotes.same_repo(remotes.identity(urls[0]), remotes.identity(urls[0].replace("shop", "blog")))


@pytest.mark.parametrize(
    "stored", ["_git/shop", "dev.azure.com/acme/pay/_git/shop", "ssh.dev.azure.com/v3/acme/pay/shop"]
)
def test_rows_that_the_first_release_wrote_for_azure_still_match(stored):
    assert remotes.same_repo(
        remotes.identity(stored), remotes.identity("git@ssh.dev.azure.com:v3/acme/pay/shop")
    )


def test_notes_go_on_when_the_origin_moves(user):
    user.acc("remember", "ZEBRA.", "--domain", "shop", "--keywords", "zebra")
    user.git("remote", "set-url", "origin", "git@example.invalid:newco/store.git", cwd=user.cwd)
    assert "add `repo:newco/store` to the row in ~/memory/MEMORY.md" in told(user)
    assert told(user, session="s2") == ""
    assert "ZEBRA" in user.prompt("zebra")
    user.project("clone", "git@example.invalid:newco/shop.git")
    assert "If it has moved, add `repo:newco/shop`" in told(user)
    assert user.prompt("zebra", session="s3") == ""
    shutil.rmtree(user.home / "code/shop")
    user.project("shop", "git@example.invalid:other/thing.git")
    assert user.prompt("zebra", session="s4") == ""


def test_outside_a_repo_no_file_is_called_gone(user):
    user.learn("zebra", "Never run bin/db-reset.sh.", keywords="zebra")
    user.cwd = user.home
    assert "Never run" in user.prompt("zebra")
    assert "gone" not in user.prompt("zebra", session="s2")


def test_a_repo_that_is_too_slow_to_list_is_asked_once(user):
    user.learn("zebra", "See old/job.py.", keywords="zebra")
    user.acc("search", "warm")
    calls = user.home / "calls"
    body = f'case "$*" in *ls-files*) echo >>{calls}; exec sleep 3 ;; esac; exec {shutil.which("git")} "$@"'
    slow = {"PATH": f"{script(user.home / 'slow/git', body).parent}:/usr/bin:/bin"}
    for session in ("s1", "s2"):
        assert "old/job.py" in user.prompt("zebra", session=session, env=slow)
    assert calls.read_text() == "\n"


def test_a_local_clone_is_the_same_project(shopper):
    shopper.git("clone", "-q", shopper.cwd, clone := shopper.home / "copy", cwd=shopper.home)
    shopper.cwd = clone
    assert "ZEBRA" in shopper.prompt("zebra")


@pytest.mark.parametrize("is_there", [True, False])
def test_an_included_config_file_that_was_empty_or_missing_is_watched(shopper, is_there):
    write(shopper.home / ".gitconfig", "[include]\npath = work.inc\n")
    if is_there:
        write(shopper.home / "work.inc", "")
    shopper.project("aliased", "w:thing")
    shopper.edit("zebra.md", "acme/shop", "acme/thing")
    assert shopper.prompt("zebra") == ""
    write(shopper.home / "work.inc", '[url "git@example.invalid:acme/"]\ninsteadOf = w:\n')
    assert "ZEBRA" in shopper.prompt("zebra")


def test_a_project_that_git_rejects_is_named_at_the_start(user):
    user.git("config", "core.repositoryformatversion", "99", cwd=user.cwd)
    assert "Git cannot read this project" in told(user)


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


def test_writing_back_and_installing_again_moves_nothing_between_stores(fresh):
    old_memory(fresh, fresh.project(), {"ports": "Port 1.", "wrong": "Wrong."})
    folder = next(fresh.home.glob(".claude/projects/*/memory"))
    fresh.install()
    fresh.edit("shop/MEMORY.md", "about ports\n", "about ports\n  - only on staging\n")
    fresh.acc("forget", "wrong")
    fresh.acc("store", "add", "team")
    fresh.acc("remember", "TEAM contract ends.", "--store", "team")
    fresh.acc("remember", "TEAM deploy rule.", "--store", "team", "--domain", "shop")
    fresh.acc("uninstall", "--write-back")
    listing = (folder / "MEMORY.md").read_text()
    assert "about ports\n  - only on staging\n" in listing
    assert listing.count("TEAM") >= 2
    assert "wrong" not in listing
    assert [path.name for path in folder.glob("wrong*")] == ["wrong.md.old"]
    write(folder / "later.md", note("later"))
    write(folder / "MEMORY.md", listing + "- [later](later.md) — new\n")
    fresh.install()
    assert "(later.md)" in fresh.read("shop/MEMORY.md")
    assert "TEAM" not in everything_in(fresh, fresh.store)
    assert not {"ACC002", "ACC014"} & set(fresh.codes("--store", "personal"))
