import shutil

import pytest

from tests.support.machine import note, script, write


def told(user, **fields):
    return user.hook("SessionStart", source="startup", **fields).get("systemMessage", "")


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
